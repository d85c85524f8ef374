drawnCode <- c(
  "mark <- function(y) graphics::abline(h = y + 0)",
  "bars <- function(x, las = 0) { graphics::barplot(x, las = las); invisible(sum(x)) }",
  "few <- function(x) { if (length(x) < 4) warning('few'); message('drawn'); graphics::pie(x) }",
  "quiet <- function(x) { if (FALSE) message('new'); invisible() }",
  "tell <- function(x) cat('total:', sum(x))",
  "tallied <- function(x) structure(length(x), class = 'tallied')",
  "ramp <- function() function(n) seq_len(n) * 2",
  "panel_dots <- function(...) lattice::panel.xyplot(..., pch = 1)",
  "strict <- function(x) if (x < 0) stop('negative')",
  ".state <- new.env()",
  "once <- function(x) { if (is.null(.state$told)) message('first'); .state$told <- TRUE; x }"
)

test_that("tests from a package's examples catch a change to anything that a call does", {
  needsTime()
  needsPackage("lattice", "pkgload")
  examples <- list(
    adding = c("old <- par(mar = c(2, 2, 0, 0))", "plot(cars)", "mark(50)", "par(old)"),
    value = c("x <- sqrt(1:500)", "for (i in 1:2) bars(x)"),
    passed = c("bars(precip)", "bars(precip, las = 1)"),
    warning = "few(1:3)",
    silence = "quiet(1)",
    output = "tell(1:3)",
    method = c("counts <- tallied(letters)", "counts"),
    closure = c("steps <- ramp()", "steps(3)"),
    panel = c("if (require(lattice)) {", "xyplot(dist ~ speed, cars, panel = panel_dots)", "}"),
    error = "try(strict(-1))",
    once = c("once(1)", "once(2)")
  )
  dir <- writeDrawn(withr::local_tempdir(), drawnCode, examples)
  calls <- gdiffRecordPackage(dir)
  expect_false(isNamespaceLoaded("drawn"))
  expect_length(reasonsOf(calls), 0)
  expect_equal(rowsOf(calls)$test[rowsOf(calls)$call == "bars(precip, las = 1)"], "passed 02")
  expect_equal(calls[[1]]$body[c(1, 2, 4)], examples$adding[-3])
  expect_true("bars(precip, las = 1)" %in% rowsOf(pruned(calls))$call)

  tests <- file.path(dir, "tests", "testthat")
  files <- gdiffWriteTests(calls[rowsOf(calls)$test != "once 01"], tests)
  expect_setequal(basename(files), paste0("test-recorded-", names(examples), ".R"))
  expect_false(dir.exists(file.path(tests, "fixtures")))
  expect_true(all(runFromSource(dir)$passes))
  expect_match(list.files(file.path(tests, "_snaps", "recorded-passed")), "^passed-0[12]-001[.]")

  changes <- c(
    "y + 0" = "y + 1",
    "invisible(sum(x))" = "invisible(sum(x) + (length(x) == 500))",
    "las = las" = "las = 0",
    "< 4" = "< 3",
    "if (FALSE)" = "if (TRUE)",
    "negative" = "below",
    "total:" = "sum:",
    "Tally of" = "Count of",
    "* 2" = "* 3",
    "pch = 1" = "pch = 2"
  )
  code <- readLines(file <- file.path(dir, "R", "code.R"))
  for (from in names(changes)) {
    code <- sub(from, changes[[from]], code, fixed = TRUE)
  }
  writeLines(code, file)
  results <- runFromSource(dir)
  expect_setequal(
    sub(":.*", "", results$test[results$passes]),
    c("passed 01", "method 01", "once 02")
  )
})

test_that("a layer or a theme is tested through the plot that is printed with it", {
  needsTime()
  needsPackage("ggplot2", "pkgload")
  code <- c(
    "geom_dots <- function(big = FALSE) ggplot2::geom_point(size = if (big) 3 else 1)",
    "theme_plain <- function() ggplot2::theme_bw(8)"
  )
  example <- c(
    "library(ggplot2)",
    "base <- ggplot(cars, aes(speed, dist))",
    "dots <- geom_dots()",
    "base + dots",
    "unprinted <- base + geom_dots(big = TRUE)",
    "old <- theme_set(theme_plain())",
    "base + geom_line()",
    "theme_set(old)"
  )
  calls <- gdiffRecordPackage(writeDrawn(withr::local_tempdir(), code, list(dots = example)))
  expect_equal(rowsOf(calls)$status, rep("plot", 3))
  expect_equal(calls[[3]]$body, c(example[c(2, 6)], "print(base + geom_line())", example[8]))
  expect_equal(calls[[1]]$setup, "library(ggplot2)")
  expect_equal(calls[[1]]$body, c(example[2:3], "print(base + dots)"))
  expect_equal(calls[[2]]$body, c(example[c(2, 5)], "print(unprinted)"))
})

test_that("a test that meets no deprecation refuses a new one", {
  needsTime()
  needsPackage("pkgload", "lifecycle")
  code <- "aged <- function(old) if (old) lifecycle::deprecate_warn('1.0', 'aged(old)') else 1"
  dir <- writeDrawn(withr::local_tempdir(), code, list(aged = c("aged(FALSE)", "aged(TRUE)")))
  cat("Imports: lifecycle\n", file = file.path(dir, "DESCRIPTION"), append = TRUE)
  expect_equal(lapply(gdiffRecordPackage(dir), `[[`, "setup"), list(noDeprecation, character()))
})

test_that("a script that fails, crashes or needs its files costs only what it must", {
  needsTime()
  needsPackage("pkgload", "knitr")
  examples <- list(
    fails = c("tell(1)", "stop('broken')", "tell(2)"),
    quits = "quit('no')",
    writes = c("tell(3)", "writeLines('a', 'kept.txt')", "tell(4)")
  )
  dir <- writeDrawn(withr::local_tempdir(), drawnCode, examples)
  cat("VignetteBuilder: knitr\n", file = file.path(dir, "DESCRIPTION"), append = TRUE)
  write <- function(lines, ...) replaceFile(textBytes(lines), file.path(dir, ...))
  write(c("options(digits = 3)", "tell(pi)"), "demo", "short.R")
  write("5", "vignettes", "data.txt")
  chunk <- c("```{r}", "n <- scan('data.txt', quiet = TRUE)", "tell(n)", "```")
  write(c("%\\VignetteEngine{knitr::knitr}", chunk), "vignettes", "guide.Rmd")
  calls <- gdiffRecordPackage(dir, what = c("examples", "demos", "vignettes"))
  expect_equal(
    lapply(calls, function(call) utils::head(call$body, -1)),
    list(character(), character(), character(), "withr::local_options(digits = 3)", "n <- 5")
  )
  expect_equal(rowsOf(calls)$test[4:5], c("demo-short 01", "vignette-guide 01"))
  expect_match(reasonsOf(calls), "its example stopped there: (broken|the code called quit)")
  expect_length(reasonsOf(calls), 2)
})

test_that("a recording of the session keeps pages whole, and its set-up as code", {
  needsTime()
  needsPackage("lattice")
  onNullDevice()
  mark <- function(y) abline(h = y)
  dots <- function(...) lattice::panel.xyplot(...)
  sent <- withr::local_tempfile()
  send <- function() cat("sent\n", file = sent, append = TRUE)
  calls <- gdiffRecord(functions = c("mark", "dots"), {
    x <- sqrt(1:500)
    plot(x)
    send()
    mark(mean(x))
    print(lattice::xyplot(mpg ~ wt, mtcars, panel = dots))
  })
  expect_equal(rowsOf(calls)$status, c("plot", "plot"))
  expect_equal(calls[[1]]$body, c("x <- sqrt(1:500)", "plot(x)", "value <- mark(mean(x))"))
  expect_length(c(calls[[1]]$fixtures, calls[[2]]$fixtures), 0)
  expect_equal(readLines(sent), "sent")
})

test_that("set-up by a package that might act on the world is not run again", {
  needsTime()
  double <- function(x) 2 * x
  fetch <- function() nchar(processx::base64_encode(as.raw(1)))
  calls <- gdiffRecord(functions = "double", {
    n <- fetch()
    m <- n + 1
    double(m)
  })
  expect_equal(calls[[1]]$body, c("n <- 4L", "m <- n + 1", "value <- double(m)"))
})

test_that("work at the console is recorded by its statements", {
  needsTime()
  needs(!exists(".__DEVTOOLS__", asNamespace("gdiff")), "gdiff to be installed")
  inScratch()
  lines <- c("mark <- function(y) abline(h = y)", "gdiff::startRecording('mark')", "plot(cars)")
  writeLines(c(lines, "mark(50)", "writeLines(gdiff::stopRecording()[[1]]$body)"), "work.R")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = NA)
  expect_match(processx::run(thisRscript(), "work.R")$stdout, "plot[(]cars[)]\\s+mark[(]50[)]")
})

test_that("gdiffRecordPackage() checks its arguments", {
  needsPackage("pkgload")
  bad <- function(code, message) expect_error(code, message, class = "gdiff_error_argument")
  bad(gdiffRecordPackage(tempdir()), "DESCRIPTION")
  bad(gdiffRecordPackage(1), "`path`")
  bad(gdiffRecordPackage(what = "tests"), "`what`")
  bad(gdiffRecordPackage(nope = 1), "nope")
  dir <- writeDrawn(withr::local_tempdir(), "")
  expect_error(gdiffRecordPackage(dir, ncpu = 1), "no examples", class = "gdiff_error_no_examples")
})
