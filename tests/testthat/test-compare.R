white <- function(height, width) fromPixels(array(1, c(height, width, 3)))
solid <- function(...) fromPixels(array(rep(c(...), each = 16), c(4, 4, ...length())))

test_that("pixels outside the overlap count, and both sizes are given", {
  needsPackage("png")
  rows <- compareWritten("a.png", white(1, 1), white(100, 100), maxPercent = 100)
  expect_equal(rows[c("status", "pixels")], data.frame(status = "different", pixels = 9999))
  expect_match(rows$message, "1x1.*100x100")
  expect_equal(compareWritten("a.png", white(10, 20), white(20, 10))$pixels, 200)
  noise <- withr::with_seed(1, matrix(runif(400), 20))
  expect_equal(
    compareWritten("a.png", fromPixels(noise), fromPixels(noise[1:10, 1:10]))$pixels,
    300
  )
})

test_that("alpha counts, and the colour of a transparent pixel does not", {
  needsPackage("png")
  expect_equal(compareWritten("a.png", solid(1, 0, 0, 0.5), solid(1, 0, 0))$pixels, 16)
  expect_equal(compareWritten("a.png", solid(1, 0, 0), solid(1, 0, 0, 0.5))$pixels, 16)
  expect_equal(compareWritten("a.png", solid(1, 1, 1), solid(1, 1, 1, 0))$pixels, 16)
  expect_equal(compareWritten("a.png", solid(1, 0, 0, 0), solid(0, 1, 0, 0))$status, "identical")
  expect_equal(compareWritten("a.png", solid(0.2), solid(0.2, 0.2, 0.2, 1))$status, "identical")
})

test_that("files are paired by name across directories", {
  inScratch()
  f <- function() plot(1)
  g <- function() plot(2)
  Map(gdiffOutput, list(f, g, g, f), c("c1", "c2", "t1", "t2"), c("f", "g", "g", "f"))
  x <- gdiffCompare(c("c1", "c2"), c("t1", "t2"), "Compare")
  expect_equal(statusOf(x), c("identical", "identical"))
  expect_equal(x$testFiles, c("t2/f-001.png", "t1/g-001.png"))
  expect_equal(vapply(x$controlInfo, `[[`, 0, "count"), c(1, 1))
  expect_error(
    gdiffCompare(c("c1", "t2"), "t1", "Compare"),
    "f-001.png",
    class = "gdiff_error_duplicate_name"
  )
  expect_error(
    gdiffCompare("c1", "typo", "Compare"),
    "'typo' does not exist",
    class = "gdiff_error_directory"
  )
})

test_that("other files, and directories with no pictures, are not compared", {
  inScratch()
  gdiff(function() plot(1))
  for (name in c("README", "Thumbs.db", ".DS_Store", "._figure-001.png")) {
    writeLines("x", file.path("Control", name))
  }
  dir.create("Test/old.png")
  expect_equal(statusOf(gdiffCompare()), "identical")
})

test_that("a file is read by its contents, whatever its name", {
  one <- drawnOn(png, function() plot(1))
  for (name in c("PLOT.PNG", "a.jpeg", "a.jpg", paste0(strrep("x", 251), ".png"))) {
    expect_equal(compareWritten(name, one, drawnOn(png, function() plot(2)))$status, "different")
  }
  expect_equal(compareWritten("a.png", one, drawnOn(bmp, function() plot(1)))$status, "identical")
})

test_that("R's raster devices are all read", {
  for (device in list(jpeg, bmp, tiff, function(file) {
    tiff(file, compression = "lzw", bg = "transparent")
  })) {
    row <- compareWritten(
      "a.tif",
      drawnOn(device, function() plot(1)),
      drawnOn(device, function() plot(2))
    )
    expect_equal(row$status, "different")
    expect_lt(row$percent, 10)
  }
})

test_that("an empty, truncated or junk file breaks its own pair, even against itself", {
  inScratch()
  dir.create("Control")
  devices <- list(
    png = png,
    jpg = jpeg,
    bmp = bmp,
    tif = tiff,
    pdf = pdf,
    svg = svg,
    ps = postscript
  )
  for (suffix in names(devices)) {
    whole <- bytesOf(drawnOn(devices[[suffix]], function() plot(1)))
    files <- list(
      whole = whole,
      empty = raw(),
      cut = head(whole, length(whole) * 0.9),
      junk = charToRaw("100% junk")
    )
    Map(writeBin, files, sprintf("Control/%s.%s", names(files), suffix))
  }
  dir.create("Test")
  file.copy(list.files("Control", full.names = TRUE), "Test")
  x <- gdiffCompare()
  isWhole <- startsWith(rowsOf(x)$name, "whole")
  expect_equal(statusOf(x), ifelse(isWhole, "identical", "broken"))
  expect_true(all(startsWith(x$errors, x$controlFiles)[!isWhole]))
  expect_equal(is.na(x$diffs), !isWhole, ignore_attr = TRUE)
})

test_that("the file at fault is the one named", {
  whole <- bytesOf(drawnOn(png, function() plot(1)))
  flipped <- replace(whole, 1500, !whole[1500])
  expect_match(
    compareWritten("a.png", fromBytes(whole), fromBytes(flipped))$message,
    "^Test/a.png: .*damaged"
  )
})

test_that("a forked R compares too", {
  skip_on_os("windows")
  inScratch()
  versus(function() plot(1), function() plot(2), device = pdfDevice())
  child <- parallel::mcparallel(statusOf(gdiffCompare()))
  expect_equal(parallel::mccollect(child, wait = FALSE, timeout = 30)[[1]], "different")
})

test_that("large images are compared", {
  needsTime()
  dot <- function(at) {
    drawnOn(png, width = 8000, height = 8000, function() {
      grid::grid.rect(at, 0.5, 1 / 4000, 1 / 4000, gp = grid::gpar(col = NA, fill = 1))
    })
  }
  expect_equal(compareWritten("a.png", dot(0.2), dot(0.8))$pixels, 8)
})

test_that("PngSuite's files equal their plain RGBA forms", {
  inScratch()
  expect_equal(
    statusOf(gdiffCompare(outside("pngsuite/files"), outside("pngsuite/rgba"))),
    rep("identical", 121)
  )
})
