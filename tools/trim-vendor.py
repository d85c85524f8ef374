#!/usr/bin/env python3
"""Removes what no build reads from vendored crates: trim-vendor.py MANIFEST VENDOR_DIR"""
import json
import shutil
import subprocess
import sys
from pathlib import Path

TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin",
           "x86_64-apple-darwin", "x86_64-pc-windows-gnu"]
UNREAD = ["tests", "benches", "examples", "fuzz", ".github", "Cargo.lock", "Cargo.toml.orig"]


def crates_built(manifest: str) -> set[str]:
    targets = [f"--target={target}" for target in TARGETS]
    tree = ["cargo", "tree", "--locked", f"--manifest-path={manifest}", "--prefix=none", *targets]
    return {line.split()[0] for line in subprocess.check_output(tree, text=True).splitlines() if line}


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


built = crates_built(sys.argv[1])
for crate in Path(sys.argv[2]).iterdir():
    for name in UNREAD:
        remove(crate / name)
    # Cargo wants the manifest of every crate in the lock file, even one for another system.
    if not any(crate.name == name or crate.name.rsplit("-", 1)[0] == name for name in built):
        for source in crate.rglob("*.rs"):
            source.write_text("")
    checksums = crate / ".cargo-checksum.json"
    checksums.write_text(json.dumps({**json.loads(checksums.read_text()), "files": {}}))
