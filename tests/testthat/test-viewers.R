# GDIFF_TEST_CHANGES=2000 is the long run.
pairCount <- as.integer(Sys.getenv("GDIFF_TEST_CHANGES", 100))

expectNoFalsePass <- function(pairs) {
  passes <- pairs$status %in% c("identical", "tolerated")
  expect_equal(pairs$change[pairs$shows & passes], character())
  # Neither witness says the same of every pair.
  expect_gt(mean(pairs$shows), 0.1)
  expect_gt(mean(passes), 0.1)
}

test_that("no change to an SVG that Chromium shows passes", {
  needsTime()
  needsProgram("chromium")
  needsPackage("png", "svglite", "xml2")
  inScratch()
  withr::local_seed(1)
  drawnOn(svg, busyPlot, 4, 3)("cairo.svg")
  drawnOn(svglite::svglite, busyPlot, 4, 3)("svglite.svg")
  sources <- c("cairo.svg", "svglite.svg", "svglite.svg")
  expectNoFalsePass(changedPairs(sources, pairCount, changeSvg, inChromium))
})

test_that("no change to a PDF that Poppler shows passes", {
  needsTime()
  Map(needsProgram, c("pdftoppm", "qpdf", "fix-qdf"))
  inScratch()
  withr::local_seed(1)
  drawnOn(pdf, busyPlot, 4, 3)("r.pdf")
  drawnOn(cairo_pdf, busyPlot, 4, 3)("cairo.pdf")
  sources <- vapply(c("r.pdf", "cairo.pdf"), editablePdf, "")
  expectNoFalsePass(changedPairs(sources, pairCount / 2, changePdf, inPoppler))
})
