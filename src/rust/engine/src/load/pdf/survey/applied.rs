//! The exact lists of the keys that hayro applies as a viewer does, or that no viewer shows on the
//! page. They follow hayro 0.10. Any other key counts as a feature that gdiff cannot render.

use self::Kind::*;
use self::Rule::*;

/// What a dictionary is, by where it was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Catalog,
    Names,
    Action,
    Page,
    Annotation,
    Contents,
    Resources,
    State,
    SoftMask,
    Group,
    Object,
    Pattern,
    Shading,
    Function,
    /// A part of a colour space: its calibration, profile, palette or tint function.
    Colour,
    Font,
    Descriptor,
    Encoding,
    /// The collection of characters that a font's codes refer to.
    Collection,
}

pub enum Rule {
    /// Any value is applied, or cannot show.
    Plain,
    /// The value, or each of its items, is a dictionary of this kind.
    Holds(Kind),
    /// The value is a dictionary of such dictionaries, under any names.
    Lists(Kind),
    /// The key is ignored, which is right only for these values.
    Only(&'static [&'static str]),
}

#[rustfmt::skip]
pub fn rule(kind: Kind, key: &str) -> Option<Rule> {
    Some(match (kind, key) {
        (_, "Type" | "Length" | "Filter" | "DecodeParms" | "DL") => Plain,
        (_, "Metadata" | "PieceInfo" | "LastModified" | "StructParent" | "StructParents" | "AF") => Plain,

        (Catalog, "Pages") => Holds(Page),
        (Catalog, "Names") => Holds(Names),
        (Catalog, "OpenAction") => Holds(Action),
        (Catalog, "Version" | "Extensions" | "Lang" | "PageLabels" | "PageLayout" | "PageMode"
            | "ViewerPreferences" | "Outlines" | "Dests" | "Threads" | "URI" | "MarkInfo"
            | "StructTreeRoot" | "PTEX.Fullbanner") => Plain,
        (Names, "Dests" | "EmbeddedFiles") => Plain,
        (Action, "S") => Only(&["GoTo"]),
        (Action, "D") => Plain,

        (Page, "Kids") => Holds(Page),
        (Page, "Contents") => Holds(Contents),
        (Page, "Annots") => Holds(Annotation),
        (Page | Object | Pattern | Font, "Resources") => Holds(Resources),
        (Page | Object, "Group") => Holds(Group),
        (Page, "UserUnit") => Only(&["1"]),
        (Page, "Parent" | "Count" | "MediaBox" | "CropBox" | "Rotate" | "BleedBox" | "TrimBox"
            | "ArtBox" | "Thumb" | "B" | "Tabs" | "ID" | "PZ") => Plain,

        // The survey lets through only links with no border.
        (Annotation, "Subtype" | "Rect" | "Border" | "BS" | "C" | "A" | "Dest" | "H" | "F" | "P"
            | "NM" | "M" | "Contents" | "QuadPoints") => Plain,

        (Resources, "ExtGState") => Lists(State),
        (Resources, "ColorSpace") => Lists(Colour),
        (Resources, "Pattern") => Lists(Pattern),
        (Resources, "Shading") => Lists(Shading),
        (Resources, "XObject") => Lists(Object),
        (Resources, "Font") => Lists(Font),
        // The second is matplotlib's spelling of the first.
        (Resources, "ProcSet" | "Procsets" | "Properties") => Plain,

        (State, "LW" | "LC" | "LJ" | "ML" | "D" | "CA" | "ca" | "BM") => Plain,
        (State, "SMask") => Holds(SoftMask),
        (State, "Font") => Holds(Font),
        (State, "TR" | "TR2") | (SoftMask, "TR") => Holds(Function),
        (State, "AIS" | "OP" | "op" | "SA") | (Group, "K") | (Shading, "AntiAlias") => Only(&["false"]),
        (State, "TK") => Only(&["true"]),
        (State, "BG2" | "UCR2" | "HT") => Only(&["Default"]),
        (State, "RI") | (Object, "Intent") => Only(&["RelativeColorimetric"]),
        // The first needs `OP`, and the others are tolerances for a printer.
        (State, "OPM" | "FL" | "SM") => Plain,
        (SoftMask, "G") => Holds(Object),
        (SoftMask, "S" | "BC") => Plain,
        // The survey notes these two itself.
        (Group, "S" | "I" | "CS") => Plain,

        (Object, "Subtype") => Only(&["Form", "Image"]),
        (Object, "Mask" | "SMask") => Holds(Object),
        (Object | Shading, "ColorSpace") => Holds(Colour),
        (Object, "Name" | "ID" | "FormType" | "BBox" | "Matrix" | "Width" | "Height"
            | "BitsPerComponent" | "Decode" | "ImageMask" | "Interpolate" | "Matte" | "SMaskInData"
            | "PTEX.FileName" | "PTEX.PageNumber" | "PTEX.InfoDict") => Plain,

        (Pattern, "Shading") => Holds(Shading),
        (Pattern, "PatternType" | "PaintType" | "BBox" | "XStep" | "YStep" | "Matrix"
            | "TilingType") => Plain,
        (Shading, "Function") | (Function | Colour, "Functions") => Holds(Function),
        (Shading, "ShadingType" | "BBox" | "Coords" | "Domain" | "Extend" | "Matrix"
            | "BitsPerCoordinate" | "BitsPerComponent" | "BitsPerFlag" | "Decode"
            | "VerticesPerRow") => Plain,
        (Function | Colour, "Order") => Only(&["1"]),
        (Function | Colour, "FunctionType" | "Domain" | "Range" | "Size" | "BitsPerSample" | "Encode"
            | "Decode" | "C0" | "C1" | "N" | "Bounds") => Plain,
        (Colour, "Alternate") => Holds(Colour),
        (Colour, "WhitePoint" | "BlackPoint" | "Gamma" | "Matrix") => Plain,

        (Font, "DescendantFonts") => Holds(Font),
        (Font, "FontDescriptor") => Holds(Descriptor),
        (Font, "Encoding") => Holds(Encoding),
        (Font, "CharProcs") => Lists(Contents),
        (Font, "Subtype" | "Name" | "BaseFont" | "FirstChar" | "LastChar" | "Widths" | "ToUnicode"
            | "CIDToGIDMap" | "DW" | "W" | "DW2" | "W2" | "FontMatrix"
            | "FontBBox") => Plain,
        (Encoding, "BaseEncoding" | "Differences" | "CMapName") => Plain,
        (Font | Encoding, "CIDSystemInfo") => Holds(Collection),
        (Collection, "Registry" | "Ordering" | "Supplement") => Plain,
        (Encoding, "WMode") => Only(&["0"]),
        (Encoding, "UseCMap") => Holds(Encoding),
        // Beside the font itself, these guide the choice of a replacement, which the survey notes.
        (Descriptor, "FontFile" | "FontFile2" | "FontFile3" | "FontName" | "FontFamily" | "Flags"
            | "FontStretch" | "FontWeight" | "FontBBox" | "ItalicAngle" | "Ascent" | "Descent"
            | "Leading" | "CapHeight" | "XHeight" | "StemV" | "StemH" | "AvgWidth" | "MaxWidth"
            | "MissingWidth" | "CharSet" | "CIDSet" | "Style" | "Lang") => Plain,
        _ => return None,
    })
}
