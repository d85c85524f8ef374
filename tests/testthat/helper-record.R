# Keeps what the rest of a test draws off the disk.
onNullDevice <- function(env = parent.frame()) withr::local_pdf(NULL, .local_envir = env)

# The code of the value that each call's test expects.
expectedOf <- function(calls) vapply(calls, function(call) call$values[[1]]$code, "")

pruned <- function(...) {
  utils::capture.output(calls <- gdiffPrune(...))
  calls
}

# Writes the source of a package `drawn`, with a help page for each of `examples`.
writeDrawn <- function(dir, code, examples = list()) {
  write <- function(lines, ...) replaceFile(textBytes(lines), file.path(dir, ...))
  write(
    c("Package: drawn", "Version: 1.0", "Title: Drawn", "Description: A fixture."),
    "DESCRIPTION"
  )
  write(c('exportPattern("^[a-z]")', "S3method(print, tallied)"), "NAMESPACE")
  write(
    c(code, 'print.tallied <- function(x, ...) cat("Tally of", unclass(x), "\\n")'),
    "R",
    "code.R"
  )
  for (topic in names(examples)) {
    page <- "\\name{%1$s}\\alias{%1$s}\\title{T}\\description{D}\n\\examples{\n%2$s\n}"
    write(
      sprintf(page, topic, paste(examples[[topic]], collapse = "\n")),
      "man",
      paste0(topic, ".Rd")
    )
  }
  dir
}

# Runs the tests of a package's source, as testthat::test_local() does.
runFromSource <- function(dir) {
  load <- bquote(pkgload::load_all(.(dir), quiet = TRUE))
  runWritten(file.path(dir, "tests", "testthat"), before = load)
}

reasonsOf <- function(calls) stats::na.omit(rowsOf(calls)$reason)

# The code of the tests for some calls, as one string.
testTextOf <- function(calls) {
  paste(unlist(lapply(gdiffWriteTests(calls, withr::local_tempdir()), readLines)), collapse = "\n")
}

recordedSource <- normalizePath(test_path("fixtures", "recorded"))

# A library with the package `recorded`, in whose code `from` has become `to`.
recordedLibrary <- function(from = "\n", to = "\n") {
  copy <- withr::local_tempdir()
  file.copy(recordedSource, copy, recursive = TRUE, copy.mode = FALSE)
  file <- file.path(copy, "recorded", "R", "recorded.R")
  writeLines(sub(from, to, readLines(file), fixed = TRUE), file)
  installPackage(file.path(copy, "recorded"), localSession())$library
}

# Attaches `recorded` for the rest of a test, from a library that is not on the library path.
localRecorded <- local({
  installed <- NULL
  function(env = parent.frame()) {
    installed <<- installed %||% recordedLibrary()
    library("recorded", lib.loc = installed, character.only = TRUE)
    withr::defer(unloadNamespace("recorded"), env)
    installed
  }
})

# Runs a directory of tests in a new process, after the code `before`. Returns a row for each.
runWritten <- function(dir, library = NULL, before = NULL) {
  files <- c(script = withr::local_tempfile(), results = withr::local_tempfile())
  isInstalled <- !exists(".__DEVTOOLS__", asNamespace("gdiff"))
  code <- bquote({
    .libPaths(.(c(library, .libPaths())))
    if (!.(isInstalled)) {
      pkgload::load_all(.(find.package("gdiff")), attach = FALSE, quiet = TRUE)
    }
    .(before)
    results <- testthat::test_dir(.(dir), reporter = "silent", stop_on_failure = FALSE)
    rows <- as.data.frame(results)
    rows$passes <- rows$passed > 0 & rows$failed == 0 & !rows$error
    saveRDS(rows[c("test", "passes", "warning")], .(files[["results"]]))
  })
  writeLines(deparse(code), files[["script"]])
  withr::local_envvar(CI = NA, R_TESTS = NA)
  processx::run(thisRscript(), files[["script"]])
  readRDS(files[["results"]])
}

# Writes the tests of `calls` and checks that each passes.
expectTestsPass <- function(calls, ...) {
  dir <- withr::local_tempdir()
  gdiffWriteTests(calls, dir)
  results <- runWritten(dir, ...)
  expect_equal(results$test[!results$passes], character())
  expect_equal(nrow(results), length(calls))
  expect_false(file.exists(file.path(dir, "Rplots.pdf")))
}

# The paper's example, as the paper has it.
paperIsPrime <- quote(
  isPrime <- function(x) {
    for (i in 2:(x - 1)) {
      if (x %% i >= 1) return(FALSE)
    }
    return(TRUE)
  }
)
