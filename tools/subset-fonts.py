#!/usr/bin/env python3
"""Rebuilds the engine's fonts: subset-fonts.py LIBERATION_DIR DEJAVU_DIR

Needs fontTools, Liberation 2.1.5 and DejaVu 2.37. Their licences reserve the names of the
unmodified fonts, so the subsets are renamed. Snapshots hold text where these fonts' widths put
it, so a letter's width must never change.
"""
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

OUT = Path(__file__).resolve().parent.parent / "src/rust/engine/fonts"
# Latin with Vietnamese, Greek, Cyrillic, punctuation, currency, arrows, mathematics, shapes and
# ligatures.
TEXT = """20-17F,192,1A0-1A1,1AF-1B0,218-21B,2C6-2DD,300-30C,31B,323,384-3D6,400-45F,490-491,
    1EA0-1EF9,2010-22FF,25A0-266F,FB01-FB02"""
# For every face to fall back on: the rest of plotmath's symbols, shapes and the common marks.
MARKS = """2032-2037,2070-208E,2103,2109,210F,2111,2118,211C,2135,2190-2199,21B5,21D0-21D5,2200-222E,
    2234-2235,223C,2243,2245,2248,2260-2265,226A-226B,2282-2287,2295-2299,22A4-22A5,22C5,
    2320-2321,239B-23AE,25A0-25FF,2600-2606,2610-2612,2640-2642,2660-2667,26A0,2713-2718,2726-2727,
    2764,2794,27E8-27E9"""


def write_subset(source: Path, unicodes: str, family: str, style: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=[], notdef_outline=True)
    options.name_IDs = [0, 1, 2, 6, 13]
    options.drop_tables += ["FFTM", "kern", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(unicodes))
    subsetter.subset(font)
    names = {1: f"Gdiff {family}", 6: f"Gdiff{family}-{style}"}
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    font.save(OUT / f"{family}-{style}.ttf")


liberation, dejavu = map(Path, sys.argv[1:3])
for family in ("Sans", "Serif", "Mono"):
    for style in ("Regular", "Bold", "Italic", "BoldItalic"):
        write_subset(liberation / f"Liberation{family}-{style}.ttf", TEXT, family, style)
write_subset(dejavu / "DejaVuSans.ttf", MARKS, "Marks", "Regular")
