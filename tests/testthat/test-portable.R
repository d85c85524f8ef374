titled <- function(text) function() plot(1, main = text)
portably <- function(control, test, ...) versus(control, test, device = portableDevice(), ...)
stripChunk <- function(path) png::writePNG(png::readPNG(path), path)

test_that("the file is an ordinary PNG, the same each time", {
  needsPackage("png")
  inScratch()
  x <- portably(titled("A"), titled("A"))
  expect_equal(dim(png::readPNG(x$controlFiles)), c(480, 672, 4))
  expect_equal(readBytes(x$controlFiles), readBytes(x$testFiles))
})

test_that("any text is compared as text, without a warning", {
  skip_if_not(l10n_info()[["UTF-8"]])
  inScratch()
  texts <- list(
    c("x \u2265 1", "x \u2264 1"),
    c("\u03b1", "\u03b2"),
    c("\u0416\u0443\u043a", "\u0436\u0443\u043a"),
    c("\u65e5\u672c\u8a9e", "\u6771\u4eac\u90fd"),
    c("\U1F600", "\U1F601"),
    c("(a\\b", "a\\b)")
  )
  for (text in texts) {
    expect_silent(x <- portably(titled(text[1]), titled(text[2])))
    expect_equal(
      gdiffExplain(x, redraw = FALSE)$detail,
      sprintf('text: "%s" -> "%s"', text[1], text[2])
    )
  }
  x <- portably(titled(expression(alpha^2)), titled(expression(beta^2)))
  expect_match(gdiffExplain(x, redraw = FALSE)$detail, 'text: "\u03b1" -> "\u03b2"')
})

test_that("any font family can be drawn in, and counts by its name", {
  inScratch()
  set <- function(family) function() plot(1, family = family)
  expect_silent(x <- portably(set("No Such Font"), set("No Such Font")))
  expect_equal(statusOf(x), "identical")
  x <- portably(set("No Such Font"), set("Nor This"))
  expect_match(gdiffExplain(x)$detail, "^style: font NoSuchFont -> NorThis")
})

test_that("what pdf() would draw wrongly is an error", {
  inScratch()
  striped <- grid::rectGrob(gp = grid::gpar(fill = grid::linearGradient(extend = "reflect")))
  expect_error(portably(striped, striped), "pngDevice", class = "gdiff_error_figure")
  outlined <- function(letters) function() grid::grid.stroke(grid::textGrob(letters, 1:2 / 3))
  expect_error(portably(outlined(c("A", "B")), outlined(c("A", "C"))), "pngDevice")
})

test_that("noting exact font sizes changes no pixel, and gives no warning", {
  needsPackage("png")
  inScratch()
  f <- function() {
    plot(1, main = quote(alpha^2), cex.main = 0.63)
    grid::grid.stroke(grid::textGrob("A", gp = grid::gpar(cex = 5.1)))
  }
  # A session that has a gdiff of its own notes nothing.
  dir.create("library/gdiff", recursive = TRUE)
  gdiffOutput(f, "Control", device = portableDevice(), session = localSession(libPaths = "library"))
  expect_silent(x <- portably(NULL, f))
  expect_equal(statusOf(x), "identical")
  expect_false(identical(readBytes(x$controlFiles), readBytes(x$testFiles)))
  expect_identical(png::readPNG(x$controlFiles), png::readPNG(x$testFiles))
})

test_that("a font size counts exactly, in any session of this R", {
  inScratch()
  sized <- function(cex) function() plot(1, main = "Title", cex.main = cex)
  sessions <- list(control = currentSession(), test = localSession())
  for (session in list(currentSession(), sessions)) {
    x <- portably(sized(0.63), sized(0.7), session = session)
    expect_equal(statusOf(x), "different")
    expect_match(gdiffExplain(x)$detail, "7.56 -> 8.4", fixed = TRUE)
  }
  x <- portably(sized(0.63), sized(0.63), session = sessions)
  expect_identical(readBytes(x$controlFiles), readBytes(x$testFiles))
})

test_that("a file without its chunk is compared by pixels", {
  needsPackage("png")
  inScratch()
  stripChunk(gdiffOutput(titled("A"), "Control", "f", device = portableDevice()))
  expect_equal(statusOf(portably(NULL, titled("A"))), "identical")
  expect_equal(gdiffExplain(portably(NULL, titled("B"), metric = drawingMetric()))$cause, "pixels")
})

test_that("a chunk does not vouch for other pixels", {
  inScratch()
  x <- portably(titled("A"), titled("B"))
  chunkAt <- function(bytes) grepRaw("gdIF", bytes) - 4
  control <- readBytes(x$controlFiles)
  test <- readBytes(x$testFiles)
  writeBin(c(head(test, chunkAt(test) - 1), control[chunkAt(control):length(control)]), x$testFiles)
  expect_equal(statusOf(gdiffCompare()), "different")
})

test_that("a baseline in format 1 still passes", {
  baseline <- normalizePath(test_path("fixtures", "portable-format-1.png"))
  inScratch()
  dir.create("Control")
  file.copy(baseline, "Control/f-001.png")
  against <- function(text) {
    statusOf(versus(
      NULL,
      function() grid::grid.text(text),
      device = portableDevice(1, 1),
      metric = drawingMetric()
    ))
  }
  expect_equal(c(against("Format 1"), against("Format 2")), c("identical", "different"))
})

# Forty figures, a page each.
gallery <- inWorkspace(function() {
  library(grid)
  figures <- expression(
    plot(cars),
    hist(precip),
    barplot(VADeaths, legend.text = TRUE),
    boxplot(len ~ dose, ToothGrowth),
    pie(1:5),
    dotchart(VADeaths),
    image(volcano),
    contour(volcano),
    persp(volcano, shade = 0.5),
    filled.contour(volcano),
    pairs(iris[1:3], col = iris$Species),
    mosaicplot(Titanic),
    stars(mtcars[1:6, 1:5]),
    sunflowerplot(iris[3:4]),
    stripchart(len ~ dose, ToothGrowth),
    plot(AirPassengers, log = "y"),
    matplot(outer(1:5, 1:4), type = "b"),
    qqnorm(precip),
    curve(sin, -9, 9, lty = 2, ylim = c(-0.5, 0.5)),
    plot(hclust(dist(USArrests[1:9, ]))),
    plot(0:25, pch = 0:25, bg = "gold", cex = 2),
    plot(1, main = expression(sqrt(frac(alpha, 2)))),
    symbols(1:3, 1:3, circles = 1:3, bg = "#FF000040"),
    coplot(mpg ~ wt | factor(cyl), mtcars),
    plot(1, main = "x \u2265 \u03b1, \u0416\u0443\u043a, \u65e5\u672c", family = "serif"),
    plot(ecdf(precip)),
    acf(lh),
    plot(as.raster(matrix(0:5 / 5, 2))),
    grid.circle(r = 1:3 / 7),
    grid.text(month.name[1:3], 1:3 / 4, rot = 30, gp = gpar(fontface = 2:4)),
    grid.roundrect(width = 0.5),
    grid.curve(0.1, 0.1, 0.9, 0.9, arrow = arrow()),
    grid.bezier(c(0, 0.5, 1, 0.5), c(0.5, 1, 0.5, 0)),
    grid.polygon(gp = gpar(fill = "tan")),
    grid.xaxis(vp = viewport(width = 0.7, height = 0.5)),
    grid.show.layout(grid.layout(2, 3)),
    grid.rect(gp = gpar(fill = linearGradient(c("red", "blue")))),
    grid.rect(gp = gpar(fill = radialGradient())),
    grid.rect(gp = gpar(fill = 2), vp = viewport(mask = circleGrob(gp = gpar(fill = 1)))),
    grid.rect(gp = gpar(fill = 3), vp = viewport(clip = circleGrob()))
  )
  for (figure in figures) {
    if (startsWith(format(figure)[1], "grid.") && !startsWith(format(figure)[1], "grid.show")) {
      grid.newpage()
    }
    eval(figure)
  }
})

expectGalleryPasses <- function(session, passes) {
  inScratch()
  sessions <- list(control = localSession(), test = session)
  x <- gdiff(gallery, session = sessions, device = portableDevice(), metric = drawingMetric())
  expect_length(x$diffs, 40)
  expect_equal(setdiff(statusOf(x), passes), character())
}

test_that("forty figures pass on R 4.6.1", {
  expectGalleryPasses(localSession(Rpath = otherRscript("4.6.1")), c("identical", "tolerated"))
})

test_that("forty figures are identical in a container with no fonts", {
  expectGalleryPasses(dockerSession(dockerImage(), network = "none"), "identical")
})
