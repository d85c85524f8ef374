//! The exact lists of what resvg applies as a browser does, or what no viewer shows. They follow the
//! parser of usvg 0.51. Anything that is not here counts as a feature that gdiff cannot render.

use super::value::Value::{self, *};

pub const SVG: &str = "http://www.w3.org/2000/svg";
pub const XHTML: &str = "http://www.w3.org/1999/xhtml";
pub const XLINK: &str = "http://www.w3.org/1999/xlink";
pub const XML: &str = "http://www.w3.org/XML/1998/namespace";

#[rustfmt::skip]
pub fn is_element(name: &str) -> bool {
    matches!(name,
        "svg" | "g" | "defs" | "symbol" | "use" | "a" | "style" | "image"
        | "path" | "rect" | "circle" | "ellipse" | "line" | "polyline" | "polygon"
        | "text" | "tspan" | "textPath"
        | "clipPath" | "mask" | "marker" | "pattern" | "linearGradient" | "radialGradient" | "stop"
        | "filter" | "feBlend" | "feColorMatrix" | "feComponentTransfer" | "feComposite"
        | "feConvolveMatrix" | "feDiffuseLighting" | "feDisplacementMap" | "feDistantLight"
        | "feDropShadow" | "feFlood" | "feFuncA" | "feFuncB" | "feFuncG" | "feFuncR"
        | "feGaussianBlur" | "feImage" | "feMerge" | "feMergeNode" | "feMorphology" | "feOffset"
        | "fePointLight" | "feSpecularLighting" | "feSpotLight" | "feTile" | "feTurbulence"
        // gdiff splits these itself.
        | "pageSet" | "page"
    )
}

/// Elements that describe the picture, and are no part of it.
pub fn is_description(name: &str) -> bool {
    matches!(name, "metadata" | "title" | "desc")
}

/// Attributes that only name or describe an element, unless a selector or a script reads them.
#[rustfmt::skip]
pub fn is_label(name: &str) -> bool {
    name.starts_with("data-") || name.starts_with("aria-") || matches!(name,
        "id" | "role" | "name" | "content" | "version" | "baseProfile" | "target" | "rel"
        | "tabindex" | "focusable" | "contentStyleType" | "contentScriptType" | "zoomAndPan"
    )
}

/// The values of an attribute that is no CSS property.
#[rustfmt::skip]
pub fn attribute(element: &str, name: &str) -> Option<Value> {
    Some(match (element, name) {
        (_, "d" | "points" | "class" | "result" | "in" | "in2") => Anything,
        (_, "x" | "y" | "dx" | "dy" | "cx" | "cy" | "fx" | "fy" | "x1" | "y1" | "x2" | "y2"
            | "offset" | "startOffset") => Lengths,
        (_, "width" | "height" | "r" | "rx" | "ry" | "fr" | "markerWidth" | "markerHeight"
            | "textLength" | "pathLength") => Sizes(&[]),
        // usvg reports those of these that it cannot parse.
        (_, "transform" | "gradientTransform" | "patternTransform" | "viewBox"
            | "preserveAspectRatio" | "href") => Anything,
        ("marker", "refX" | "refY") | ("text" | "tspan", "rotate") => Lengths,
        ("marker", "orient") => Angle(&["auto", "auto-start-reverse"]),
        ("marker", "markerUnits") => Words(&["strokeWidth", "userSpaceOnUse"]),
        (_, "clipPathUnits" | "maskUnits" | "maskContentUnits" | "gradientUnits" | "patternUnits"
            | "patternContentUnits" | "filterUnits" | "primitiveUnits")
            => Words(&["userSpaceOnUse", "objectBoundingBox"]),
        (_, "spreadMethod") => Words(&["pad", "reflect", "repeat"]),
        (_, "lengthAdjust") => Words(&["spacing", "spacingAndGlyphs"]),
        // The renderer takes only the second list as an attribute, so the survey notes the first.
        ("image", "image-rendering") => return property(name),
        (_, "image-rendering") => Words(&["auto", "optimizeSpeed", "optimizeQuality"]),
        ("style", "type") => Words(&["text/css"]),
        (_, "amplitude" | "azimuth" | "baseFrequency" | "bias" | "diffuseConstant" | "divisor"
            | "elevation" | "exponent" | "intercept" | "k1" | "k2" | "k3" | "k4" | "kernelMatrix"
            | "limitingConeAngle" | "numOctaves" | "order" | "pointsAtX" | "pointsAtY"
            | "pointsAtZ" | "radius" | "scale" | "seed" | "slope" | "specularConstant"
            | "specularExponent" | "stdDeviation" | "surfaceScale" | "tableValues" | "targetX"
            | "targetY" | "values" | "z") => Lengths,
        ("feBlend", "mode") => Words(BLEND_MODES),
        ("feColorMatrix", "type") => Words(&["matrix", "saturate", "hueRotate", "luminanceToAlpha"]),
        ("feFuncA" | "feFuncB" | "feFuncG" | "feFuncR", "type")
            => Words(&["identity", "table", "discrete", "linear", "gamma"]),
        ("feComposite", "operator") => Words(&["over", "in", "out", "atop", "xor", "arithmetic"]),
        ("feConvolveMatrix", "edgeMode") => Words(&["duplicate", "wrap", "none"]),
        ("feConvolveMatrix", "preserveAlpha") => Words(&["true", "false"]),
        ("feDisplacementMap", "xChannelSelector" | "yChannelSelector") => Words(&["R", "G", "B", "A"]),
        ("feMorphology", "operator") => Words(&["erode", "dilate"]),
        ("feTurbulence", "type") => Words(&["turbulence", "fractalNoise"]),
        ("feTurbulence", "stitchTiles") => Words(&["stitch", "noStitch"]),
        _ => return presentation(name),
    })
}

/// The values of a property in a style sheet or a `style` attribute.
#[rustfmt::skip]
pub fn property(name: &str) -> Option<Value> {
    Some(match name {
        "font" => Font,
        "marker" => Reference,
        "mix-blend-mode" => Words(BLEND_MODES),
        "isolation" => Words(&["auto", "isolate"]),
        "font-kerning" => Words(&["auto"]),
        "image-rendering" => Words(&[
            "auto", "optimizeSpeed", "optimizeQuality", "smooth", "high-quality", "crisp-edges",
            "pixelated",
        ]),
        // The survey notes the spaces that this would keep.
        "white-space" => Words(&["normal", "nowrap", "pre"]),
        "line-height" | "user-select" | "-inkscape-font-specification" => Names,
        _ => return presentation(name),
    })
}

/// Properties that are also attributes. Where the renderer or the bundled fonts ignore one, only its
/// default is listed.
#[rustfmt::skip]
fn presentation(name: &str) -> Option<Value> {
    Some(match name {
        "fill" | "stroke" => Paint,
        "color" | "stop-color" | "flood-color" | "lighting-color" => Colour,
        "opacity" | "fill-opacity" | "stroke-opacity" | "stop-opacity" | "flood-opacity"
            | "stroke-dashoffset" | "letter-spacing" | "word-spacing" => Lengths,
        "stroke-width" | "stroke-miterlimit" | "font-size" => Sizes(&[]),
        "stroke-dasharray" => Sizes(&["none"]),
        "stroke-linecap" => Words(&["butt", "round", "square"]),
        "stroke-linejoin" => Words(&["miter", "round", "bevel"]),
        "fill-rule" | "clip-rule" => Words(&["nonzero", "evenodd"]),
        "clip-path" | "mask" | "filter" | "marker-start" | "marker-mid" | "marker-end" => Reference,
        "mask-type" => Words(&["luminance", "alpha"]),
        "paint-order" => Words(&["normal", "fill", "stroke", "markers"]),
        "display" => Words(&["none", "inline", "block"]),
        "visibility" => Words(&["visible", "hidden", "collapse"]),
        "overflow" => Words(&["visible", "hidden"]),
        "shape-rendering" => Words(&["auto", "optimizeSpeed", "crispEdges", "geometricPrecision"]),
        "color-interpolation-filters" => Words(&["sRGB", "linearRGB"]),
        "font-family" => Names,
        "font-style" => Words(&["normal", "italic", "oblique"]),
        "font-weight" => Sizes(&["normal", "bold", "bolder", "lighter"]),
        "font-stretch" => Words(&[
            "normal", "ultra-condensed", "extra-condensed", "condensed", "semi-condensed",
            "semi-expanded", "expanded", "extra-expanded", "ultra-expanded",
        ]),
        "text-anchor" => Words(&["start", "middle", "end"]),
        "text-decoration" => Words(&["none", "underline", "overline", "line-through"]),
        "dominant-baseline" | "alignment-baseline" => Words(&[
            "auto", "baseline", "alphabetic", "middle", "central", "hanging", "mathematical",
            "ideographic", "text-before-edge", "text-after-edge",
        ]),
        "baseline-shift" => Shift,
        "writing-mode" => Words(&["lr", "lr-tb", "horizontal-tb"]),
        "color-interpolation" => Words(&["sRGB"]),
        "color-rendering" | "text-rendering" => Words(&["auto"]),
        "font-variant" | "unicode-bidi" => Words(&["normal"]),
        "font-size-adjust" | "vector-effect" => Words(&["none"]),
        "direction" => Words(&["ltr"]),
        // No viewer shows these.
        "cursor" | "pointer-events" | "enable-background" => Names,
        _ => return None,
    })
}

/// Whether the renderer applies a property to a part of a text, if `is_span`, or to other elements.
pub fn reaches(name: &str, is_span: bool) -> bool {
    match name {
        "opacity" | "filter" | "mask" | "clip-path" | "mix-blend-mode" => !is_span,
        "baseline-shift" => is_span,
        _ => true,
    }
}

#[rustfmt::skip]
const BLEND_MODES: &[&str] = &[
    "normal", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn",
    "hard-light", "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity",
];
