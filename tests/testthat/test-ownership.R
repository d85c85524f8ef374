f <- function() plot(1)
g <- function() plot(2)
manifestOf <- function(dir) jsonlite::read_json(file.path(dir, ".gdiffManifest"))

test_that("a page that has changed since gdiff wrote it is neither replaced nor removed", {
  inScratch()
  gdiffOutput(f, "out")
  writeLines("mine", "out/f-001.png")
  expect_error(
    gdiffOutput(g, "out", "f"),
    "f-001.png has changed since gdiff wrote it.*Move or delete it",
    class = "gdiff_error_foreign_file"
  )
  gdiffOutput(g, "out")
  expect_error(gdiffOutput(f, "out"), class = "gdiff_error_foreign_file")
  expect_equal(readLines("out/f-001.png"), "mine")
  unlink("out/f-001.png")
  expect_equal(gdiffOutput(f, "out"), "out/f-001.png")
})

test_that("so is a difference image", {
  inScratch()
  writeLines("my notes", image <- diffFiles(versus(f, g)))
  expect_error(gdiffCompare(), "has changed", class = "gdiff_error_foreign_file")
  versus(f, f)
  expect_equal(readLines(image), "my notes")
})

test_that("a page that Git gave Windows line endings is still gdiff's", {
  inScratch()
  page <- gdiffOutput(f, "out", device = postscriptDevice())
  writeLines(readLines(page), page, sep = "\r\n")
  gdiffOutput(g, "out")
  expect_equal(list.files("out"), "g-001.png")
})

test_that("a manifest in format 1 is upgraded by its next write, and not by a read", {
  inScratch()
  Map(greyFile, c("Control/a-001.png", "Control/b-001.png", "Test/a-001.png"), c(0, 0, 1))
  writeLines(
    con = "Control/.gdiffManifest",
    '{"format": 1, "contents": "pages", "failures": [],
      "files": [{"name": "a-001.png", "job": "a"}, {"name": "b-001.png", "job": "b"}]}'
  )
  x <- gdiffCompare()
  expect_equal(manifestOf("Control")$format, 1)
  expect_message(gdiffAccept(x, "a-001.png"), "^Accepted 1 file[.]\n$")
  expect_equal(manifestOf("Control")$format, 2)
  expect_equal(field(manifestOf("Control")$files, "digest"), gdiffCompare()$rows$controlDigest)
  gdiffOutput(f, "Control")
  expect_equal(list.files("Control"), "f-001.png")
})

test_that("accepting keeps a copy of each control file that was not gdiff's", {
  inScratch()
  versus(f, g)
  mine <- unlist(Map(greyFile, c("Control/f-001.png", "Control/gone.png"), 0:1))
  before <- unname(tools::md5sum(mine))
  x <- gdiffCompare()
  expect_message(gdiffAccept(x, rowsOf(x)), "2 control files .* '.*Control/.gdiffReplaced'")
  expect_equal(statusOf(gdiffCompare()), "identical")
  gdiff(g)
  expect_setequal(contentsOf("Control/.gdiffReplaced"), before)
})

test_that("a report replaces only a report or an empty file", {
  inScratch()
  x <- versus(f, g)
  for (file in paste0("README.", c("html", "xml", "json", "md"))) {
    writeLines("## gdiff notes", file)
    expect_error(gdiffReport(x, file), "not a report", class = "gdiff_error_foreign_file")
    expect_equal(readLines(file), "## gdiff notes")
    file.create(file)
    gdiffReport(x, file)
    writeLines(readLines(file), file, sep = "\r\n")
    expect_equal(gdiffReport(x, file), file)
  }
})

test_that("publishing some jobs leaves the others' pages and failures", {
  inScratch()
  publish <- function(drawn, failed, jobs = NULL) {
    output <- list(
      dir = "out",
      clean = TRUE,
      session = raw(),
      pages = records(name = paste0(drawn, ".png"), job = drawn, path = greyFile("page.png", 0)),
      failures = records(job = failed, message = "no"),
      jobs = jobs
    )
    publishOutputs(list(output), list(ncpu = 1))
  }
  publish(c("a", "b"), c("c", "d"))
  publish("c", "e", jobs = list("b", "c", "e"))
  expect_equal(list.files("out"), c("a.png", "c.png"))
  expect_setequal(field(manifestOf("out")$failures, "job"), c("d", "e"))
})
