#!/usr/bin/env bash
# Usage: setup.sh DIR
# Installs Debian's WordPress and a private MariaDB into DIR. Does nothing if that is already done.
# Keep DIR short: it holds a unix socket. PHP names the command-line binary (default: php).
set -euo pipefail
here=$(dirname "$(realpath "$0")")
site=$(realpath -m "${1:?usage: setup.sh DIR}")
# shellcheck source=bench/wordpress/common.sh
. "$here/common.sh"

[ -e "$site/ready" ] && exit
mkdir -p "$site"
if [ ! -e "$site/.wordpress-workload" ] && [ -n "$(ls -A "$site")" ]; then
    echo "$site is not empty" >&2
    exit 1
fi
touch "$site/.wordpress-workload"
chmod 700 "$site" # The database has no password, so its socket must stay private.
rm -rf "$site/www" "$site/db"

cp -rLp /usr/share/wordpress "$site/www"
mkdir "$site/www/wp-content/mu-plugins"
cp "$here/wp-config.php" "$site/www/"
cp "$here/offline.php" "$site/www/wp-content/mu-plugins/"

mariadb-install-db --no-defaults --user="$(id -un)" --datadir="$site/db" --auth-root-authentication-method=normal \
    --skip-test-db --skip-name-resolve --innodb-log-file-size=8M >"$site/db.log" 2>&1 || { cat "$site/db.log" >&2; exit 1; }
start_database
sql -e 'CREATE DATABASE wordpress'
php_flags "${PHP:=php}"
"$PHP" "${flags[@]}" "$here/seed.php" "$site/www"
touch "$site/ready"
