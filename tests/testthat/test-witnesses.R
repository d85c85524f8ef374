bars <- function(width, shift = 0) {
  svgOf(sprintf('<rect x="%g" width="%g" height="90"/>', shift + 0:400 * 0.4371, width))
}

test_that("changes that are each within the tolerance fail if together they recolour the page", {
  for (tolerance in c(0.05, 0.1)) {
    row <- compareWritten("a.svg", bars(0.3), bars(0.26), metric = drawingMetric(tolerance))
    expect_equal(row$status, "different")
  }
})

test_that("what the drawings miss, the pixels catch", {
  # Without smoothing, bars this thin cover no pixel.
  lines <- function(rendering) {
    svgOf(sprintf('<rect x="%g" width="0.4" height="90" shape-rendering="%s"/>', 0:99, rendering))
  }
  row <- compareWritten("a.svg", lines("auto"), lines("crispEdges"), metric = drawingMetric())
  expect_equal(row$status, "different")
  expect_match(row$message, "more than the drawings account for")

  inScratch()
  lines("auto")("a.svg")
  lines("crispEdges")("b.svg")
  expect_equal(gdiffExplain(gdiffCompare("a.svg", "b.svg"))$cause, "pixels")
})

test_that("noise and small moves still pass, however dense the picture", {
  withr::local_seed(1)
  x <- stats::runif(2000, 0, 200)
  y <- stats::runif(2000, 0, 100)
  points <- function(dx, dy) {
    svgOf(sprintf('<circle cx="%g" cy="%g" r="2" fill="none" stroke="black"/>', x + dx, y + dy))
  }
  status <- function(control, test, tolerance = 0.05, ...) {
    compareWritten("a.svg", control, test, metric = drawingMetric(tolerance), ...)$status
  }
  noise <- function() stats::runif(2000, -0.03, 0.03)
  expect_equal(status(points(0, 0), points(noise(), noise())), "tolerated")
  expect_equal(status(points(0, 0), points(0.03, 0.03), dpi = 300), "tolerated")
  square <- function(x) svgOf(sprintf('<rect x="%g" width="50" height="90"/>', x))
  expect_equal(status(square(16), square(34), tolerance = 20), "tolerated")
})
