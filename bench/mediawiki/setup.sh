#!/usr/bin/env bash
# Usage: setup.sh DIR. Installs a private copy of Debian's MediaWiki, on SQLite, into the empty folder DIR.
set -euo pipefail
site=$1 www=$1/www
[ -e "$site/ready" ] && exit
mkdir -p "$www" "$site"/{data,cache}
cp -rLp /usr/share/mediawiki/{*.json,api.php,autoload.php,index.php,load.php,includes,languages,maintenance,resources,vendor} "$www"
mkdir "$www/skins" "$www/extensions" && cp -rLp /usr/share/mediawiki/skins/Vector "$www/skins"

maintain() { php -d allow_url_fopen=0 -d error_reporting=1 "$www/maintenance/$1.php" "${@:2}" >/dev/null; }
maintain install --dbtype sqlite --dbpath "$site/data" --server http://wiki.invalid --scriptpath '' --skins Vector \
    --pass "$(head -c 18 /dev/urandom | base64)" Handbook Admin
cat >>"$www/LocalSettings.php" <<PHP
error_reporting(E_ERROR);
\$wgParserCacheType = CACHE_NONE; // Every view parses its page.
\$wgCacheDirectory = '$site/cache';
\$wgLocalisationCacheConf['store'] = 'array';
\$wgEnableEmail = \$wgPingback = \$wgEnableParserLimitReporting = false;
\$wgJobRunRate = 0;
PHP

maintain edit Template:Port <<<"'''{{{name}}}''' listens on {{{1|80}}}"
for n in {1..8}; do
    cat <<PAGE
== Service $n ==
The ''service'' on [[Node $n|node $n]] is '''critical''': {{Port|80$n|name=web}}. See [[#Service 1]].
* Check the <code>logs</code>
** Rotate after $n days
{| class="wikitable"
! Port !! Use
|-
| 80$n || web
|}
PAGE
done | maintain edit Operations
maintain runJobs
touch "$site/ready"
