mixedResult <- function() {
  for (dir in c("Control", "Test")) {
    dir.create(dir)
  }
  write <- function(path, ...) svgOf(sprintf('<rect width="%d" height="1"/>', c(...)))(path)
  Map(write, paste0("Control/", c("a", "b", "c", "d", "e"), ".svg"), 1)
  Map(write, paste0("Test/", c("a", "b", "c", "f"), ".svg"), c(1, 2, 9, 1))
  file.create("Test/d.svg")
  gdiffCompare(maxPixels = 1)
}

test_that("the first nine fields are the paper's", {
  inScratch()
  x <- mixedResult()
  controls <- paste0("Control/", letters[1:5], ".svg")
  expect_equal(
    unclass(x)[1:9],
    list(
      controlFiles = controls,
      testFiles = paste0("Test/", letters[c(1:4, 6)], ".svg"),
      diffFiles = c(NA, "Compare/b.svg.png", "Compare/c.svg.png", NA),
      diffs = setNames(c(0, 1, 8, NA), controls[1:4]),
      errors = c(NA, NA, NA, "Test/d.svg: the file is empty"),
      controlInTest = 1:5 < 5,
      testInControl = 1:5 < 5,
      controlInfo = list(list(info = NULL, count = 5)),
      testInfo = list(list(info = NULL, count = 5))
    )
  )
  expect_equal(diffFiles(x), "Compare/c.svg.png")
  expect_named(
    rowsOf(x),
    c("name", "status", "pixels", "percent", "maxDelta", "control", "test", "diff", "message")
  )
})

test_that("the summary has the paper's sections", {
  inScratch()
  x <- mixedResult()
  withr::local_options(width = 10)
  rule <- strrep("-", 10)
  expect_equal(
    capture.output(x),
    c(
      "",
      "Identical files [1/4]",
      rule,
      "Control/a.svg matches Test/a.svg",
      "",
      "Files within tolerance [1/4]",
      rule,
      "Control/b.svg is within tolerance of Test/b.svg (Compare/b.svg.png [1])",
      "",
      "Files that differ [1/4]",
      rule,
      "Control/c.svg differs from Test/c.svg (Compare/c.svg.png [8])",
      "",
      "Comparisons that are broken [1/4]",
      rule,
      "Control/d.svg could not be compared with Test/d.svg: Test/d.svg: the file is empty",
      "",
      "Mismatched files [2]",
      rule,
      "Control/e.svg had no matching test output",
      "Test/f.svg had no matching control output"
    )
  )
  expect_length(capture.output(print(x, detail = FALSE)), 5)
})

test_that("a result survives saveRDS(), and can still be explained", {
  inScratch()
  x <- versus(function() plot(1), function() plot(1, col = "red"))
  saveRDS(x, "x.rds")
  expect_identical(readRDS("x.rds"), x)
  expect_equal(gdiffExplain(readRDS("x.rds"))$cause, "colour")
})

test_that("a comparison of nothing says so, and is no pass", {
  inScratch()
  for (dir in c("Control", "Test")) {
    dir.create(dir)
  }
  x <- gdiffCompare()
  expect_output(print(x), "No files")
  expect_equal(nrow(rowsOf(x)), 0)
  expect_error(gdiffAssert(x), class = "gdiff_error_assertion")
  expect_error(gdiffAssert(x, same = FALSE), class = "gdiff_error_assertion")
})

test_that("gdiffAssert() needs every row to be as asked", {
  inScratch()
  x <- mixedResult()
  expect_error(gdiffAssert(x), "4 of 6 pictures did not match")
  expect_error(gdiffAssert(x), "differs from [^\n]*\n  (geometry|colour|elements): ")
  expect_error(gdiffAssert(x, same = FALSE), "5 of 6 pictures did not differ")
  unlink(c(Sys.glob("*/[def].svg"), "Control/c.svg", "Test/c.svg"))
  expect_s3_class(gdiffAssert(gdiffCompare(maxPixels = 1)), "gdiffComparison")
  unlink(Sys.glob("*/a.svg"))
  expect_s3_class(gdiffAssert(gdiffCompare(), same = FALSE), "gdiffComparison")
})

test_that("plot() shows control, test and difference, from any directory", {
  needsPackage("png")
  inScratch()
  filled <- function(fill) function() grid::grid.rect(gp = grid::gpar(fill = fill))
  x <- versus(filled("blue"), filled("green"), device = pdfDevice())
  inScratch()
  withr::with_png("plot.png", plot(x), width = 600, height = 250)
  expect_equal(png::readPNG("plot.png")[150, c(100, 300, 500), ], diag(3)[3:1, ])
  expect_error(plot(x, "other.png"), "no file named", class = "gdiff_error_argument")
})
