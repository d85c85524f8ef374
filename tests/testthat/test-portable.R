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

test_that("a file without its chunk is compared by pixels", {
  needsPackage("png")
  inScratch()
  stripChunk(gdiffOutput(titled("A"), "Control", "f", device = portableDevice()))
  expect_equal(statusOf(portably(NULL, titled("A"))), "identical")
  expect_equal(gdiffExplain(portably(NULL, titled("B")))$cause, "pixels")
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
