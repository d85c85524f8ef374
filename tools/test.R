# Runs the R tests against the installed package: Rscript tools/test.R [FILTER [--invert]]

arguments <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(arguments) > 0) arguments[1],
  invert = "--invert" %in% arguments,
  package = "gdiff",
  load_package = "installed",
  reporter = "summary",
  stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
passed <- !failed & !results$skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(!passed & !failed)))
quit(status = any(failed))
