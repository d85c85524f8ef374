runR <- function(program, arguments, env = character()) {
  libraries <- paste(.libPaths(), collapse = .Platform$path.sep)
  env <- c(env, R_LIBS = libraries, R_TESTS = "", CI = "", NOT_CRAN = "")
  withr::local_envvar(env[!duplicated(names(env))])
  processx::run(
    file.path(R.home("bin"), program),
    arguments,
    error_on_status = FALSE,
    stderr_to_stdout = TRUE
  )
}

writeTest <- function(code, name = "plots") {
  dir.create("tests/testthat", recursive = TRUE, showWarnings = FALSE)
  writeLines(
    c('test_that("figures", {', deparse(code), "})"),
    sprintf("tests/testthat/test-%s.R", name)
  )
}

# Runs `code`, with its .() filled in, as a suite in another process. Returns what went wrong.
problemsOf <- function(code, env = character()) {
  needsTime()
  writeTest(do.call(bquote, list(substitute(code), parent.frame())))
  writeLines(
    con = "run.R",
    deparse(quote({
      library(gdiff)
      results <- testthat::test_dir("tests/testthat", reporter = "silent", stop_on_failure = FALSE)
      isBad <- function(result) inherits(result, c("expectation_failure", "expectation_error"))
      all <- Find(function(file) file$file == "test-plots.R", results)$results
      isSkip <- function(result) inherits(result, "expectation_skip")
      problems <- vapply(Filter(isBad, all), conditionMessage, "")
      saveRDS(problems, "problems.rds")
      saveRDS(vapply(Filter(isSkip, all), conditionMessage, ""), "skips.rds")
    }))
  )
  unlink("problems.rds")
  runR("Rscript", "run.R", env)
  readRDS("problems.rds")
}

snapshots <- function() list.files("tests/testthat/_snaps", recursive = TRUE)
acceptAll <- function() suppressMessages(snapshot_accept())
