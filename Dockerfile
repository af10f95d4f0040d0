# Adds tusk to one of the official, Debian-based php images, or to one that is built on them:
#   docker build --build-arg PHP_IMAGE=php:8.4-fpm -t php-tusk .
ARG PHP_IMAGE=php:8.5-fpm
ARG RUST_IMAGE=rust:1.95-slim

FROM ${RUST_IMAGE} AS rust

FROM ${PHP_IMAGE} AS build
COPY --from=rust /usr/local/rustup /usr/local/rustup
COPY --from=rust /usr/local/cargo /usr/local/cargo
ENV RUSTUP_HOME=/usr/local/rustup CARGO_HOME=/usr/local/cargo PATH=/usr/local/cargo/bin:$PATH
COPY . /usr/src/tusk
RUN /usr/src/tusk/scripts/stage /staged

FROM ${PHP_IMAGE}
COPY --from=build /staged/ /
RUN php -r 'exit(tusk_status()["enabled"] ? 0 : 1);'
