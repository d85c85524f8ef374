#!/bin/sh
# Installs what is missing to build gdiff: setup.sh [test | bench | develop]
# That is automatic on Debian and Ubuntu. Elsewhere it says what to install.
set -eu
. "$(dirname "$0")/apt.sh"

system="r-base-core r-base-dev r-recommended fonts-dejavu-core"
programs="R make cc"
packages="cli processx rlang withr"
case ${1:-} in
test)
  system="$system ghostscript git pandoc qpdf"
  programs="$programs gs git pandoc"
  packages="$packages ggplot2 htmlwidgets jsonlite knitr pkgload png ragg rmarkdown"
  packages="$packages commonmark svglite testthat tinytest vdiffr xml2"
  ;;
bench)
  system="$system ghostscript gsfonts python3-venv"
  programs="$programs gs python3"
  packages="$packages ggplot2 knitr magick pdftools rsvg testthat vdiffr"
  ;;
develop) packages="$packages roxygen2" ;;
esac

if ! command -v cargo >/dev/null; then
  echo "gdiff needs Rust 1.92 or later. Install it from https://rustup.rs and run this again." >&2
  exit 1
fi

if command -v apt-get >/dev/null; then
  # shellcheck disable=SC2046,SC2086
  apt_install $system $(printf 'r-cran-%s ' $packages)
  exit
fi

for program in $programs; do
  if ! command -v "$program" >/dev/null; then
    echo "Install $program, and run this again. These are needed: $programs" >&2
    echo "(R must be 4.2 or later; cc is a C compiler, and gs is Ghostscript.)" >&2
    exit 1
  fi
done
# shellcheck disable=SC2086
Rscript -e 'absent <- setdiff(commandArgs(TRUE), rownames(installed.packages()))' \
  -e 'if (length(absent)) stop("In R, run install.packages(", deparse1(absent), ")", call. = FALSE)' \
  $packages
