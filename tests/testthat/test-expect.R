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
    c("pages-001.svg: layout", "gradient-001.svg: colour", "lattice-001.svg: geometry")
  )
  expect_length(run(1), 0)
  expect_equal(list.files("tests/testthat"), c("_snaps", "setup-gdiff.R", "test-plots.R"))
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
    expect_match(run(2), "my-pages-002.svg: this page is new")
  }
  acceptAll()
  expect_length(run(2), 0)
  expect_match(run(1), "my-pages-002.svg: this page is no longer drawn")
  acceptAll()
  expect_length(run(1), 0)
  expect_equal(snapshots(), "plots/my-pages-001.svg")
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
  expect_equal(snapshots(), c("other/plots/second-001.svg", "plots/first-001.svg"))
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
  expect_equal(run(NULL, last = NULL), setdiff(recorded, "plots/last-001.svg"))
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
  expect_equal(grepl("font size 7.56 -> 8.4", run(0.7)), c(TRUE, TRUE))
  expect_length(run(0.63, quote(localSession())), 0)
  expect_length(run(0.7, quote(localSession())), 2)
})

test_that("under CI a missing baseline fails, every time", {
  inScratch()
  for (again in 1:2) {
    expect_match(problemsOf(expect_gdiff("new", function() plot(1)), c(CI = "true")), "no baseline")
  }
  expect_equal(snapshots(), "plots/new-001.new.svg")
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
})

test_that("a package goes through the whole life under plain R CMD check", {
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
      if (packageVersion("testthat") >= "3.1.9") "Config/testthat/parallel: true"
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
  expect_equal(snapshots(), c("one/weights-001.svg", "two/weights-001.svg"))
  write("lb")
  failing <- check()
  expect_equal(failing$status, 1)
  expect_match(failing$stdout, '"kg" -> "lb"', fixed = TRUE)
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

test_that("fig is anything that vdiffr takes", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  run <- function(v) {
    problemsOf({
      library(grid)
      chart <- ggplot2::ggplot(cars[-.(v), ], ggplot2::aes(speed, dist)) + ggplot2::geom_point()
      expect_gdiff("call", hist(precip, col = .(v)), )
      expect_gdiff("block", {
        grid.circle(gp = gpar(fill = .(v)))
        grid.text("a")
      })
      expect_gdiff("printed", print(chart))
      expect_gdiff("invisible", same <- chart)
      expect_gdiff("measured", {
        ggplot2::ggplotGrob(chart)
        chart
      })
      expect_gdiff("lattice", lattice::xyplot(c(1, 3, .(v)) ~ 1:3))
      expect_gdiff("random", plot(rnorm(9), pch = .(v)))
      expect_gdiff("elsewhere", plot(1, pch = .(v)), session = localSession())
      (function(...) expect_gdiff(...))("passed on", plot(1, pch = .(v)))
      expect_identical(same, chart)
    })
  }
  expect_length(run(1), 0)
  expect_length(snapshots(), 9)
  expect_length(run(1), 0)
  expect_length(grep("does not match its snapshot", run(5)), 9)
  expect_false(file.exists("tests/testthat/Rplots.pdf"))
})

test_that("a name has a hash only if it must, and its path fits in a tarball", {
  inScratch()
  writeLines("Package: charts", "DESCRIPTION")
  run <- function() {
    problemsOf(
      for (title in c("3 x 2, Set limits!", "\u65e5", "\u672c", paste(strrep("long ", 30), 1:2))) {
        expect_gdiff(title, plot(1), variant = "a-variant")
      }
    )
    snapshots()
  }
  paths <- run()
  expect_length(paths, 5)
  expect_equal(sum(grepl("[0-9a-f]{8}-001", paths)), 4)
  expect_true("a-variant/plots/3-x-2-set-limits-001.svg" %in% paths)
  expect_lte(max(nchar(file.path("charts/tests/testthat/_snaps", paths))), 100)
  writeLines("Package: chartsUnderALongerName", "DESCRIPTION")
  expect_equal(run(), paths)
  expect_match(problemsOf(expect_gdiff("a", plot(1), variant = "Linux/4.5")), "no slash")
})

test_that("a run that reaches no figure, or lacks gdiff, costs no baseline", {
  inScratch()
  run <- function(before) {
    problemsOf({
      .(before)
      expect_gdiff(paste("computed", 1), plot(1))
    })
    snapshots()
  }
  recorded <- run(NULL)
  expect_equal(run(quote(skip("later"))), recorded)
  expect_equal(run(quote(return(fail("wrong")))), recorded)
  setup <- "tests/testthat/setup-gdiff.R"
  writeLines(sub('"gdiff"', '"gdiffIsAbsent"', readLines(setup)), setup)
  expect_equal(run(quote(skip("no gdiff"))), recorded)
})

test_that("a parallel run keeps the baselines of a file that skips, or is refused", {
  needsTime()
  needsPackage("pkgload")
  inScratch()
  writePackage(".", functions = list(pic = "function() 1"))
  cat(file = "DESCRIPTION", append = TRUE, "Config/testthat/edition: 3\n")
  run <- function(skips, parallel) {
    for (name in c("one", "two")) {
      writeTest(call("{", call("skip_if", skips), quote(gdiff::expect_gdiff("a", plot(1)))), name)
    }
    runR("Rscript", c("-e", "testthat::test_local()"), c(TESTTHAT_PARALLEL = parallel))
  }
  run(FALSE, "false")
  result <- run(TRUE, "true")
  expect_length(snapshots(), 2)
  expect_equal(grepl("Upgrade testthat", result$stdout), packageVersion("testthat") < "3.1.9")
})

test_that("on CRAN a difference is a skip only if the versions that drew it have changed", {
  needsPackage("lattice")
  inScratch()
  run <- function(y, cran = NA, env = character()) {
    problemsOf(expect_gdiff("a", lattice::xyplot(c(1, 3, .(y)) ~ 1:3), cran = .(cran)), env)
  }
  run(1)
  expect_no_match(run(2), "Changed since")
  path <- "tests/testthat/_snaps/plots/a-001.svg"
  writeLines(sub("lattice [0-9.-]+", "lattice 0.1", readLines(path)), path)
  expect_length(run(1), 0)
  expect_length(readRDS("skips.rds"), 0)
  expect_length(run(2), 0)
  expect_match(readRDS("skips.rds"), "Changed since it was recorded: lattice 0.1 -> ")
  expect_match(run(2, env = c(CI = "true")), "lattice 0.1 -> ")
  expect_match(run(2, env = c(NOT_CRAN = "true")), "gdiffSnapshots")
  expect_length(run(2, cran = TRUE), 1)
})
