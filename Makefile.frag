TUSK_PROFILE ?= release
CARGO_TARGET_DIR ?= $(top_builddir)/target
TESTS ?= $(top_srcdir)/php-tests
# The tests need tusk's own checks, and some need opcache, which `make test` would not load.
TUSK_OPCACHE = $(wildcard $(EXTENSION_DIR)/opcache.so)
export TEST_PHP_ARGS += -d tusk.verify=1 $(addprefix -d zend_extension=,$(TUSK_OPCACHE))
TUSK_SOURCES = $(shell find $(top_srcdir)/src -type f) $(addprefix $(top_srcdir)/,Cargo.toml Cargo.lock build.rs wrapper.h)

# cargo runs only if something has changed, because root has no Rust for `sudo make install`.
$(phplibdir)/tusk.so: $(TUSK_SOURCES) $(top_builddir)/Makefile
	PHP="$(PHP_EXECUTABLE)" PHP_CONFIG="$(TUSK_PHP_CONFIG)" "$(CARGO)" build --locked --profile $(TUSK_PROFILE) \
		--manifest-path "$(top_srcdir)/Cargo.toml" --target-dir "$(CARGO_TARGET_DIR)"
	mkdir -p "$(phplibdir)"
	cp "$(CARGO_TARGET_DIR)/$(TUSK_PROFILE)/libtusk.so" "$@"

# `make test` reads the library's name from it.
$(phplibdir)/tusk.la: $(phplibdir)/tusk.so
	echo "dlname='tusk.so'" > "$@"
