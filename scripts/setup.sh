# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds tusk.
#
# PHP               the PHP binary to build for (default: php)
# PHP_CONFIG        its php-config (default: the one beside it)
# TUSK_PROFILE      the cargo profile (default: release)
# CARGO_TARGET_DIR  where cargo builds (default: target)

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
profile=${TUSK_PROFILE:-release}

fail() {
    echo "tusk: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# Installs those of the named Debian packages that are not installed.
install_packages() {
    local package missing=() as_root=()
    if ! has apt-get; then
        echo "tusk: no apt-get here; assuming that the equivalents of these are installed: $*" >&2
        return
    fi
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "tusk: installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Sets and exports PHP and PHP_CONFIG, as absolute paths.
find_php() {
    local packages=(gcc libclang-dev) name
    [[ -n ${PHP:-} ]] || { has php && has php-config; } || packages+=(php-cli php-dev)
    install_packages "${packages[@]}"
    name=${PHP:-php}
    PHP=$(command -v "$name") || fail "cannot find $name: install PHP 8.2 or later, or set PHP"
    name=$(basename "$PHP")
    name=${PHP_CONFIG:-$(dirname "$PHP")/${name/php/php-config}}
    PHP_CONFIG=$(command -v "$name") || fail "cannot find $name: install PHP's development files, or set PHP_CONFIG"
    [[ $("$PHP_CONFIG" --vernum) == $("$PHP" -n -r 'echo PHP_VERSION_ID;') ]] ||
        fail "$PHP_CONFIG does not belong to $PHP: set PHP_CONFIG"
    export PHP PHP_CONFIG
}

run_cargo() {
    has cargo || fail "cannot find cargo: install Rust with rustup"
    cargo "$1" --manifest-path "$root/Cargo.toml" --locked --profile "$profile" "${@:2}"
}

# Sets `library` to the path of the built extension.
build_tusk() {
    find_php
    run_cargo build
    # shellcheck disable=SC2034 # the scripts that source this one use it
    library=$(realpath "${CARGO_TARGET_DIR:-$root/target}/${CARGO_BUILD_TARGET:-}/${profile/#dev/debug}/libtusk.so")
}
