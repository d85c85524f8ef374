# Draws, after running `code` in the workspace.
after <- function(code) {
  code <- substitute(code)
  function() c(eval(code, globalenv()), plot(1))
}

test_that("global variables that the control sets, adds or removes are as they were", {
  inScratch()
  withGlobals(ink = "black", sizes = c(1, 9), doomed = 1, .hidden = 1)
  draw <- inWorkspace(function() plot(1, pch = 19, cex = sizes[2], col = ink))
  inked <- inWorkspace(function() {
    ink <<- "red"
    plot(1, pch = 19, cex = 9, col = ink)
  })
  expect_equal(statusOf(versus(inked, draw)), "different")
  before <- as.list(globalenv(), all.names = TRUE, sorted = TRUE)
  meddles <- after({
    sizes[2] <- 2
    .hidden <- added <- 2
    rm(doomed)
    utils::data("BOD")
    lockBinding("ink", globalenv())
  })
  expect_equal(statusOf(versus(meddles, meddles)), "identical")
  expect_error(gdiff(function() c(meddles(), stop("halfway"))), "halfway")
  expect_identical(as.list(globalenv(), all.names = TRUE, sorted = TRUE), before)
  expect_equal(globalenv()$sizes, c(1, 9))
  expect_false(bindingIsLocked("ink", globalenv()))
})

test_that("saving the workspace forces no promise and calls no active binding", {
  inScratch()
  withGlobals(lazy = NULL, fixed = 1)
  calls <- 0
  delayedAssign("lazy", calls <- calls + 1, assign.env = globalenv())
  makeActiveBinding("active", function(value) calls <<- calls + 1, globalenv())
  withr::defer(rm("active", envir = globalenv()))
  lockBinding("fixed", globalenv())
  gdiff(after(rm(lazy, active, fixed)), "f")
  expect_equal(calls, 0)
  expect_true(bindingIsLocked("fixed", globalenv()))
  expect_equal(c(globalenv()$lazy, globalenv()$active, globalenv()$lazy), c(1, 2, 1))
})

test_that("a compiled loop in the workspace carries on around a figure", {
  inScratch()
  withGlobals(i = NULL, total = 0, meddles = function() plot(i <<- total <<- 100))
  loop <- quote(
    for (i in 1:3) {
      total <- total + i
      gdiff::gdiff(meddles)
      total <- total + i
    }
  )
  eval(compiler::compile(loop, globalenv()), globalenv())
  expect_equal(c(globalenv()$i, globalenv()$total), c(3, 12))
})

test_that("saving the workspace copies no data, then or later", {
  needs(capabilities("profmem"), "R with memory profiling")
  inScratch()
  withGlobals(large = NULL)
  expect_silent(evalq(envir = globalenv(), {
    large <- numeric(10)
    tracemem(large)
    gdiff::gdiff(function() plot(1), "f")
    large[1] <- 1
    untracemem(large)
  }))
})

test_that("a figure can be allowed to keep its global variables, but not its random numbers", {
  withGlobals(kept = 1)
  withr::local_seed(1)
  seed <- .Random.seed
  setup <- list(devices = list(pdfDevice()), seed = 2, keepsVariables = TRUE)
  worker$drawJob(list(figure = after(kept <- 2), stem = "f"), setup)
  expect_equal(globalenv()$kept, 2)
  expect_equal(.Random.seed, seed)
})

test_that("the search path is as it was", {
  inScratch()
  withr::local_package("tools")
  withr::local_environment(list2env(list(ink = "black")), name = "inks")
  before <- search()
  spline <- function() plot(bs(1:9, df = 4))
  expect_error(versus(after(library(splines)), spline), "bs", class = "gdiff_error_figure")
  uses <- after(stopifnot(ink == "black", file_ext("a.b") == "b"))
  meddlers <- list(
    after(attach(list(ink = "red"), warn.conflicts = FALSE)),
    after(c(detach("inks"), attach(list(ink = "red"), name = "inks"))),
    after(c(detach("package:tools"), detach("inks")))
  )
  for (meddler in meddlers) {
    expect_equal(statusOf(versus(meddler, uses)), "identical")
    expect_equal(search(), before)
  }
})

test_that("a package keeps what it sets as it loads, and the figure does not", {
  needsTime()
  inScratch()
  onLoad <- "function(...) {
    options(gdiffdemo.ink = 'black')
    Sys.setenv(GDIFFDEMO_INK = 'black')
    setHook('gdiffdemo', identity)
  }"
  withr::local_libpaths(libraryWith(functions = list(.onLoad = onLoad)), "prefix")
  withr::local_options(gdiffdemo.ink = NULL)
  withr::local_envvar(GDIFFDEMO_INK = NA)
  withr::defer(c(unloadNamespace("gdiffdemo"), setHook("gdiffdemo", NULL, "replace")))
  set <- function(name) options(stats::setNames(list("red"), paste0("gdiffdemo.", name)))
  gdiff(name = "f", function() {
    set("early")
    library(gdiffdemo)
    lapply(c("ink", "late"), set)
    Sys.setenv(GDIFFDEMO_INK = "red")
    plot(1)
  })
  expect_equal(options()[startsWith(names(options()), "gdiffdemo.")], list(gdiffdemo.ink = "black"))
  expect_equal(Sys.getenv("GDIFFDEMO_INK"), "black")
  expect_length(getHook("gdiffdemo"), 1)

  library(gdiffdemo)
  before <- search()
  gdiff(after(detach("package:gdiffdemo", unload = TRUE)), "f")
  expect_equal(search(), before)
})

test_that("the locale, the libraries, hooks and the devices' options are as they were", {
  inScratch()
  withr::local_locale(c(LC_TIME = "C"))
  state <- function() {
    list(Sys.getlocale(), .libPaths(), pdf.options(), ps.options(), getHook("mine"), screen())
  }
  before <- state()
  meddles <- after({
    Sys.setlocale("LC_TIME", Sys.getlocale("LC_CTYPE"))
    Sys.setlocale("LC_CTYPE", "C")
    .libPaths(tempdir())
    pdf.options(pointsize = 30)
    ps.options(pointsize = 30)
    setHook("mine", identity)
    split.screen(c(1, 1), erase = FALSE)
  })
  gdiff(meddles, device = pdfDevice())
  expect_identical(state(), before)
  large <- after(pdf.options(pointsize = 30))
  expect_equal(statusOf(gdiff(large, device = pdfDevice())), "identical")
  needs(capabilities("cairo") && exists("X11.options"), "cairo and X11.options()")
  expect_equal(statusOf(gdiff(after(X11.options(antialias = "none")))), "identical")
  expect_equal(X11.options()$antialias, "default")
})

test_that("ggplot2's last plot and lattice's unfinished page are as they were", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  mine <- ggplot2::ggplot(cars)
  ggplot2::set_last_plot(mine)
  gdiff(function() ggplot2::ggplot(mtcars), "f")
  expect_identical(ggplot2::last_plot(), mine)
  dots <- lattice::xyplot(1 ~ 1)
  unfinished <- function() c(plot(1), print(dots), print(dots, more = TRUE))
  expect_equal(statusOf(gdiff(unfinished)), rep("identical", 3))
})

test_that("a package that has moved its settings is an error that says so", {
  needsPackage("ggplot2", "lattice")
  lapply(c("ggplot2", "lattice"), loadNamespace)
  expect_identical(worker$ggplotSettings()$theme_current, ggplot2::theme_get())
  expect_identical(worker$latticeSettings()$lattice.options, lattice::lattice.options())
  expect_error(worker$privateSettings("lattice", ".Moved", "theme"), "cannot undo .* in lattice")
  expect_null(worker$privateSettings("notLoaded", ".Moved", "theme"))
})
