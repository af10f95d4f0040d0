TUSK_PROFILE ?= release
CARGO_TARGET_DIR ?= $(top_builddir)/target
TESTS ?= $(top_srcdir)/php-tests

# cargo knows what is out of date. `make test` reads the library's name from the .la file.
$(phplibdir)/tusk.la: tusk-sources
	PHP="$(PHP_EXECUTABLE)" PHP_CONFIG="$(TUSK_PHP_CONFIG)" "$(CARGO)" build --locked --profile $(TUSK_PROFILE) \
		--manifest-path "$(top_srcdir)/Cargo.toml" --target-dir "$(CARGO_TARGET_DIR)"
	mkdir -p "$(phplibdir)"
	cp "$(CARGO_TARGET_DIR)/$(TUSK_PROFILE)/libtusk.so" "$(phplibdir)/tusk.so"
	echo "dlname='tusk.so'" > "$@"

.PHONY: tusk-sources
