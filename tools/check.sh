#!/bin/sh
# Runs R CMD check with the R on the PATH. Any finding fails, but for the installed size
# and suggested packages that this machine lacks.
set -eu
root=$(pwd)
dir=$root/.work/check
rm -rf "$dir"
mkdir -p "$dir/repository/src/contrib"
cd "$dir"

# The check looks up a repository's index, which must not need the network.
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$dir/repository'))" >profile
export R_PROFILE_USER="$dir/profile" _R_CHECK_FORCE_SUGGESTS_=false

R CMD build "$root"
R CMD check --no-manual "$@" gdiff_*.tar.gz
findings=$(grep -E '(ERROR|WARNING|NOTE)$' gdiff.Rcheck/00check.log |
  grep -vE '^Status|installed package size|package dependencies \.\.\. NOTE' || true)
if [ -n "$findings" ]; then
  echo "$findings" >&2
  exit 1
fi
