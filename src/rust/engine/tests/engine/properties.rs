//! What must hold for any pictures.

use fastrand::Rng;
use gdiff_engine::compare::{Metric, Settings, Status};

use crate::common::{Image, changed, judge};

/// A picture, and the same with a box or two drawn over it.
fn random_pair(rng: &mut Rng, width: usize, height: usize) -> [Image; 2] {
    let opaque = rng.bool();
    let control = Image::random(rng, width, height, opaque);
    let mut test = control.clone();
    for _ in 0..rng.usize(..3) {
        test.scribble(rng, &control.pixels);
    }
    [control, test]
}

fn differs(a: &[u8; 4], b: &[u8; 4]) -> bool {
    a != b && (a[3], b[3]) != (0, 0)
}

#[test]
fn the_count_and_the_image_match_a_plain_loop_in_every_layout() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        // Every tenth is large enough for several bands.
        let (width, height) =
            if seed % 10 == 0 { (700, 300) } else { (rng.usize(1..130), rng.usize(1..40)) };
        let [control, test] = random_pair(rng, width, height);
        let expected: Vec<_> =
            control.pixels.iter().zip(&test.pixels).map(|(a, b)| differs(a, b)).collect();
        let (verdict, image) =
            judge(&control.any_png(rng), &test.any_png(rng), &Settings::default()).unwrap();
        assert_eq!(
            verdict.pixels,
            Some(expected.iter().filter(|&&differs| differs).count()),
            "seed {seed}"
        );
        assert_eq!(image.is_some(), expected.contains(&true), "seed {seed}");
        if let Some(image) = image {
            let image = image::load_from_memory(&image).unwrap().into_rgb8();
            assert!(image.pixels().map(|pixel| pixel.0 == [255, 0, 0]).eq(expected), "seed {seed}");
        }
    }
}

#[test]
fn streamed_rows_equal_the_png_crates_on_noise() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let levels = [0, 1, 2, 128, 254, 255];
        let pixels =
            (0..67 * 9).map(|_| [0, 0, 0, 255].map(|least| rng.choice(levels).unwrap().max(least)));
        let image = Image { width: 67, pixels: pixels.collect() };
        assert_eq!(changed(&image.any_png(rng), &image.any_png(rng)), 0, "seed {seed}");
    }
}

#[test]
fn metrics_are_symmetric_and_count_no_more_than_the_exact_one() {
    let metrics = [
        Metric::Exact { delta: 40.0 },
        Metric::Tolerant { threshold: 0.1, antialias: true },
        Metric::Perceptual { fov: 45.0, gamma: 2.2, luminance: 100.0, colour_factor: 1.0 },
    ];
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let (width, height) = (rng.usize(1..150), rng.usize(1..60));
        let [a, b] = random_pair(rng, width, height).map(|image| image.any_png(rng));
        for metric in metrics {
            let count =
                |a, b| judge(a, b, &Settings { metric, ..Settings::default() }).unwrap().0.pixels;
            assert_eq!(count(&a, &b), count(&b, &a), "seed {seed}, {metric:?}");
            assert!(count(&a, &b) <= Some(changed(&a, &b)), "seed {seed}, {metric:?}");
        }
    }
}

#[test]
fn metrics_do_not_depend_on_where_bands_end() {
    // Each layout has its own number of rows to a band.
    for metric in [
        Metric::Tolerant { threshold: 0.1, antialias: true },
        Metric::Perceptual { fov: 45.0, gamma: 2.2, luminance: 100.0, colour_factor: 0.0 },
    ] {
        let rng = &mut Rng::with_seed(1);
        let (control, test) =
            (Image::random(rng, 400, 260, true), Image::random(rng, 400, 260, true));
        let settings = Settings { metric, ..Settings::default() };
        let mut count =
            || judge(&control.any_png(rng), &test.any_png(rng), &settings).unwrap().0.pixels;
        let first = count();
        assert!((0..6).all(|_| count() == first), "{metric:?}");
    }
}

#[test]
fn a_cut_or_flipped_png_never_passes_as_another_picture() {
    let rng = &mut Rng::with_seed(2);
    let whole = Image::random(rng, 40, 30, true).any_png(rng);
    for at in 0..whole.len() {
        assert!(judge(&whole[..at], &whole[..at], &Settings::default()).is_err(), "cut at {at}");
        let mut flipped = whole.clone();
        flipped[at] ^= 1 << rng.u8(..8);
        assert!(judge(&whole, &flipped, &Settings::default()).is_err(), "flip at {at}");
    }
}

#[test]
fn drawings_agree_under_noise_and_not_under_one_move() {
    let settings = Settings {
        metric: Metric::Drawing { tolerance: 0.05, or_exact: false },
        ..Settings::default()
    };
    let svg = |points: &[[f32; 2]]| {
        let dots: String =
            points.iter().map(|[x, y]| format!(r#"<circle cx="{x}" cy="{y}" r="2"/>"#)).collect();
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="60" height="60">{dots}</svg>"#)
            .into_bytes()
    };
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let points: Vec<_> = (0..80).map(|_| [0; 2].map(|_| 5.0 + 50.0 * rng.f32())).collect();
        let mut noisy: Vec<_> =
            points.iter().map(|point| point.map(|at| at + 0.06 * (rng.f32() - 0.5))).collect();
        rng.shuffle(&mut noisy);
        let status =
            |other: &[[f32; 2]]| judge(&svg(&points), &svg(other), &settings).unwrap().0.status;
        assert_ne!(status(&noisy), Status::Different, "seed {seed}");
        noisy[rng.usize(..80)][0] += 0.2;
        assert_eq!(status(&noisy), Status::Different, "seed {seed}");
    }
}
