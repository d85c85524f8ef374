//! Points, rectangles and paths. They are kurbo's, in the version that the renderers use.

pub use hayro::kurbo::{
    Affine, BezPath, Cap, Circle, Join, ParamCurve, PathEl, PathSeg, Point, QuadBez, Rect, Shape,
    Size, Stroke, Vec2, flatten, segments,
};
