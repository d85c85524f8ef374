f <- function() plot(1)

test_that("pages are named and listed as in the paper", {
  inScratch()
  two <- function() {
    for (i in 1:2) {
      plot(i)
    }
  }
  expect_equal(gdiffOutput(f, "Control"), "Control/f-001.png")
  expect_equal(
    gdiffOutput(two, "Control", name = "fun"),
    c("Control/fun-001.png", "Control/fun-002.png")
  )
  expect_equal(
    gdiffOutput(f, "Control", device = list(pngDevice(), pdfDevice())),
    c("Control/f-001.pdf", "Control/f-001.png")
  )
  expect_null(gdiff(f, compare = FALSE))
  expect_false(dir.exists("Compare"))
})

test_that("1,002 pages come in page order", {
  inScratch()
  many <- function() {
    for (i in 1:1002) {
      grid::grid.newpage()
    }
    grid::grid.circle()
  }
  expected <- sprintf("many-%03d.png", 1:1002)
  tiny <- pngDevice(width = 4, height = 4)
  expect_equal(basename(gdiffOutput(many, "out", device = tiny)), expected)
  expect_equal(rowsOf(gdiff(many, device = tiny))$name, expected)
})

test_that("plot objects are drawn, whether passed or returned", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  makers <- list(
    function(y) {
      ggplot2::ggplot(data.frame(x = 1, y = y), ggplot2::aes(x, y)) + ggplot2::geom_point()
    },
    function(y) lattice::xyplot(y ~ 1),
    function(y) grid::textGrob(y),
    function(y) {
      withr::local_pdf(NULL)
      dev.control("enable")
      plot(y)
      recordPlot()
    }
  )
  for (make in makers) {
    expect_equal(statusOf(versus(make(1), function() make(1))), "identical")
    expect_equal(statusOf(versus(function() make(1), function() make(2))), "different")
  }
})

test_that("a figure that draws nothing is an error on every device", {
  inScratch()
  for (device in everyDevice()) {
    expect_error(
      gdiff(function() 1, device = device),
      "drew nothing",
      class = "gdiff_error_nothing_drawn"
    )
  }
  expect_length(list.files(), 0)
})

test_that("pages after dev.new() or dev.off() are captured", {
  inScratch()
  reopens <- function() {
    plot(1)
    dev.new()
    plot(2)
    dev.off()
    dev.off()
    plot(3)
  }
  expect_equal(
    statusOf(versus(function() c(plot(1), plot(2), plot(3)), reopens)),
    rep("identical", 3)
  )
  expect_setequal(list.files(), c("Compare", "Control", "Test"))
})

test_that("the user's devices are neither closed nor drawn on", {
  inScratch()
  withr::local_png("first.png")
  withr::local_png("second.png")
  withr::local_png("third.png")
  dev.set(dev.prev())
  devices <- list(dev.list(), dev.cur(), search())
  closes <- function() {
    plot(1)
    dev.off()
    dev.off()
    par(mar = rep(1, 4))
    plot(2)
    graphics.off()
    plot(3)
    grDevices::dev.off()
    plot(4)
  }
  expect_length(gdiffOutput(closes, "out"), 4)
  expect_error(gdiff(function() stop(plot(1), "halfway")), "halfway")
  expect_equal(list(dev.list(), dev.cur(), search()), devices)
  expect_equal(list.files(), "out")
})

test_that("the user's state is as it was, after success and after failure", {
  home <- inScratch()
  withr::local_seed(42, .rng_kind = "L'Ecuyer-CMRG")
  withr::local_envvar(GDIFF_KEPT = "kept")
  state <- function() {
    list(getwd(), options(), Sys.getenv(), palette(), RNGkind(), .Random.seed, sink.number())
  }
  meddles <- function(fails) {
    function() {
      plot(rnorm(50), col = 2, main = format(pi), sub = getOption("gdiff.added", "none"))
      palette("Set 1")
      options(digits = 3, gdiff.added = "added")
      Sys.setenv(GDIFF_KEPT = "lost", GDIFF_ADDED = "added")
      RNGkind("Wichmann-Hill")
      setwd(tempdir())
      sink(nullfile())
      if (fails) stop("halfway")
    }
  }
  gdiff(f)
  before <- state()
  expect_equal(statusOf(gdiff(meddles(FALSE))), "identical")
  expect_error(gdiff(meddles(TRUE)), "halfway")
  expect_equal(state(), before)
  expect_true(file.exists(file.path(home, "Test", "figure-001.png")))
})

test_that("a theme that the control sets does not reach the test", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  bars <- ggplot2::ggplot(mtcars, ggplot2::aes(cyl)) + ggplot2::geom_bar()
  themed <- function() {
    ggplot2::theme_set(ggplot2::theme_bw())
    bars
  }
  expect_equal(statusOf(versus(themed, bars)), "different")
  filled <- function() {
    ggplot2::update_geom_defaults("bar", list(fill = "red"))
    bars
  }
  expect_equal(statusOf(versus(filled, bars)), "different")
  hooked <- function() c(setHook("plot.new", function() mtext("Draft")), f())
  expect_equal(statusOf(versus(hooked, f)), "different")
  dots <- lattice::xyplot(1 ~ 1)
  red <- function() {
    lattice::trellis.par.set(plot.symbol = list(col = "red"))
    dots
  }
  expect_equal(statusOf(versus(red, dots)), "different")
})

test_that("every job starts from the seed", {
  inScratch()
  random <- function() plot(rnorm(5))
  gdiffOutput(function() plot(withr::with_seed(7, rnorm(5)), ylab = "rnorm(5)"), "Control", "f")
  expect_equal(statusOf(versus(NULL, random, seed = 7)), "identical")
  expect_equal(statusOf(versus(NULL, random)), "different")
})

test_that("an error keeps the original condition", {
  inScratch()
  error <- expect_error(
    gdiff(function() stop(errorCondition("no data", class = "mine"))),
    "no data"
  )
  expect_s3_class(error$parent, "mine")
})

test_that("bad arguments are errors that name them", {
  inScratch()
  bad <- list(
    tolerance = 1,
    metric = "exact",
    maxPixels = -1,
    maxPercent = 101,
    ignore = list(1:3),
    style = "bold",
    dpi = NA,
    ncpu = 1.5,
    seed = "a",
    timeout = 0,
    clean = NA,
    compare = 1,
    device = "png",
    session = list(control = currentSession()),
    controlDir = ""
  )
  for (name in names(bad)) {
    expect_error(do.call(gdiff, c(list(f, "f"), bad[name])), name, class = "gdiff_error_argument")
  }
  expect_error(gdiff(f, "f", "Control"), "needs a name")
  expect_error(gdiff(1:3), "plot object", class = "gdiff_error_argument")
  expect_error(gdiffOutput(f, "out", metric = exactMetric()), "Unknown argument")
  expect_error(gdiffOutput(f), "dir", class = "gdiff_error_argument")
  expect_length(list.files(), 0)
})

test_that("options set the directories and the device", {
  inScratch()
  withr::local_options(
    gdiff.controlDir = "a",
    gdiff.testDir = "b",
    gdiff.compareDir = "c",
    gdiff.device = pdfDevice()
  )
  expect_equal(
    unlist(versus(f, function() plot(2))[1:3], use.names = FALSE),
    c("a/f-001.pdf", "b/f-001.pdf", "c/f-001.pdf.png")
  )
})
