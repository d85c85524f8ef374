#' When a pixel counts as changed
#'
#' Pass one of these as `metric`. A pair whose pixels differ but which passes is
#' *tolerated*, never identical. `vignette("explaining")` shows how to choose.
#'
#' * `exactMetric()`, the default, counts every pixel in which a channel differs by
#'   more than `delta`.
#' * `tolerantMetric()` measures the distance between colours in OKLab, and can skip
#'   anti-aliased edges.
#' * `perceptualMetric()` counts the changes that a viewer could see, by Yee's model.
#' * `drawingMetric()` passes a pair that has the same shapes, styles and text, however
#'   they rasterise, unless far more pixels changed than `tolerance` accounts for. It needs PDF,
#'   SVG or [portableDevice()] files, and any other file makes its pair broken.
#'
#' The tolerant and perceptual metrics let low-contrast detail pass, such as a thin grey line
#' or a pale grid. For charts, `drawingMetric()` is the safer way to forgive rendering.
#'
#' @param delta The change in a channel that does not count, from 0 to 255.
#' @param threshold The distance that does not count. Black to white is 1.
#' @param antialias Whether to skip pixels that are the anti-aliasing of an edge.
#' @param fov The angle that the image's width fills for the viewer, in degrees.
#' @param gamma,luminance The display's gamma, and its white in candelas per square metre.
#' @param colourFactor How much colour counts beside brightness, from 0 to 1.
#' @param tolerance How far a point may move, in points.
#' @return An object of class `gdiffMetric`.
#' @references Yee, H. (2004). A perceptual metric for production testing.
#'   *Journal of Graphics Tools*, 9(4), 33-40.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' box <- function(fill) function() barplot(1, col = fill)
#' shades <- list(control = box("grey50"), test = box("grey51"))
#' gdiff(shades, "bar")
#' gdiff(shades, "bar", metric = exactMetric(delta = 3))
#' gdiff(shades, "bar", metric = tolerantMetric())
#' gdiff(shades, "bar", metric = perceptualMetric())
#' gdiff(shades, "bar", metric = drawingMetric(), device = pdfDevice())
#' \dontshow{setwd(home)}
#' @export
exactMetric <- function(delta = 0) {
  newMetric("exact", delta = checkNumber(delta, 0, 255))
}

#' @rdname exactMetric
#' @export
tolerantMetric <- function(threshold = 0.1, antialias = TRUE) {
  newMetric("tolerant", threshold = checkNumber(threshold, 0, 1), antialias = checkFlag(antialias))
}

#' @rdname exactMetric
#' @export
perceptualMetric <- function(fov = 45, gamma = 2.2, luminance = 100, colourFactor = 1) {
  newMetric(
    "perceptual",
    fov = checkNumber(fov, 0.1, 179),
    gamma = checkNumber(gamma, 0.1, 10),
    luminance = checkNumber(luminance, 0.001, 1e6),
    colourFactor = checkNumber(colourFactor, 0, 1)
  )
}

#' @rdname exactMetric
#' @export
drawingMetric <- function(tolerance = 0.05) {
  newMetric("drawing", tolerance = checkNumber(tolerance, 0, 1000))
}

# The default for snapshots: drawingMetric() where both files have a drawing, and otherwise exact.
snapshotMetric <- function() structure(drawingMetric(), orExact = TRUE)

newMetric <- function(name, ...) structure(list(name = name, ...), class = "gdiffMetric")
