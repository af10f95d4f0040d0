#!/usr/bin/env bash
# Usage: run.sh DIR WARMUP N [php-cgi flags...]
# Serves the front page WARMUP + N times in one process. Prints a checksum of the responses,
# and on stderr PHP's own CPU time for the last N. PHP_CGI names the binary (default: php-cgi).
set -euo pipefail
[ $# -ge 3 ] || { echo 'usage: run.sh DIR WARMUP N [php-cgi flags...]' >&2; exit 2; }
here=$(dirname "$(realpath "$0")")
site=$(realpath "$1") warmup=$2 count=$3
shift 3
# shellcheck source=bench/wordpress/common.sh
. "$here/common.sh"

[ -e "$site/ready" ] || { echo "run setup.sh $site first" >&2; exit 1; }
start_database
php_flags "${PHP_CGI:=php-cgi}"
: >"$site/cpu.log"

# One more request is served than asked for: its start marks the end of the one before.
CPU_LOG=$site/cpu.log REDIRECT_STATUS=200 REQUEST_METHOD=GET HTTP_HOST=wordpress.invalid SERVER_NAME=wordpress.invalid \
    REQUEST_URI=/ SCRIPT_NAME=/index.php SCRIPT_FILENAME=$site/www/index.php \
    "$PHP_CGI" "${flags[@]}" -d expose_php=0 -d "auto_prepend_file=$here/mark.php" "$@" -T "$warmup,$((count + 1))" >"$site/responses"

pages=$(grep -c 'Field notes 12<' "$site/responses" || true)
[ "$pages" -eq $((warmup + count + 1)) ] || { echo "only $pages good pages: see $site/responses" >&2; exit 1; }
# Equal responses count once, so the checksum does not depend on WARMUP or N.
awk -v RS='</html>\n' '!seen[$0]++' "$site/responses" | md5sum | cut -d' ' -f1
awk -v warmup="$warmup" -v count="$count" 'NR == warmup + 1 { start = $1 }
    END { printf "cpu: %.3f s before, %.3f ms per request\n", start / 1e6, ($1 - start) / count / 1e3 }' "$site/cpu.log" >&2
