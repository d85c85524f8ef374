pairSettings <- function(...) readSettings(list(...), argumentNames$compare)
greyFile <- function(path, level) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  png::writePNG(matrix(level, 4, 4), path)
  path
}

test_that("listed pairs get the rows that directories give", {
  inScratch()
  greyFile("Control/a.png", 0)
  greyFile("Test/a.png", 1)
  greyFile("Control/b.png", 0)
  writeLines("junk", "Test/b.png")
  greyFile("Test/c.png", 0)
  pairs <- list(
    filePair("a.png", "Control/a.png", "Test/a.png"),
    filePair("b.png", "Control/b.png", "Test/b.png"),
    filePair("c.png", NA, "Test/c.png")
  )
  listed <- comparePairs(pairs, pairSettings(), "Compare")
  expect_equal(statusOf(listed), c("different", "broken", "test only"))
  expect_equal(listed[1:9], gdiffCompare()[1:9])
  expect_equal(rowsOf(listed), rowsOf(gdiffCompare()))
})

test_that("a listed pair has a difference image only where it asks for one", {
  inScratch()
  files <- c(greyFile("a.png", 0), greyFile("b.png", 1))
  pairs <- list(
    filePair("plain", files[1], files[2]),
    filePair("shown", files[1], files[2], diff = "out/shown.png"),
    filePair("same", files[1], files[1], diff = "out/same.png")
  )
  x <- comparePairs(pairs, pairSettings())
  expect_equal(basename(rowsOf(x)$diff), c(NA, "shown.png", NA))
  expect_equal(list.files(recursive = TRUE), c("a.png", "b.png", "out/shown.png"))
})

test_that("lost text counts for listed pairs", {
  inScratch()
  sides <- lapply(c("x", "y"), function(text) pairSide(greyFile("a.png", 0), lost = text))
  x <- comparePairs(list(filePair("a", sides[[1]], sides[[2]])), pairSettings())
  expect_equal(statusOf(x), "broken")
})

test_that("the snapshots' metric goes by drawings, or else by pixels", {
  inScratch()
  svgOf('<circle cx="20" cy="20" r="9"/>')("a.svg")
  svgOf('<circle cx="20.04" cy="20" r="9"/>')("b.svg")
  pairs <- list(
    filePair("svg", "a.svg", "b.svg"),
    filePair("png", greyFile("a.png", 0), greyFile("b.png", 1 / 255))
  )
  x <- comparePairs(pairs, pairSettings(metric = snapshotMetric()))
  expect_equal(statusOf(x), c("tolerated", "different"))
})

test_that("the engine refuses unknown fields and values that it cannot take", {
  settings <- judgeSettings(pairSettings())
  ask <- function(...) engine("judge", list(), NULL, utils::modifyList(settings, list(...)))
  expect_length(ask()$rows$name, 0)
  expect_error(ask(maxPixel = 1), "unknown field `maxPixel`")
  expect_error(ask(metric = list(detla = 1)), "unknown field `detla`")
  expect_error(ask(style = "loud"), "unknown variant `loud`")
  expect_error(ask(maxPixels = 1:2), "length 2")
  expect_error(ask(maxPixels = NaN), "cannot pass")
})
