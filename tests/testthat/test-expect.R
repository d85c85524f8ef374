runR <- function(program, arguments, env = character()) {
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  env <- c(env, R_LIBS = libraries, R_TESTS = "", CI = "", NOT_CRAN = "")
  withr::local_envvar(env[!duplicated(names(env))])
  processx::run(
    file.path(R.home("bin"), program),
    arguments,
    error_on_status = FALSE,
    stderr_to_stdout = TRUE
  )
}

writeTest <- function(code, name = "plots") {
  dir.create("tests/testthat", recursive = TRUE, showWarnings = FALSE)
  writeLines(
    c('test_that("figures", {', deparse(code), "})"),
    sprintf("tests/testthat/test-%s.R", name)
  )
}

# Runs `code`, with its .() filled in, as a suite in another process. Returns what went wrong.
problemsOf <- function(code, env = character()) {
  needsTime()
  writeTest(do.call(bquote, list(substitute(code), parent.frame())))
  writeLines(
    con = "run.R",
    deparse(quote({
      library(gdiff)
      results <- testthat::test_dir("tests/testthat", reporter = "silent", stop_on_failure = FALSE)
      isBad <- function(result) inherits(result, c("expectation_failure", "expectation_error"))
      saveRDS(vapply(Filter(isBad, results[[1]]$results), conditionMessage, ""), "problems.rds")
    }))
  )
  unlink("problems.rds")
  runR("Rscript", "run.R", env)
  readRDS("problems.rds")
}

snapshots <- function() list.files("tests/testthat/_snaps", recursive = TRUE)
acceptAll <- function() suppressMessages(snapshot_accept())

test_that("a first page, a gradient and a lattice plot that change all fail", {
  needsPackage("lattice")
  inScratch()
  run <- function(v) {
    problemsOf({
      expect_gdiff("pages", function() {
        for (y in c(.(v), 9)) {
          plot(y)
        }
      })
      fill <- grid::linearGradient(c(c("red", "blue")[.(v)], "white"))
      expect_gdiff("gradient", grid::rectGrob(gp = grid::gpar(fill = fill)))
      expect_gdiff("lattice", function() lattice::xyplot(c(1, 3, .(v)) ~ 1:3, ylab = "y"))
    })
  }
  expect_length(run(1), 0)
  Map(
    expect_match,
    run(2),
    c("pages-001.png: text", "gradient-001.png: colour", "lattice-001.png: geometry")
  )
  expect_length(run(1), 0)
  expect_equal(list.files("tests/testthat"), c("_snaps", "test-plots.R"))
  expect_length(snapshots(), 4)
})

test_that("noise in coordinates passes, and the comparison arguments apply", {
  inScratch()
  run <- function(x, most = 0) {
    problemsOf(expect_gdiff("dot", grid::circleGrob(.(x), r = 0.01), maxPixels = .(most)))
  }
  run(0.5)
  expect_length(run(0.50003), 0)
  expect_match(run(0.501), "moved")
  expect_length(run(0.501, 200), 0)
})

test_that("a page added or lost fails until it is accepted", {
  inScratch()
  run <- function(pages) {
    problemsOf(expect_gdiff("My pages", function() {
      for (y in 1:.(pages)) {
        plot(y)
      }
    }))
  }
  run(1)
  for (again in 1:2) {
    expect_match(run(2), "my-pages-002.png: this page is new")
  }
  acceptAll()
  expect_length(run(2), 0)
  expect_match(run(1), "my-pages-002.png: this page is no longer drawn")
  acceptAll()
  expect_length(run(1), 0)
  expect_equal(snapshots(), "plots/my-pages-001.png")
})

test_that("a skip or an error costs no baseline", {
  inScratch()
  run <- function(first, cran = TRUE, env = character()) {
    problemsOf(env = env, {
      expect_gdiff("first", function() .(first), cran = .(cran))
      expect_gdiff("second", function() plot(2), variant = "other")
    })
  }
  run(quote(plot(1)))
  before <- contentsOf("tests/testthat/_snaps")
  expect_equal(snapshots(), c("other/plots/second-001.png", "plots/first-001.png"))
  expect_match(run(quote(stop("no data"))), "no data")
  expect_match(run(1), "'first' drew nothing")
  expect_length(run(quote(skip("later"))), 0)
  expect_length(run(quote(plot(9)), cran = FALSE), 0)
  expect_equal(contentsOf("tests/testthat/_snaps"), before)
  expect_length(run(quote(plot(9)), cran = FALSE, env = c(NOT_CRAN = "true")), 1)
})

test_that("a skip or an error before the figure costs no baseline, and a deleted test does", {
  inScratch()
  run <- function(before, last = quote(expect_gdiff("last", function() plot(4)))) {
    writeTest(
      name = "early",
      bquote({
        check <- function(title, y) expect_gdiff(title = "A: helper", function() plot(y))
        .(before)
        check("A: helper", 1)
      })
    )
    writeTest(
      name = "loop",
      bquote({
        .(before)
        expect_gdiff(paste("plot", 2), function() plot(2), variant = "other")
      })
    )
    problemsOf({
      expect_gdiff("first", function() plot(3))
      .(last)
    })
    snapshots()
  }
  recorded <- run(NULL)
  expect_length(recorded, 4)
  expect_equal(run(quote(skip("later"))), recorded)
  expect_equal(run(quote(stop("no data"))), recorded)
  expect_equal(run(NULL, last = NULL), setdiff(recorded, "plots/last-001.png"))
})

test_that("a font size that changes by less than a point fails", {
  inScratch()
  run <- function(cex, session = quote(currentSession())) {
    problemsOf({
      label <- grid::textGrob("\u03b1 (1 Tf)", rot = 30, gp = grid::gpar(cex = .(cex)))
      expect_gdiff("grid", label, session = .(session))
      expect_gdiff("base", session = .(session), function() {
        plot.new()
        text(0.5, 0.5, quote(alpha), cex = .(cex))
      })
    })
  }
  run(0.63)
  expect_length(run(0.63), 0)
  expect_equal(grepl("style: font size 7.56 -> 8.4 in 1 label", run(0.7)), c(TRUE, TRUE))
  expect_length(run(0.63, quote(localSession())), 0)
  expect_length(run(0.7, quote(localSession())), 2)
  # A session with a gdiff of its own gives only whole sizes, which still match.
  dir.create("library/gdiff", recursive = TRUE)
  expect_length(run(0.63, call("localSession", libPaths = normalizePath("library"))), 0)
})

test_that("under CI a missing baseline fails, every time", {
  inScratch()
  for (again in 1:2) {
    expect_match(problemsOf(expect_gdiff("new", function() plot(1)), c(CI = "true")), "no baseline")
  }
})

test_that("two figures with one title are an error", {
  inScratch()
  expect_match(
    problemsOf(
      for (y in 1:2) {
        expect_gdiff("twice", function() plot(y))
      }
    ),
    "title of its own"
  )
  expect_length(unique(vapply(c("x < 1", "x > 1", "\u65e5", "\u672c"), snapshotStem, "")), 4)
})

test_that("a package goes through the whole life under plain R CMD check, in parallel", {
  needsTime()
  inScratch()
  write <- function(unit) {
    writePackage(
      ".",
      functions = list(pic = sprintf("function() graphics::plot(1, ylab = '%s')", unit))
    )
    cat(
      file = "DESCRIPTION",
      append = TRUE,
      sep = "\n",
      "Imports: graphics",
      "Suggests: testthat, gdiff, tinytest",
      "Config/testthat/edition: 3",
      "Config/testthat/parallel: true"
    )
  }
  needsPackage("tinytest", "pkgload")
  dir.create("gdiffdemo")
  setwd("gdiffdemo")
  write("kg")
  for (name in c("one", "two")) {
    writeTest(quote(gdiff::expect_gdiff("weights", pic)), name)
  }
  writeLines('testthat::test_check("gdiffdemo")', "tests/testthat.R")
  test <- function() runR("Rscript", c("-e", "testthat::test_local()"))$status
  check <- function() {
    withr::local_dir("..")
    dir.create("repository/src/contrib", recursive = TRUE, showWarnings = FALSE)
    file.create("repository/src/contrib/PACKAGES")
    writeLines(sprintf('options(repos = c(CRAN = "file://%s/repository"))', getwd()), "profile")
    runR("R", c("CMD", "build", "gdiffdemo"))
    arguments <- c("CMD", "check", "--no-manual", "--no-examples", "gdiffdemo_1.0.tar.gz")
    runR(
      "R",
      arguments,
      c(R_PROFILE_USER = normalizePath("profile"), `_R_CHECK_TESTS_NLINES_` = "0")
    )
  }

  expect_equal(c(test(), test()), c(0, 0))
  expect_equal(snapshots(), c("one/weights-001.png", "two/weights-001.png"))
  write("lb")
  failing <- check()
  expect_equal(failing$status, 1)
  expect_match(failing$stdout, 'text: "kg" -> "lb"', fixed = TRUE)
  expect_equal(test(), 1)
  acceptAll()

  # The same check covers a stored control directory, used without testthat.
  gdiffOutput(function() plot(1, ylab = "lb"), "tests/control", "pic", device = portableDevice())
  assertion <- quote(gdiff::gdiffAssert(gdiff::gdiff(
    list(control = NULL, test = gdiffdemo::pic),
    "pic",
    controlDir = "control",
    testDir = tempfile(),
    compareDir = tempfile(),
    device = gdiff::portableDevice()
  )))
  writeLines(deparse(assertion), "tests/plain.R")
  writeLines(deparse(call("expect_silent", assertion)), "tests/test_tiny.txt")
  writeLines(
    'stopifnot(tinytest::all_pass(tinytest::run_test_file("test_tiny.txt")))',
    "tests/tiny.R"
  )
  passing <- check()
  expect_equal(passing$status, 0)
  expect_match(passing$stdout, "hidden files and directories ... OK", fixed = TRUE)
  expect_match(passing$stdout, "portable file names ... OK", fixed = TRUE)
})
