# expect_gdiff() beside vdiffr: the time of a passing test, and the size of the snapshots.

Sys.setenv(CI = "", NOT_CRAN = "true")
expectations <- c(gdiff = "gdiff::expect_gdiff", vdiffr = "vdiffr::expect_doppelganger")

# Records `count` snapshots of `figure`, and returns a function that gives the seconds that checking
# one takes. `setup` is not timed.
suiteOf <- function(expectation, figure, count, setup = NULL) {
  dir.create(dir <- tempfile("suite", getwd()))
  code <- bquote(test_that("figures", {
    local_edition(3)
    set.seed(.(seed))
    .(setup)
    start <- Sys.time()
    for (i in seq_len(.(count))) {
      .(str2lang(expectation))(paste("figure", i), .(figure))
    }
    options(secondsEach = as.numeric(Sys.time() - start, units = "secs") / .(count))
  }))
  writeLines(deparse(code), file.path(dir, "test-figures.R"))
  run <- function() {
    testthat::test_dir(dir, reporter = "silent")
    getOption("secondsEach")
  }
  run()
  structure(run, dir = dir)
}

passing <- function(label, figure, count, goal, setup = NULL) {
  suites <- lapply(expectations, suiteOf, figure, count, setup)
  times <- apply(replicate(7, c(suites$gdiff(), suites$vdiffr())), 1, min)
  raced(paste("A passing `expect_gdiff()`,", label), "vdiffr", times, goal)
}

# Each of ggplot2's examples of a geom that draws, as a snapshot of its last plot.
compareSizes <- function() {
  setup <- quote({
    library(ggplot2)
    plots <- lapply(ls("package:ggplot2", pattern = "^geom_"), function(topic) {
      set_last_plot(NULL)
      code <- utils::example(topic, "ggplot2", character.only = TRUE, give.lines = TRUE)
      env <- new.env()
      results <- lapply(parse(text = c("", code)), function(call) {
        if (!"print" %in% all.names(call)) try(eval(call, env), silent = TRUE)
      })
      Find(function(plot) inherits(plot, "ggplot"), results)
    })
    draws <- function(plot) !is.null(plot) && !inherits(try(ggplotGrob(plot), TRUE), "try-error")
    plots <- withr::with_pdf(
      NULL,
      Filter(draws, plots[!duplicated(lapply(plots, `[[`, "mapping"))])
    )
    # vdiffr would add these itself.
    plots <- lapply(rep_len(plots, 25), `+`, list(theme_test(), ggtitle("A title")))
  })
  kilobytes <- vapply(expectations, FUN.VALUE = 0, function(expectation) {
    dir <- attr(suiteOf(expectation, quote(plots[[i]]), 25, setup), "dir")
    withr::with_dir(dir, utils::tar("snaps.tar.gz", "_snaps", "gzip", 9, tar = "internal"))
    file.size(file.path(dir, "snaps.tar.gz")) / 1000
  })
  cat(sprintf(
    "| Snapshots of 25 of ggplot2's examples, in a tarball | %.0f kB | vdiffr | %.0f kB | %s |\n",
    kilobytes[1],
    kilobytes[2],
    sprintf("%.2f times the size | no larger", kilobytes[1] / kilobytes[2])
  ))
}

# In a process of its own, for its peak memory.
millionPoints <- function(shift) {
  code <- bquote(test_that("a million", {
    set.seed(.(seed))
    x <- rnorm(1e6) + .(shift) * runif(1e6)
    y <- rnorm(1e6)
    figure <- function() plot(x, y, xlim = c(-6, 6))
    seconds <- system.time(gdiff::expect_gdiff("million", figure))[["elapsed"]]
    peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
    saveRDS(c(seconds, as.numeric(gsub("\\D", "", peak)) / 1000), "measured.rds")
  }))
  dir.create("million", showWarnings = FALSE)
  writeLines(deparse(code), "million/test-million.R")
  runRscript('testthat::test_dir("million", reporter = "silent", stop_on_failure = FALSE)')
  readRDS("million/measured.rds")
}

suppressMessages(compareSizes())
invisible(millionPoints(0))
cat(do.call(
  sprintf,
  c("| A million points, passing | %.2f s | %.0f MB | 1 s |\n", as.list(millionPoints(0)))
))
cat(do.call(
  sprintf,
  c(
    "| A million points, all moved and explained | %.1f s | %.0f MB | 15 s and 1 GB |\n",
    as.list(millionPoints(0.02))
  )
))

rbind(
  passing("`plot(cars)`", quote(function() plot(cars)), 200, "2x"),
  passing(
    "100,000 points",
    quote(function() plot(x, y)),
    2,
    "5x",
    quote({
      x <- rnorm(1e5)
      y <- rnorm(1e5)
    })
  ),
  passing(
    "a ggplot",
    quote(chart),
    10,
    "1x",
    quote({
      library(ggplot2)
      chart <- ggplot(mtcars, aes(wt, mpg, colour = factor(cyl))) +
        geom_point() +
        theme_test() +
        ggtitle("Cars")
    })
  )
)
