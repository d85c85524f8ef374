f <- inWorkspace(function() plot(1))

test_that("globals, helpers and attached packages go to a local session", {
  inScratch()
  info <- expectDrawsLikeHere(localSession())$testInfo[[1]]$info
  expect_equal(info$graphics[["cairo"]], grSoftVersion()[["cairo"]])
})

test_that("a local session does not load gdiff, short of a portable device", {
  inScratch()
  info <- gdiff(f, session = localSession())$testInfo[[1]]$info
  expect_false("gdiff" %in% c(names(info$otherPkgs), names(info$loadedOnly)))
})

test_that("globals are found in closures, formulas, aes(), strings and methods", {
  needsTime()
  needsPackage("ggplot2")
  inScratch()
  withGlobals(
    gdiffTestY = c(2, 1, 3),
    gdiffTestDraw = function() plot(5),
    plot.gdiffTest = function(x, ...) plot(7)
  )
  figures <- eval(
    envir = globalenv(),
    quote(list(
      (function(y) function() plot(y))(gdiffTestY),
      function() plot(gdiffTestY ~ seq(3)),
      function() do.call("gdiffTestDraw", list()),
      function() plot(structure(1, class = "gdiffTest")),
      ggplot2::ggplot(data.frame(x = 1:3), ggplot2::aes(x, gdiffTestY)) + ggplot2::geom_point()
    ))
  )
  for (figure in figures) {
    x <- gdiff(figure, session = list(control = localSession(), test = currentSession()))
    expect_equal(statusOf(x), "identical")
  }
})

test_that("a function runs in the working directory, control first", {
  inScratch()
  writes <- function() {
    Sys.sleep(0.3)
    writeLines("Title", "title.txt")
    plot(1, main = "Title")
  }
  x <- versus(writes, function() plot(1, main = readLines("title.txt")), session = localSession())
  expect_equal(statusOf(x), "identical")
})

test_that("each failure in a local session names its cause and loses nothing", {
  inScratch()
  gdiff(f)
  before <- contentsOf(".")
  fails <- function(figure, message, ..., session = localSession()) {
    expect_error(
      versus(f, inWorkspace(figure), session = session, ...),
      message,
      class = "gdiff_error"
    )
    expect_equal(contentsOf("."), before)
  }
  fails(function() stop("no 100% data"), "no 100% data")
  fails(function() library(noSuchPackage), "noSuchPackage")
  fails(function() quit(), "quit")
  fails(function() tools::pskill(Sys.getpid(), tools::SIGKILL), "killed")
  fails(function() Sys.sleep(60), "timed out", timeout = 1)
  fails(f, "no/such/Rscript", session = localSession(Rpath = "/no/such/Rscript"))
  expect_error(localSession("no/such/library"), "does not exist", class = "gdiff_error_argument")
})

test_that("libPaths gives that version of a package, whatever is loaded here", {
  needsTime()
  inScratch()
  old <- libraryWith(functions = list(pic = "function() plot(1)"))
  new <- libraryWith(functions = list(pic = "function() plot(2)"), version = "2.0")
  library("gdiffdemo", lib.loc = new, character.only = TRUE)
  withr::defer(unloadNamespace("gdiffdemo"))
  sessions <- list(control = currentSession(old), test = currentSession(new))
  for (figure in list(inWorkspace(function() pic()), gdiffdemo::pic)) {
    expect_silent(x <- gdiff(figure, session = sessions))
    expect_equal(statusOf(x), "different")
  }
  expect_output(print(gdiffExplain(x)), "gdiffdemo 1.0 -> 2.0")
  dir.create("empty")
  sessions$control <- localSession("empty")
  expect_warning(gdiff(figure, session = sessions), "empty", class = "gdiff_warning_idle_library")
  # It was loaded from a library that is not on the search path.
  expect_equal(
    statusOf(gdiff(
      gdiffdemo::pic,
      session = list(control = localSession(), test = currentSession())
    )),
    "identical"
  )
})

test_that("a package loaded from source is not replaced by its installed copy", {
  needsTime()
  needsPackage("pkgload")
  inScratch()
  installed <- libraryWith(list(pic = "pic()"), list(pic = "function() plot(1)"))
  withr::local_libpaths(installed, "prefix")
  pkgload::load_all(
    writePackage("source", list(pic = "pic()"), list(pic = "function() plot(2)")),
    quiet = TRUE
  )
  withr::defer(pkgload::unload("gdiffdemo"))
  figure <- inWorkspace(function() gdiffdemo::pic())
  expect_equal(
    statusOf(gdiff(figure, session = list(control = currentSession(), test = localSession()))),
    "identical"
  )
  x <- gdiffExamples(
    "pic",
    session = list(control = localSession(installed), test = currentSession())
  )
  expect_equal(statusOf(x), "different")
})

test_that("users can add a session", {
  inScratch()
  registerS3method(
    "generateOutput",
    "commaSession",
    envir = asNamespace("gdiff"),
    function(session, codeFun, dir, device, clean, ncpu) {
      withr::local_options(OutDec = session$mark)
      gdiffGenerateOutput(function() codeFun(), dir, device, clean, ncpu)
    }
  )
  against <- function(mark) {
    statusOf(gdiff(
      f,
      session = list(control = currentSession(), test = gdiffSession("commaSession", mark = mark))
    ))
  }
  expect_equal(c(against("."), against(",")), c("identical", "different"))
  expect_equal(
    gdiffExamplesOutput("rug", "out", session = gdiffSession("commaSession", mark = ",")),
    "out/rug-001.png"
  )
  expect_error(
    gdiff(f, session = gdiffSession("unknown")),
    "generateOutput.unknown",
    class = "gdiff_error_session"
  )
})

test_that("the paper's result holds between R 3.6.1 and 3.5.1", {
  sessions <- list(
    control = localSession(Rpath = otherRscript("3.6.1")),
    test = localSession(Rpath = otherRscript("3.5.1"))
  )
  inScratch()
  x <- gdiffExamples("axis", session = sessions, device = pngDevice(type = "cairo"))
  expect_equal(rowsOf(x)$name, sprintf("axis-%03d.png", 1:4))
  expect_equal(statusOf(x), c(rep("identical", 3), "control only"))
  expect_equal(x$testInfo[[1]]$info$R.version$minor, "5.1")
})

test_that("other versions of R draw, and never see this one's libraries", {
  inScratch()
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  for (version in c("3.5.1", "3.6.1", "4.6.1")) {
    session <- localSession(Rpath = otherRscript(version))
    expectDrawsLikeHere(session, metric = drawingMetric())
    expect_error(
      gdiffPackage("testthat", session = session),
      "no package called",
      class = "gdiff_error_session"
    )
  }
})
