dnl Lets phpize, ./configure and make drive cargo.
PHP_ARG_ENABLE([tusk], [whether to enable tusk], [AS_HELP_STRING([--enable-tusk], [Enable tusk])], [yes])

if test "$PHP_TUSK" != "no"; then
  tusk_php=$("$PHP_CONFIG" --vernum)
  AS_IF([test "$tusk_php" -lt 80200 || test "$tusk_php" -ge 80600],
    [AC_MSG_ERROR([tusk needs PHP 8.2 to 8.5, not $("$PHP_CONFIG" --version): choose one with --with-php-config])])

  AC_PATH_PROG([CARGO], [cargo], [no], [$PATH:$HOME/.cargo/bin])
  AS_IF([test "$CARGO" = "no"], [AC_MSG_ERROR([cargo is missing: install Rust with rustup])])
  tusk_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$srcdir/Cargo.toml")
  tusk_cargo=$("$CARGO" --version | cut -d ' ' -f 2)
  AS_VERSION_COMPARE([$tusk_cargo], [$tusk_rust],
    [AC_MSG_ERROR([tusk needs Rust $tusk_rust or later, and $CARGO is $tusk_cargo: install it with rustup])])

  AC_MSG_CHECKING([for libclang])
  tusk_libclang=$(ls -d ${LIBCLANG_PATH:+"$LIBCLANG_PATH"/libclang*.so*} /usr/lib*/libclang*.so* /usr/lib/*/libclang*.so* \
    /usr/lib*/llvm*/lib*/libclang*.so* /usr/local/lib*/libclang*.so* 2>/dev/null | head -n 1)
  AS_IF([test -z "$tusk_libclang"], [AC_MSG_ERROR([libclang is missing: install libclang-dev, or set LIBCLANG_PATH])])
  AC_MSG_RESULT([$tusk_libclang])

  TUSK_PHP_CONFIG=$(command -v "$PHP_CONFIG")
  PHP_SUBST([CARGO])
  PHP_SUBST([TUSK_PHP_CONFIG])
  PHP_MODULES="$PHP_MODULES \$(phplibdir)/tusk.la"
  PHP_ADD_BUILD_DIR([modules])
  PHP_ADD_MAKEFILE_FRAGMENT([$abs_srcdir/Makefile.frag], [$abs_srcdir], [$abs_builddir])
fi
