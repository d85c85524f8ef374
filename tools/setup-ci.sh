#!/bin/sh
# Installs, as root on Debian, what only the full test suite needs: linters, other versions
# of R, an sshd, a browser, a PDF viewer, and a Docker image that holds R and nothing else.
set -eu
. "$(dirname "$0")/apt.sh"

apt_install chromium fonts-liberation2 mmdebstrap node-typescript openssh-client openssh-server poppler-utils procps \
  r-cran-lintr
mkdir -p /run/sshd

conda_r() {
  version=$1
  shift
  prefix=$GDIFF_TEST_R/$version
  missing=$([ -x "$prefix/bin/Rscript" ] || echo r-base)
  for package in "$@"; do
    ls "$prefix/conda-meta/$package"-[0-9]*.json >/dev/null 2>&1 || missing="$missing $package"
  done
  [ -z "$missing" ] || micromamba create -q -y -p "$prefix" -c conda-forge "r-base=$version" "$@"
}
conda_r 3.5.1
conda_r 3.6.1
conda_r 4.6.1
conda_r 4.5 r-chromote r-cli r-commonmark r-ggplot2 r-gt r-htmlwidgets r-jsonlite r-knitr \
  r-lattice r-pkgload r-plotly r-png r-processx r-ragg r-rlang r-rmarkdown r-shiny r-svglite \
  r-testthat r-tinytest r-withr r-xml2

if ! docker image inspect "$GDIFF_TEST_IMAGE" >/dev/null 2>&1; then
  root=$(mktemp -d)
  # The image has no fonts, which the tests of portableDevice() rely on.
  mmdebstrap --quiet --variant=essential --include=r-base-core \
    --customize-hook='rm -rf "$1/usr/share/fonts"' \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$root/image.tar"
  docker import --change 'ENV LANG=C.UTF-8' "$root/image.tar" "$GDIFF_TEST_IMAGE"
  rm -rf "$root"
fi
