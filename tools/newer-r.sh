#!/bin/sh
# Runs a command with the R 4.5 of setup-ci.sh, and gdiff installed for it. Unlike Debian's R,
# that has chromote.
set -eu
export PATH="$GDIFF_TEST_R/4.5/bin:$PATH" R_LIBS="$PWD/.work/library-4.5"
unset R_HOME R_LIBS_SITE LD_LIBRARY_PATH
mkdir -p "$R_LIBS"
R CMD INSTALL --preclean --clean --library="$R_LIBS" . >&2
exec "$@"
