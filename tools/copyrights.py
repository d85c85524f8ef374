#!/usr/bin/env python3
"""Prints inst/COPYRIGHTS: the fonts, and every crate that the package is built from."""
import json
import subprocess
from pathlib import Path

FONTS = Path(__file__).resolve().parent.parent / "src/rust/engine/fonts"

print("""gdiff is compiled with the fonts and crates below.

Fonts
=====

Gdiff Sans, Gdiff Serif and Gdiff Mono are renamed subsets of the Liberation 2 fonts.
""")
print((FONTS / "LICENSE").read_text())
print("Gdiff Marks is a renamed subset of DejaVu Sans.\n")
print((FONTS / "LICENSE-Marks").read_text())
print("""The hayro-font crate holds the Foxit fonts, of which gdiff uses Symbol and Dingbats:
copyright 2014 PDFium Authors, under the BSD 3-Clause licence.

Crates
======
""")
metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--locked", "--format-version=1"]))
for crate in sorted(metadata["packages"], key=lambda crate: (crate["name"], crate["version"])):
    if crate["source"]:
        authors = ", ".join(author.split(" <")[0] for author in crate["authors"])
        print(f"{crate['name']} {crate['version']}, {crate['license']}")
        print(f"  {authors or 'The ' + crate['name'] + ' authors'}")
