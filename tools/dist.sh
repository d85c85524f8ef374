#!/bin/sh
# Makes a tarball that holds its crates, and so installs with no network.
set -eu
root=$(pwd)
dir=$root/.work/dist
rm -rf "$dir"
mkdir -p "$dir"
cd "$dir"

R CMD build "$root"
tarball=$(echo gdiff_*.tar.gz)
tar -xzf "$tarball"
cargo vendor --quiet --locked --manifest-path gdiff/Cargo.toml vendor >/dev/null
python3 "$root/tools/trim-vendor.py" gdiff/Cargo.toml vendor
cat >vendor/config.toml <<'CONFIG'
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"
CONFIG
XZ_OPT=-9e tar -cJf gdiff/src/vendor.tar.xz vendor
tar -czf "$root/$tarball" gdiff
ls -l "$root/$tarball"
# Cargo.lock holds textwrap at 0.16.2 for this: later ones bring megabytes of dictionaries.
[ "$(wc -c <"$root/$tarball")" -lt 10000000 ] || { echo "The tarball is over 10 MB" >&2; exit 1; }
