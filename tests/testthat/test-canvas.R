# Opens devices as a user would, with a free number among them. Returns a function that tells
# whether they are still open, current and untouched.
usersDevices <- function(env = parent.frame()) {
  earlier <- dev.list()
  withr::defer(lapply(setdiff(dev.list(), earlier), dev.off), env)
  numbers <- replicate(4, {
    pdf(NULL)
    dev.control("enable")
    plot(0)
    dev.cur()
  })
  dev.off(numbers[3])
  dev.set(numbers[2])
  state <- function() {
    current <- dev.cur()
    on.exit(dev.set(current))
    operations <- lapply(numbers[-3], function(number) {
      c(dev.set(number), length(recordPlot()[[1]]))
    })
    list(current, dev.list(), operations)
  }
  before <- state()
  function() identical(state(), before)
}

test_that("a figure draws the same, whether or not the user has devices open", {
  inScratch()
  imported <- function(name) get(name, asNamespace("graphics"))
  copied <- grDevices::dev.off
  meddlers <- list(
    function() c(pdf(NULL), grDevices::dev.off()),
    function() c(pdf(NULL), copied(), pdf(NULL), copied()),
    function() c(copied(), plot(2)),
    function() c(grDevices::graphics.off(), par(mar = rep(2, 4)), plot(2)),
    function() c(lapply(dev.list(), imported("dev.off")), plot(2)),
    function() c(lapply(2:9, grDevices::dev.off), plot(2)),
    function() {
      while (dev.cur() > 1) {
        dev.off()
      }
      plot(2)
    },
    function() {
      while (!is.null(dev.list())) {
        dev.off()
      }
      plot(2)
    },
    function() dev.set(dev.prev()),
    function() grDevices::dev.set(),
    function() imported("dev.set")(2),
    function() withr::with_pdf(NULL, plot(3)),
    function() title(length(dev.list()))
  )
  figures <- lapply(meddlers, function(meddle) function() c(plot(1), meddle(), abline(h = 1:2)))
  graphics.off()
  for (i in seq_along(figures)) {
    gdiffOutput(figures[[i]], paste0("alone", i), "f")
  }
  areUntouched <- usersDevices()
  for (i in seq_along(figures)) {
    status <- statusOf(versus(NULL, figures[[i]], controlDir = paste0("alone", i)))
    expect_equal(unique(status), "identical", label = paste("figure", i))
    expect_true(areUntouched(), label = paste("figure", i))
  }
})

test_that("a figure may itself call gdiff", {
  inScratch()
  areUntouched <- usersDevices()
  outer <- function(colour) {
    function() {
      plot(1)
      gdiffOutput(function() c(graphics.off(), plot(2)), "inner", "g")
      abline(h = 1, col = colour)
    }
  }
  expect_equal(statusOf(versus(outer("red"), outer("blue"))), "different")
  expect_true(areUntouched())
})

test_that("R's own functions are back after a figure, however it ends", {
  inScratch()
  usersDevices()
  functions <- function() {
    places <- list(asNamespace("grDevices"), globalenv(), asNamespace("graphics"))
    names <- c(grep("^dev[.]|^replayPlot", ls("package:grDevices"), value = TRUE), "loadNamespace")
    list(
      lapply(places, function(env) mget(c(names, ".signalSimpleWarning"), env, inherits = TRUE)),
      vapply(names[-length(names)], bindingIsLocked, NA, places[[1]]),
      lapply(c("before.plot.new", "before.grid.newpage"), getHook),
      getOption("device")
    )
  }
  before <- functions()
  draw <- function(end) gdiff(function() c(plot(1), end()), "f", device = pdfDevice())
  draw(function() NULL)
  expect_error(draw(function() stop("halfway")), "halfway")
  withRestarts(draw(function() invokeRestart("leave")), leave = function() NULL)
  expect_identical(functions(), before)
})

test_that("pages are counted however they begin", {
  inScratch()
  oneFile <- gdiffDevice("png", open = function(name) png(paste0(name, ".png")))
  recorded <- withr::with_pdf(NULL, {
    dev.control("enable")
    plot(1)
    recordPlot()
  })
  starts <- list(
    plot = function() plot(2),
    grid = function() c(grid::grid.newpage(), grid::grid.circle()),
    replay = function() grDevices::replayPlot(recorded),
    print = function() print(recorded),
    copy = function() {
      target <- dev.cur()
      pdf(NULL)
      dev.control("enable")
      plot(3)
      dev.copy(which = target)
    }
  )
  for (first in c(starts, function() grid::grid.circle())) {
    expect_length(gdiffOutput(first, "out", "f", device = oneFile), 1)
    for (second in starts[c("plot", "grid", "replay")]) {
      figure <- function() c(first(), second())
      expect_error(gdiff(figure, device = oneFile), "2 pages", class = "gdiff_error_device")
    }
  }
  measures <- function() c(grid::convertWidth(grid::stringWidth("a"), "in"), starts$grid())
  expect_length(gdiffOutput(measures, "out", device = oneFile), 1)
})
