//! Holds the quick routes to the general one.

use super::*;
use crate::pixels::Layout;

const START: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="64pt" height="64pt" viewBox="0 0 64 64">"#;

fn open(content: &str) -> Svg {
    Svg::open(format!("{START}{content}</svg>").into_bytes(), 72.0).unwrap()
}

/// Each level of each pixel, weighted by its opacity.
fn ink(mut page: Page) -> Vec<i32> {
    let mut bytes = vec![0; page.size.area() * 4];
    for row in bytes.chunks_mut(page.size.width * 4) {
        page.read_row(&Layout::Rgba8, row).unwrap();
    }
    let pixels = bytes.as_chunks::<4>().0.iter().map(|pixel| pixel.map(i32::from));
    pixels.flat_map(|[r, g, b, a]| [r * a / 255, g * a / 255, b * a / 255, a]).collect()
}

fn random_path(random: &mut fastrand::Rng) -> String {
    let mut point = || format!("{} {}", random.f32() * 64.0, random.f32() * 64.0);
    let [a, b, c, d] = [point(), point(), point(), point()];
    let shapes = [
        format!("M {a} L {a}"),
        format!("M {a} L {b} L {c} Z M {a}"),
        format!("M {a} C {b} {c} {d}"),
    ];
    let fills = ["fill:none", "fill:red;fill-opacity:0.5", "fill:blue;fill-rule:evenodd"];
    let lines = [
        "stroke:none",
        "stroke:green;stroke-width:5;stroke-linecap:round",
        "stroke:black;stroke-width:4;stroke-linecap:square;stroke-linejoin:bevel",
    ];
    let [fill, line] = [fills, lines].map(|choices| choices[random.usize(..3)]);
    format!("<path style=\"{fill};{line}\" d=\"{} \"/>\n", shapes[random.usize(..3)])
}

fn clipped(paths: &str) -> String {
    format!(
        r#"<clipPath id="c"><path d="M 4 8 L 60 4 L 50 60 L 8 50 Z"/></clipPath>
        <g id="surface1" transform="matrix(0.9,0.1,0,1,2,-3)"><g clip-path="url(#c)">{paths}</g></g>"#
    )
}

#[test]
fn folding_changes_no_pixel_and_vello_differs_from_resvg_only_in_smoothing() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let content = clipped(&(0..6).map(|_| random_path(&mut random)).collect::<String>());
        let (folded, whole) = (open(&content), open(&format!("<!-- -->{content}")));
        assert!(folded.folded().is_some() && whole.folded().is_none());
        let quick = ink(folded.quick_pixels(0).unwrap());
        assert!(quick == ink(whole.quick_pixels(0).unwrap()), "{content}");
        let general = ink(whole.pixels(0).unwrap());
        let far = quick.iter().zip(&general).filter(|(a, b)| a.abs_diff(**b) > 128).count();
        assert!(far <= 8, "{far} in {content}");
    }
}

#[test]
fn the_end_of_a_batch_changes_no_pixel() {
    let mut random = fastrand::Rng::with_seed(2);
    let paths: String = (0..20).map(|_| random_path(&mut random)).collect();
    let unseen = r#"<path d="M -9 -9 L -8 -9 L -8 -8"/>"#.repeat(crate::load::canvas::BATCH - 10);
    let [early, late] =
        [clipped(&paths), clipped(&(unseen + &paths))].map(|content| open(&content));
    assert!(ink(early.quick_pixels(0).unwrap()) == ink(late.quick_pixels(0).unwrap()));
}

const RUN: &str = r#"<path d="M 1 1 L 9 1 L 9 9"/><path d="M 2 1 L 9 1 L 9 9"/>
<path d="M 3 1 L 9 1 L 9 9"/><path d="M 4 1 L 9 1 L 9 9"/>"#;

#[test]
fn a_run_stays_where_anything_could_tell_it_from_its_stand_ins() {
    assert!(open(RUN).folded().is_some());
    for content in [
        format!(r##"<g id="a">{RUN}</g><use href="#a" x="9"/>"##),
        format!(r##"{RUN}<use href="#gdiff-run-0" x="9"/>"##),
        format!(r#"{RUN}<g id="gdiff-run-0"/>"#),
        format!(r#"<clipPath id="c">{RUN}</clipPath>"#),
        format!(r#"<clipPath id="c" clipPathUnits="objectBoundingBox"/>{RUN}"#),
        format!(r#"<g style="transform-box:fill-box">{RUN}</g>"#),
        format!("<style>path:first-child {{ fill: red }}</style>{RUN}"),
        format!("<?note {RUN} ?>"),
        RUN.replace("<path", r#"<path id="p""#),
    ] {
        assert!(open(&content).folded().is_none(), "{content}");
    }
}

#[test]
fn what_vello_is_not_given_goes_to_resvg() {
    for content in [
        format!(r#"<g opacity="0.5">{RUN}</g>"#),
        format!(r#"<g shape-rendering="crispEdges">{RUN}</g>"#),
        format!(r#"{RUN}<path d="M 0 0 L 1000000000 5 L 0 9"/>"#),
        format!(r#"{RUN}<path d="M 0 0 5 5 0 9"/>"#),
        RUN.replace("<path", r#"<path transform="scale(2)""#),
    ] {
        assert!(open(&content).quick_pixels(0).is_none(), "{content}");
    }
}

#[test]
fn the_fingerprint_passes_over_ids_and_nothing_else() {
    let content = clipped(RUN);
    let print = |from, to| open(&content.replace(from, to)).fingerprint().unwrap();
    assert_eq!(print("surface1", "surface1"), print("surface1", "surface6"));
    for (from, to) in
        [("M 3 1", "M 3 2"), ("L 60 4", "L 60 5"), ("url(#c)", "url(#d)"), ("0.9", "0.8")]
    {
        assert_ne!(print(from, from), print(from, to), "{to}");
    }
}
