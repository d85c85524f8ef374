named <- function(name, examples, ...) writePackage(name, examples, list(...), name = name)

test_that("several packages share one result, and stay out of each other's way", {
  needsTime()
  inScratch()
  inks <- lapply(c(control = "grey", test = "red"), function(ink) {
    libraryWith(functions = list(ink = sprintf("function() '%s'", ink)))
  })
  bars <- "barplot(1:3, col = gdiffdemo::ink())"
  alone <- "stopifnot(sum(isNamespaceLoaded('one'), isNamespaceLoaded('two')) == 1); plot(1)"
  sources <- c(
    named("one", list(pic = bars, alone = alone)),
    named("two", list(Pic = bars, alone = alone))
  )
  users <- vapply(sources, function(source) installPackage(source, localSession())$library, "")
  sessions <- lapply(inks, function(library) localSession(c(library, users)))
  x <- gdiffPackage(c("one", "absent", "two"), session = sessions)
  expect_equal(
    setNames(statusOf(x), rowsOf(x)$name),
    c(
      absent = "failed",
      "one/alone-001.png" = "identical",
      "one/pic-001.png" = "different",
      "two/Pic-001.png" = "different",
      "two/alone-001.png" = "identical"
    )
  )
  expect_match(rowsOf(x)$message[1], "no package called")
  why <- gdiffExplain(x)
  expect_equal(why$cause, c("colour", "colour"))
  expect_length(unique(why$group), 1)

  cluster <- withr::with_dir(tempdir(), parallel::makeCluster(2))
  withr::defer(parallel::stopCluster(cluster))
  onNodes <- remoteSession(cluster, libPaths = c(inks$test, users))
  expect_warning(
    gdiffPackageOutput(c("one", "absent", "two"), "Nodes", session = onNodes),
    "absent"
  )
  expect_equal(statusOf(gdiffCompare("Test", "Nodes")), c("failed", rep("identical", 4)))
})

test_that("a package that does not install or load is a failed row, and keeps its pages", {
  needsTime()
  inScratch()
  onLoad <- function(code) sprintf("function(...) if (nzchar(Sys.getenv('BREAK'))) %s", code)
  named("quits", list(a = "plot(1)"), .onAttach = onLoad("quit()"))
  named("hangs", list(a = "plot(1)"), .onAttach = onLoad("Sys.sleep(60)"))
  utils::tar("works_1.0.tar.gz", named("works", list(a = "plot(1)")), "gzip", tar = "internal")
  named("typo", list(), f = "function( {")
  located <- locatePackages(c("./quits", "./hangs", "works_1.0.tar.gz"), "examples", localSession())
  draw <- function(...) {
    gdiffPackageOutput(
      c("quits", "hangs", "works", ...),
      "out",
      session = located$session,
      timeout = 3
    )
  }
  pages <- draw()
  expect_equal(pages, sprintf("out/%s/a-001.png", c("hangs", "quits", "works")))
  withr::local_envvar(BREAK = "yes")
  quits <- if (worker$canFork()) "quits: R quit" else "quits: the code called quit"
  causes <- paste0(quits, ".*hangs: .*timed out.*typo: Cannot install")
  expect_warning(again <- draw("./typo"), causes)
  expect_equal(again, "out/works/a-001.png")
  expect_true(all(file.exists(pages)))
})

test_that("a new source needs one method", {
  inScratch()
  registerS3method(
    "firstJobs",
    "letterSource",
    envir = asNamespace("gdiff"),
    function(source, session) {
      lapply(source$letters, function(letter) {
        list(name = letter, names = letter, run = function(job, setup) {
          drawOne(c(job, figure = function() graphics::plot(1, main = job$name)), setup)
        })
      })
    }
  )
  source <- newSource(c("letterSource", "jobSource"), letters = c("a", "b"))
  files <- drawOnly(source, "out", readSettings(list(ncpu = 1), argumentNames$output))
  expect_equal(files, c("out/a-001.png", "out/b-001.png"))
})

test_that("a device is prepared before the jobs, and its error is the session's", {
  inScratch()
  device <- pdfDevice()
  device$prepare <- inWorkspace(function() stop("no compiler"))
  expect_error(
    gdiffExamplesOutput("rug", "out", device = device),
    "no compiler",
    class = "gdiff_error_session"
  )
})

test_that("the worker's files define no name twice", {
  names <- vapply(parse(text = workerSource), function(code) deparse(code[[2]]), "")
  expect_equal(names[duplicated(names)], character())
})
