canvas <- function(colour = c(255, 255, 255)) array(rep(colour / 255, each = 900), c(30, 30, 3))
judge <- function(control, test, ...) {
  needsPackage("png")
  compareWritten("a.png", fromPixels(control), fromPixels(test), ...)
}
withDots <- function(rows, columns, level = 0) {
  pixels <- canvas()
  pixels[rows, columns, ] <- level / 255
  pixels
}
outsidePair <- function(control, test, ...) {
  compareWritten("a.png", fromFile(outside(control)), fromFile(outside(test)), ...)
}
expectNear <- function(count, expected) expect_lte(abs(count - expected), max(5, 0.02 * expected))

test_that("delta and the limits tolerate, and are never identical", {
  faint <- withDots(1:3, 1:3, 252)
  expect_equal(judge(canvas(), faint, metric = exactMetric(2))$status, "different")
  expect_equal(
    judge(canvas(), faint, metric = exactMetric(3))[2:5],
    data.frame(status = "tolerated", pixels = 0, percent = 0, maxDelta = 3)
  )
  expect_equal(
    judge(canvas(), faint, maxPixels = 9)[2:4],
    data.frame(status = "tolerated", pixels = 9, percent = 1)
  )
  expect_equal(judge(canvas(), faint, maxPercent = 1)$status, "tolerated")
  expect_equal(judge(canvas(), faint, maxPixels = 8, maxPercent = 0.99)$status, "different")
})

test_that("an ignored box ends exactly at its edges", {
  box <- list(c(10, 5, 4, 2))
  expect_equal(judge(canvas(), withDots(6:7, 11:14), ignore = box)$status, "tolerated")
  for (at in list(c(6, 10), c(6, 15), c(5, 11), c(8, 11))) {
    expect_equal(judge(canvas(), withDots(at[1], at[2]), ignore = box)$pixels, 1)
  }
})

test_that("the tolerant metric sees a thin ring and a change of blue", {
  ring <- canvas()
  ring[rep(round(sqrt(outer((1:30 - 15)^2, (1:30 - 15)^2, "+"))) == 10, 3)] <- 0
  expect_equal(judge(ring, canvas(), metric = tolerantMetric())$status, "different")
  expect_equal(
    judge(canvas(c(39, 44, 92)), canvas(c(39, 44, 14)), metric = tolerantMetric())$pixels,
    900
  )
})

test_that("the tolerant metric spares an anti-aliased edge only when asked", {
  edge <- function(level) replace(withDots(1:30, 1:14), slice.index(canvas(), 2) == 15, level)
  expect_equal(judge(edge(0.3), edge(0.7), metric = tolerantMetric())$status, "tolerated")
  expect_equal(judge(edge(0.3), edge(0.7), metric = tolerantMetric(antialias = FALSE))$pixels, 30)
})

test_that("white against transparent fails every metric", {
  for (metric in list(tolerantMetric(), perceptualMetric())) {
    expect_equal(
      judge(canvas(), array(rep(c(1, 1, 1, 0), each = 900), c(30, 30, 4)), metric = metric)$pixels,
      900
    )
  }
})

test_that("number noise in an SVG passes the tolerant and drawing metrics", {
  noisy <- function(x, length) {
    svgOf(
      sprintf('<polyline points="%s,10 90,80" stroke="black"/>', x),
      sprintf(
        '<text x="20" y="60" font-family="sans" font-size="11" textLength="%s"
          lengthAdjust="spacingAndGlyphs">Some long label</text>',
        length
      )
    )
  }
  for (metric in list(tolerantMetric(), drawingMetric())) {
    row <- compareWritten(
      "a.svg",
      noisy("0.00", 67.06),
      noisy("0.000000000000064", 67.08),
      metric = metric
    )
    expect_true(row$status %in% c("identical", "tolerated"))
  }
})

test_that("each style shows a change of one level", {
  needsPackage("png")
  inScratch()
  for (dir in c("Control", "Test")) {
    dir.create(dir)
  }
  png::writePNG(withDots(2, 2, 128), "Control/a.png")
  png::writePNG(withDots(2, 2, 127), "Test/a.png")
  changed <- function(style) 255 * png::readPNG(diffFiles(gdiffCompare(style = style)))[2, 1:2, ]
  expect_equal(changed("highlight"), rbind(c(255, 255, 255), c(255, 0, 0)))
  expect_equal(changed("absolute"), rbind(c(0, 0, 0), c(1, 1, 1)))
  expect_equal(changed("xor"), rbind(c(0, 0, 0), c(255, 255, 255)))
})

test_that("pixelmatch's pairs give the published counts", {
  counts <- rbind(
    `1` = c(12933, 152, 121),
    `3` = c(583, 220, 200),
    `5` = c(256, 0, 0),
    `6` = c(4900, 51, 38),
    `7` = c(7575, 3032, 2440)
  )
  for (pair in rownames(counts)) {
    count <- function(...) {
      outsidePair(
        sprintf("pixelmatch/%sa.png", pair),
        sprintf("pixelmatch/%sb.png", pair),
        ...
      )$pixels
    }
    expect_equal(count(), counts[[pair, 1]])
    expectNear(count(metric = tolerantMetric(0.05)), counts[[pair, 2]])
    expectNear(count(metric = tolerantMetric(0.1)), counts[[pair, 3]])
  }
})

test_that("perceptualdiff's pairs give the published verdicts", {
  controls <- c("Bug1102605_ref.tif", "Bug1471457_ref.tif", "cam_mb_ref.tif", "fish2.png")
  tests <- c("Bug1102605.tif", "Bug1471457.tif", "cam_mb.tif", "fish1.png")
  counts <- c(2198, 7, 1, 30394)
  for (i in 1:4) {
    paths <- file.path("perceptualdiff", c(controls[i], tests[i]))
    row <- outsidePair(paths[1], paths[2], metric = perceptualMetric(), maxPixels = 99)
    expectNear(row$pixels, counts[i])
    expect_equal(row$status, if (counts[i] > 99) "different" else "tolerated")
  }
})

test_that("metrics check their arguments", {
  expect_error(exactMetric(256), "delta", class = "gdiff_error_argument")
  expect_error(tolerantMetric(antialias = NA), "antialias", class = "gdiff_error_argument")
  expect_error(perceptualMetric(fov = 180), "fov", class = "gdiff_error_argument")
  expect_error(drawingMetric(-1), "tolerance", class = "gdiff_error_argument")
})
