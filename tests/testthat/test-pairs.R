pairSettings <- function(...) readSettings(list(...), argumentNames$compare)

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

test_that("two files are compared, explained, reported and accepted, whatever their names", {
  inScratch()
  drawnOn(pdf, function() plot(1, main = "Before"))("draft 1.pdf")
  drawnOn(pdf, function() plot(1, main = "After"))("final.pdf")
  before <- readBytes("draft 1.pdf")
  x <- gdiffCompare("draft 1.pdf", "final.pdf")
  expect_equal(
    unlist(rowsOf(x)[c("name", "status", "control", "diff")], use.names = FALSE),
    c("final.pdf", "different", "draft 1.pdf", "Compare/final.pdf.png")
  )
  expect_match(gdiffExplain(x)$detail, '"Before" -> "After"', fixed = TRUE)
  expect_match(readLines(gdiffReport(x, "r.html")), 'id="image-0-2"', all = FALSE)
  expect_message(gdiffAccept(x, "final.pdf"), "a copy is kept as '.*gdiffReplaced/.*draft 1.pdf'")
  expect_equal(statusOf(gdiffCompare("draft 1.pdf", "final.pdf")), "identical")
  expect_equal(readBytes(list.files(".gdiffReplaced", recursive = TRUE, full.names = TRUE)), before)
  expect_false(file.exists(".gdiffManifest"))
})

test_that("a file goes with a file", {
  inScratch()
  greyFile("dir/a.png", 0)
  expect_error(gdiffCompare("dir/a.png", "dir"), "test file 'dir' is a directory")
  expect_error(gdiffCompare("b.png", "dir/a.png"), "control file 'b.png' does not exist")
  expect_equal(statusOf(gdiffCompare("/dev/null", "dir/a.png")), "test only")
  svgOf()("b.svg")
  x <- gdiffCompare("dir/a.png", "b.svg")
  expect_error(gdiffAccept(x, "b.svg"), "suffix", class = "gdiff_error_not_acceptable")
  expect_error(gdiffCompare(diffFiles(x), "b.svg"), class = "gdiff_error_same_directory")
  expect_true(file.exists(diffFiles(x)))
})

test_that("an accepted proposal moves over its control, and leaves nothing else", {
  inScratch()
  pair <- filePair("a", greyFile("snaps/a.png", 0), greyFile("snaps/a.new.png", 1))
  x <- comparePairs(list(pair), pairSettings(), proposals = TRUE)
  expect_message(gdiffAccept(x, "a"), "^Accepted 1 file[.]\n$")
  expect_equal(list.files("snaps", all.files = TRUE, no.. = TRUE), "a.png")
  expect_equal(png::readPNG("snaps/a.png")[1], 1)
})

test_that("a saved result whose rows hold no paths still finds its files", {
  inScratch()
  x <- saved <- versus(function() plot(1), function() plot(2))
  saved$rows[c("controlPath", "testPath", "diffPath")] <- NULL
  for (role in c("control", "test", "diff")) {
    expect_equal(rowPaths(saved, role), rowPaths(x, role))
  }
})
