# A package with a testthat suite. Its function pic() draws bars in `ink`.
writeSuite <- function(dir, ink, ...) {
  writePackage(dir, functions = list(pic = sprintf("function() barplot(1:3, col = '%s')", ink)))
  files <- list(...)
  dir.create(file.path(dir, "tests", "testthat"), recursive = TRUE)
  Map(writeLines, files, file.path(dir, "tests", "testthat", paste0(names(files), ".R")))
  writeLines(
    c("library(splines)", "testthat::test_check('gdiffdemo')"),
    file.path(dir, "tests", "testthat.R")
  )
  dir
}

compareSources <- function(control, test, ...) {
  comparePackages(
    list(control = control, test = test),
    "tests",
    readSettings(list(...), argumentNames$all)
  )
}

test_that("a suite's figures are drawn, whatever its snapshots and skips say", {
  needsTime()
  needsPackage("lattice")
  inScratch()
  withr::local_envvar(NOT_CRAN = "false", CI = "true")
  write <- function(dir, ink) {
    writeSuite(
      dir,
      ink,
      helper = "expect_plot <- function(title, fig) vdiffr::expect_doppelganger(title, fig)",
      `test-a` = c(
        "test_that('bars', {",
        "  skip_on_cran(); skip_on_ci(); skip_if_not_installed('vdiffr')",
        "  expect_plot('bars', pic())",
        "  gdiff::expect_gdiff('dots', lattice::xyplot(1 ~ 1), cran = FALSE)",
        "  expect_plot('some noise', function() matplot(bs(runif(9), 4)))",
        "})"
      )
    )
  }
  dir.create(file.path(write("new", "red"), "tests/testthat/_snaps/a"), recursive = TRUE)
  writeLines("junk", "new/tests/testthat/_snaps/a/bars.svg")
  before <- contentsOf("new")
  x <- compareSources(write("old", "grey"), "new")
  expect_equal(rowsOf(x)$name, sprintf("test-a-%s-001.png", c("bars", "dots", "some-noise")))
  expect_equal(statusOf(x), c("different", "identical", "identical"))
  expect_equal(gdiffExplain(x)$cause, "colour")
  expect_equal(contentsOf("new"), before)
})

test_that("only a test that fails before its figure is a failed row", {
  needsTime()
  inScratch()
  writeSuite(
    "pkg",
    "grey",
    helper = "draws <- function(title) gdiff::expect_gdiff(title, pic)",
    `test-a` = c(
      "test_that('errs', { stop('no data'); draws('never') })",
      "test_that('fails', { expect_true(FALSE); draws('after') })",
      "test_that('figure', gdiff::expect_gdiff('bad', function() stop('no ink')))",
      "test_that('later', { draws('before'); expect_true(FALSE) })",
      "test_that('plain', stop('unrelated'))"
    ),
    `test-b` = c("stop('no fixture')", "test_that('lost', draws('lost'))"),
    `test-c` = "stop('unrelated')"
  )
  expect_warning(files <- gdiffPackageOutput("pkg", "out", what = "tests"), "4 jobs failed")
  expect_equal(basename(files), c("test-a-after-001.png", "test-a-before-001.png"))
  failures <- engine("manifest", "out")$failures
  expect_setequal(
    field(failures, "job"),
    c("test-a/errs", "test-a/fails (before its figure)", "test-a/figure", "test-b")
  )
  expect_match(toString(field(failures, "message")), "no data.*no ink.*no fixture")
})
