#!/bin/sh
# Fuzzes each of the engine's parsers: fuzz.sh [FORMAT...]. Needs cargo-fuzz.
# What it finds goes to .work/fuzz/<format>/. A panic counts here, although the engine catches it.
set -eu
work=$(pwd)/.work/fuzz
fuzz=src/rust/engine/fuzz
R_LIBS=.work/library Rscript $fuzz/seeds.R "$work"
cp Cargo.lock $fuzz/
# The engine has no unsafe code, so it does without the sanitizer, which needs a nightly Rust.
cargo fuzz build --fuzz-dir $fuzz --target-dir "$work/target" --sanitizer none --release

for format in ${*:-png portable snapshot recording tiff pdf svg ps manifest feature}; do
  target=$([ -f "$fuzz/targets/$format.rs" ] && echo "$format" || echo picture)
  GDIFF_FUZZ_CONTROL=$work/$format/control "$work"/target/*/release/$target \
    -fork=1 -ignore_crashes=1 -ignore_timeouts=1 -ignore_ooms=1 \
    -max_total_time="${FUZZ_SECONDS:-600}" -timeout=20 -rss_limit_mb=8192 -max_len=40000 \
    -artifact_prefix="$work/$format/" "$work/$format/corpus"
done
