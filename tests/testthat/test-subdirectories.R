accept <- function(...) suppressMessages(gdiffAccept(...))
statuses <- function(x) stats::setNames(statusOf(x), rowsOf(x)$name)

test_that("pictures in sub-directories are compared, reported and accepted by their paths", {
  inScratch()
  Map(greyFile, c("Control/a.png", "Control/x/a.png", "Control/old/b.png"), 0)
  Map(greyFile, c("Test/a.png", "Test/x/a.png", "Test/x/y/c.png"), c(0, 1, 1))
  x <- gdiffCompare()
  expect_equal(
    statuses(x),
    c(
      a.png = "identical",
      `old/b.png` = "control only",
      `x/a.png` = "different",
      `x/y/c.png` = "test only"
    )
  )
  expect_equal(diffFiles(x), "Compare/x/a.png.png")
  expect_true(file.exists(diffFiles(x)))
  expect_equal(gdiffExplain(x)$name, "x/a.png")
  for (file in paste0("report.", c("html", "xml", "json", "md"))) {
    expect_match(readLines(gdiffReport(x, file)), "x/y/c.png", fixed = TRUE, all = FALSE)
  }
  accept(x, rowsOf(x))
  expect_equal(statusOf(gdiffCompare()), rep("identical", 3))
  expect_length(list.files("Compare"), 0)
})

test_that("hidden directories, the other directories and earlier images are left out", {
  inScratch()
  Map(greyFile, c("a.png", ".git/b.png", "x/._a.png", "Test/a.png"), c(0, 0, 0, 1))
  expect_equal(statuses(gdiffCompare(".", "Test", "First")), c(a.png = "different"))
  expect_equal(statuses(gdiffCompare(".", "Test", "Second")), c(a.png = "different"))
})

test_that("links to directories are followed, unless they lead back", {
  skip_on_os("windows")
  inScratch()
  Map(greyFile, c("Control/v1/a.png", "Test/v1/a.png", "v2/a.png"), c(0, 0, 1))
  file.symlink(c("v1", "../v2"), c("Control/latest", "Test/latest"))
  file.symlink(c(".", "../..", "../Test", "self"), paste0("Control/", c("a", "v1/up", "b", "self")))
  expect_equal(statuses(gdiffCompare()), c(`latest/a.png` = "different", `v1/a.png` = "identical"))
})

test_that("links that make too many paths are refused", {
  skip_on_os("windows")
  inScratch()
  dir.create("Test")
  Map(dir.create, paste0("Control/", 1:30), recursive = TRUE)
  for (name in c("a", "b")) {
    file.symlink(paste0("../", 2:30), paste0("Control/", 1:29, "/", name))
  }
  expect_error(gdiffCompare(), "10000 links to directories")
})

test_that("a sub-directory's own manifest counts, and is the one that accepting changes", {
  inScratch()
  gdiffOutput(function() plot(1), "Control/x", "f")
  gdiffOutput(function() plot(2), "Test/x", "f")
  expect_message(gdiffAccept(gdiffCompare(), "x/f-001.png"), "^Accepted 1 file[.]\n$")
  gdiffOutput(function() plot(3), "Control/x", "g")
  expect_equal(list.files("Control", recursive = TRUE), "x/g-001.png")

  failure <- list(job = "f", message = "no data")
  output <- list(dir = "Test/x", clean = TRUE, session = raw(), failures = list(failure))
  publishOutputs(list(output), list(ncpu = 1))
  expect_equal(statuses(gdiffCompare()), c(`x/f` = "failed", `x/g-001.png` = "control only"))
})

test_that("pages are published in sub-directories, which go when they are empty", {
  inScratch()
  publish <- function(...) {
    pages <- records(name = c(...), path = greyFile("page.png", 0))
    output <- list(dir = "out", clean = TRUE, session = raw(), pages = pages, failures = list())
    publishOutputs(list(output), list(ncpu = 1))
    list.files("out", recursive = TRUE, include.dirs = TRUE)
  }
  expect_equal(publish("a/x/f.png", "b/f.png"), c("a", "a/x", "a/x/f.png", "b", "b/f.png"))
  writeLines("mine", "out/b/notes")
  expect_equal(publish("c/f.png"), c("b", "b/notes", "c", "c/f.png"))
  expect_error(publish("b/notes/f.png"), "b/notes is in the way")
  for (name in c("../f.png", "a//f.png", "/f.png", ".git/f.png")) {
    expect_error(publish(name), "cannot name a page")
  }
})

test_that("no difference image is written among the inputs", {
  inScratch()
  Map(greyFile, c("out/old/old/a.png", "new/old/a.png"), 0:1)
  expect_error(gdiffCompare("out/old", "new", "out"), class = "gdiff_error_same_directory")
})
