test_that("only outermost calls are kept, and equal calls once", {
  fact <- function(n) if (n <= 1) 1 else n * fact(n - 1)
  calls <- gdiffRecord(functions = "fact", {
    fact(3)
    runif(1)
    fact(3)
    lapply(c(2, 4, 2), fact)
  })
  expect_equal(rowsOf(calls)$call, c("fact(3)", "fact(X[[i]])", "fact(X[[i]])"))
  expect_equal(expectedOf(calls), c("6", "2", "24"))
  expect_length(calls[-1], 2)
  expect_error(calls[4], class = "gdiff_error_argument")
  expect_output(print(calls), "Calls that return a value [3]\n  fact(3)", fixed = TRUE)
})

test_that("recording does not change what the code does", {
  needsTime()
  order <- character()
  note <- function(x) order <<- c(order, x)
  probe <- function(a, b, unused, absent, ...) {
    on.exit(note("exit"))
    b
    a
    a <- runif(1)
    invisible(list(
      a,
      substitute(b),
      missing(absent),
      sys.call(),
      match.call(),
      nargs(),
      ls(all.names = TRUE),
      identical(parent.frame(), sys.frame(sys.nframe() - 1))
    ))
  }
  run <- function() {
    order <<- character()
    withr::local_seed(3)
    result <- withVisible((function() probe(note("a"), note("b"), stop("no"), k = stop("no")))())
    list(result, order, runif(1))
  }
  plain <- run()
  gdiffRecord(recorded <- run(), "probe")
  expect_identical(recorded, plain)
  expect_equal(plain[[2]], c("b", "a", "exit"))
})

test_that("a promise that the code leaves alone stays unevaluated, wherever it is", {
  needsTime()
  count <- 0
  ignore <- function(used, unused) class(used)
  outer <- function(a, b) ignore(list(y ~ b), a)
  delayedAssign("later", count <- count + 1)
  calls <- gdiffRecord(functions = "ignore", {
    outer(count <- count + 1, count <- count + 1)
    ignore(1, later)
  })
  expect_equal(count, 0)
  expect_length(calls, 2)
})

test_that("a session without a random state is left without one", {
  withr::local_preserve_seed()
  set.seed(1)
  rm(".Random.seed", envir = globalenv())
  same <- function(x) x
  gdiffRecord(hasSeed <- same(1) && exists(".Random.seed", globalenv()), same)
  expect_false(hasSeed)
})

test_that("functions are restored after an error, and a new definition is not overwritten", {
  f <- g <- original <- function() 1
  expect_error(
    class = "simpleError",
    gdiffRecord(functions = c(f, g, stats::sd), {
      g <- "mine"
      stop("broken")
    })
  )
  expect_identical(f, original)
  expect_equal(g, "mine")
  expect_false(isCallTo(body(stats::sd), "{"))
  expect_false(isCallTo(body(sd), "{"))
  expect_true(bindingIsLocked("sd", asNamespace("stats")))
  expect_error(gdiffRecord(f(), c("f", "base::sum")), "primitive", class = "gdiff_error_argument")
  expect_identical(f, original)
})

test_that("startRecording() and stopRecording() bracket work, one recording at a time", {
  original <- nchar
  startRecording("base::nchar")
  nchar("four")
  refusal <- tryCatch(startRecording("sd"), gdiff_error_recording = function(error) "refused")
  calls <- stopRecording()
  expect_equal(refusal, "refused")
  expect_equal(rowsOf(calls)$call[1], 'nchar("four")')
  expect_identical(base::nchar, original)
  expect_error(stopRecording(), class = "gdiff_error_recording")

  half <- function(x) x / 2
  startRecording("half")
  half <- function(x) x * 0.5
  expect_warning(stopRecording(), "half", class = "gdiff_warning_redefined")
})

test_that("a script may define the function that is recorded", {
  inScratch()
  writeLines(c("half <- function(x) x / 2", "y <- half(4)", "half(y)"), "script.R")
  expect_output(calls <- gdiffRecord(file.path(".", "script.R"), "half"), "[1] 1", fixed = TRUE)
  expect_equal(rowsOf(calls)$call, c("half(4)", "half(y)"))
  expect_length(gdiffRecord(quote(half(8)), "half"), 1)
})

test_that("bad arguments are named", {
  f <- function() 1
  bad <- function(code, message) expect_error(code, message, class = "gdiff_error_argument")
  bad(gdiffRecord(functions = "f"), "`code`")
  bad(gdiffRecord(f()), "`functions`")
  bad(gdiffRecord(f(), 1), "`functions`")
  bad(gdiffRecord(f(), "f", nope = 1), "nope")
  bad(gdiffRecord(f(), "noSuchThing"), "noSuchThing")
  bad(gdiffRecord(f(), "stats::noSuchThing"), "stats::noSuchThing")
  bad(gdiffRecord(f(), "noSuchPackage::f"), "noSuchPackage")
  bad(gdiffRecord(f(), "base"), "all of base")
  bad(gdiffRecord("absent.R", "f"), "absent.R")
  bad(startRecording("noSuchThing"), "noSuchThing")
  expect_output(print(gdiffRecord(NULL, "f")), "No calls")
})

test_that("a package stands for its exports and S3 methods, from the library it came from", {
  needsTime()
  onNullDevice()
  library <- localRecorded()
  before <- list(pic, getS3method("plot", "tally"))
  calls <- gdiffRecord(functions = "recorded", {
    counts <- recorded::tally(c("a", "b", "a"))
    plot(counts, main = "Counts")
    counts[, 2]
    do.call(pic, list(c(1.5, 2), style = "bars"))
    noisy(5)
  })
  expect_identical(list(pic, getS3method("plot", "tally")), before)
  expect_equal(
    rowsOf(calls)$fun,
    paste0("recorded::", c("tally", "plot.tally", "[.tally", "pic", "noisy"))
  )
  expect_equal(rowsOf(calls)$status, c("value", "plot", "value", "plot", "plot"))
  expectTestsPass(calls, library)
})

test_that("calls that cannot be reproduced are listed with the reason", {
  needsTime()
  inScratch()
  onNullDevice()
  withr::local_options(recorded.setting = 2)
  connection <- withr::local_connection(textConnection(c("a", "b")))
  pointer <- list(getLoadedDLLs()$base[["info"]])
  notes <- file.path(getwd(), "notes.txt")
  hidden <- paste0("_", notes)
  act <- function(what, x) {
    switch(
      what,
      read = readLines(x, 1),
      pointer = length(x),
      today = plot(1, main = Sys.Date()),
      year = format(Sys.time(), "%Y"),
      add = abline(h = 1),
      write = cat("line\n", file = x, append = TRUE),
      option = getOption("recorded.setting"),
      set = options(digits = 5),
      closure = function() 1,
      fail = stop("no"),
      quit = if (is.null(getOption("recorded.setting"))) quit("no")
    )
  }
  calls <- gdiffRecord(functions = "act", {
    act("read", connection)
    act("pointer", pointer)
    act("today")
    act("year")
    plot(1, main = Sys.Date())
    act("add")
    act("write", sub("^.", "", hidden))
    act("write", "log.txt")
    act("option")
    options(act("set"))
    act("closure")
    try(act("fail"), silent = TRUE)
    act("quit")
  })
  expect_length(calls, 0)
  reasons <- c(
    "a connection",
    "an external pointer",
    "the clock",
    "the clock",
    "earlier plot",
    "the path .*notes.txt",
    "writes the file 'log.txt'",
    "another value",
    "changes the options",
    "returns a function",
    "failed when it was recorded",
    "fails in a clean process"
  )
  expect_length(reasonsOf(calls), length(reasons))
  Map(expect_match, reasonsOf(calls), reasons)
  expect_equal(c(readLines(notes), readLines("log.txt")), c("line", "line"))
  expect_output(print(calls), 'reads the clock [2]\n    act("today"), act("year")', fixed = TRUE)
  expect_error(gdiffWriteTests(calls, "tests"), class = "gdiff_error_no_calls")
})

test_that("a replay that hangs is stopped", {
  needsTime()
  withr::local_options(recorded.setting = 0)
  wait <- function() Sys.sleep(getOption("recorded.setting", 600))
  expect_match(reasonsOf(gdiffRecord(wait(), "wait", timeout = 1)), "timed out")
})
