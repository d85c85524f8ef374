#!/usr/bin/env python3
"""Removes what no build reads from vendored crates: trim-vendor.py MANIFEST VENDOR_DIR"""
import json
import shutil
import subprocess
import sys
from pathlib import Path

TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "aarch64-apple-darwin",
           "x86_64-apple-darwin", "x86_64-pc-windows-gnu"]
UNREAD = ["tests", "benches", "examples", "fuzz", ".github", "Cargo.lock", "Cargo.toml.orig",
          "CHANGELOG.md"]


def features_built(manifest: str) -> dict[str, set[str]]:
    """The crates that any target builds, each with the features that it turns on."""
    targets = [f"--target={target}" for target in TARGETS]
    tree = ["cargo", "tree", "--locked", f"--manifest-path={manifest}", "--prefix=none",
            "--no-dedupe", "--format={p} features,{f}", *targets]
    built: dict[str, set[str]] = {}
    for line in filter(None, subprocess.check_output(tree, text=True).splitlines()):
        built.setdefault(line.split()[0], set()).update(line.split()[-1].split(","))
    return built


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


built = features_built(sys.argv[1])
for crate in Path(sys.argv[2]).iterdir():
    for name in UNREAD:
        remove(crate / name)
    # Cargo wants the manifest of every crate in the lock file, even one for another system.
    if not any(crate.name == name or crate.name.rsplit("-", 1)[0] == name for name in built):
        for source in crate.rglob("*.rs"):
            source.write_text("")
    # windows-sys has a module for each of its hundreds of features.
    modules = crate / "src/Windows"
    for source in modules.glob("*/**/mod.rs"):
        if "_".join(source.parent.relative_to(modules).parts) not in built.get("windows-sys", ()):
            source.write_text("")
    checksums = crate / ".cargo-checksum.json"
    checksums.write_text(json.dumps({**json.loads(checksums.read_text()), "files": {}}))
