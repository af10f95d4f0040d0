# shellcheck shell=bash disable=SC2154 # the scripts that source this one set $site
# Shared by the scripts beside it. Expects $site, the absolute path of the installation.

# Flags for a PHP with no ini file, the extensions WordPress needs and no way to reach a network.
php_flags() {
    local loaded extension
    loaded=$("$1" -n -m)
    flags=(-n -d allow_url_fopen=0 -d "disable_functions=mail,fsockopen,stream_socket_client,gethostbyname,curl_init,curl_exec")
    for extension in ctype mbstring mysqlnd mysqli; do
        grep -qix "$extension" <<<"$loaded" || flags+=(-d "extension=$extension")
    done
}

sql() {
    mariadb --no-defaults --socket="$site/db.sock" --user=root "$@"
}

# Starts the private server, and stops it when the calling script exits.
start_database() {
    "$(PATH=$PATH:/usr/sbin command -v mariadbd)" --no-defaults --user="$(id -un)" --datadir="$site/db" \
        --socket="$site/db.sock" --skip-networking --innodb-log-file-size=8M 2>"$site/db.log" &
    database=$!
    trap 'kill "$database" && wait "$database"' EXIT
    for _ in {1..300}; do
        sql -e '' 2>/dev/null && return
        kill -0 "$database" 2>/dev/null || break
        sleep 0.1
    done
    cat "$site/db.log" >&2
    exit 1
}
