//! Cuts away the parts of straight paths that a clip hides. R cuts them itself, at a
//! distance that depends on its version.

use super::geometry::{Point, Rect};

use super::outline::Subpath;

/// The part of a filled polygon inside `clip` (Sutherland and Hodgman, 1974).
pub fn polygon(part: &Subpath, clip: Rect) -> Option<Subpath> {
    let insides: [&dyn Fn(Point) -> f64; 4] =
        [&|p| p.x - clip.x0, &|p| clip.x1 - p.x, &|p| p.y - clip.y0, &|p| clip.y1 - p.y];
    let mut points = part.points.clone();
    for depth in insides {
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let kept = edges.flat_map(|(&from, &to)| {
            let (a, b) = (depth(from), depth(to));
            [(a >= 0.0).then_some(from), (a * b < 0.0).then(|| from.lerp(to, a / (a - b)))]
        });
        points = kept.flatten().collect();
    }
    (points.len() > 2).then(|| Subpath::polyline(points, true))
}

/// The pieces of a stroked polyline whose ink can fall in `clip`. Ends that are
/// more than `reach` outside it are trimmed to its edge. How far along the polyline
/// each piece starts, which places its dashes, is added to `starts`.
pub fn polyline(part: &Subpath, clip: Rect, reach: f64, starts: &mut Vec<f32>) -> Vec<Subpath> {
    let near = clip.inflate(reach, reach);
    let closing = part.closed.then_some(&part.points[0]);
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    let mut travelled = 0.0;
    for (&from, &to) in part.points.iter().zip(part.points[1..].iter().chain(closing)) {
        travelled += from.distance(to);
        let Some(nearby) = crossing(from, to, near) else { continue };
        let inside = crossing(from, to, clip).unwrap_or(nearby);
        let start = if nearby.0 > 0.0 { from.lerp(to, inside.0) } else { from };
        let end = if nearby.1 < 1.0 { from.lerp(to, inside.1) } else { to };
        match pieces.last_mut().filter(|piece| piece.last() == Some(&start)) {
            Some(piece) => piece.push(end),
            None => {
                pieces.push(vec![start, end]);
                starts.extend(
                    Some((travelled - start.distance(to)) as f32).filter(|&along| along > 1e-3),
                );
            }
        }
    }
    pieces.into_iter().map(|points| Subpath::polyline(points, false)).collect()
}

/// The pieces of a line that lie in `area`, unless all of it stays within `reach` of that.
pub fn cut_polyline(points: Vec<Point>, area: Rect, reach: f64) -> Vec<Vec<Point>> {
    if points.iter().all(|point| area.inflate(reach, reach).contains(*point)) {
        return vec![points];
    }
    let pieces = polyline(&Subpath::polyline(points, false), area, 0.0, &mut Vec::new());
    pieces.into_iter().map(|piece| piece.points).collect()
}

/// The fractions of the way along a line at which it enters and leaves `area`.
fn crossing(from: Point, to: Point, area: Rect) -> Option<(f64, f64)> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, step, low, high) in
        [(from.x, to.x - from.x, area.x0, area.x1), (from.y, to.y - from.y, area.y0, area.y1)]
    {
        if step != 0.0 {
            let (a, b) = ((low - start) / step, (high - start) / step);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        } else if !(low..=high).contains(&start) {
            return None;
        }
    }
    (enter <= leave).then_some((enter, leave))
}
