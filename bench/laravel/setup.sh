#!/usr/bin/env bash
# Usage: setup.sh DIR. Installs a small shop on Debian's Laravel, with SQLite and Composer's autoloader, into DIR.
set -euo pipefail
here=$(dirname "$(realpath "$0")") site=$1
[ -e "$site/ready" ] && exit
mkdir -p "$site"
cp -r --no-preserve=mode "$here/www" "$site"
cd "$site/www"
mkdir -p bootstrap/cache storage/views
COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1 composer dump-autoload --quiet
php "$here/seed.php" storage/shop.sqlite
touch "$site/ready"
