#!/usr/bin/env python3
"""Rebuilds the engine's fonts from Liberation 2: subset-fonts.py LIBERATION_DIR

Needs fontTools. The Open Font License reserves the name Liberation for
unmodified fonts, so the subsets are renamed.
"""
import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

OUT = Path(__file__).resolve().parent.parent / "src/rust/engine/fonts"
# Latin, Greek, Cyrillic, punctuation, currency, arrows, mathematics, shapes, ligatures.
UNICODES = "20-17F,192,218-21B,2C6-2DD,384-3D6,400-45F,490-491,2010-22FF,25A0-266F,FB01-FB02"


def write_subset(source: Path, family: str, style: str) -> None:
    font = TTFont(source, recalcTimestamp=False)
    options = subset.Options(hinting=False, layout_features=[], notdef_outline=True)
    options.name_IDs = [0, 1, 2, 6, 13]
    options.drop_tables += ["FFTM", "kern"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(UNICODES))
    subsetter.subset(font)
    names = {1: f"Gdiff {family}", 6: f"Gdiff{family}-{style}"}
    for record in font["name"].names:
        record.string = names.get(record.nameID, record.string)
    font.save(OUT / f"{family}-{style}.ttf")


for family in ("Sans", "Serif", "Mono"):
    for style in ("Regular", "Bold", "Italic", "BoldItalic"):
        write_subset(Path(sys.argv[1]) / f"Liberation{family}-{style}.ttf", family, style)
