# Runs the R tests against the installed package: Rscript tools/test.R [FILTER [--invert]]
# Each file has a process of its own, and as many run at once as there are cores.

arguments <- commandArgs(trailingOnly = TRUE)

runFile <- function(name, countsFile) {
  results <- as.data.frame(testthat::test_file(
    file.path("tests/testthat", paste0("test-", name, ".R")),
    package = "gdiff",
    load_package = "installed",
    reporter = "summary"
  ))
  failed <- results$failed > 0 | results$error
  saveRDS(
    c(sum(!failed & !results$skipped), sum(failed), sum(!failed & results$skipped)),
    countsFile
  )
}

# The tests that passed, failed and were skipped. A process that dies counts as a failure.
countsOf <- function(name) {
  files <- tempfile(c("counts", "log"))
  command <- c("tools/test.R", "--only", name, shQuote(files[1]))
  seconds <- system.time(
    system2(file.path(R.home("bin"), "Rscript"), command, stdout = files[2], stderr = files[2])
  )
  counts <- if (file.exists(files[1])) readRDS(files[1]) else c(0, 1, 0)
  summary <- sprintf("%s: %d ok, in %.0f s", name, counts[1], seconds[["elapsed"]])
  writeLines(c(summary, if (counts[2] + counts[3] > 0) readLines(files[2])))
  counts
}

if (identical(arguments[1], "--only")) {
  runFile(arguments[2], arguments[3])
  quit()
}
names <- gsub("^test-|[.]R$", "", list.files("tests/testthat", "^test-"))
if (length(arguments) > 0) {
  names <- grep(arguments[1], names, value = TRUE, invert = "--invert" %in% arguments)
}
cores <- if (.Platform$OS.type == "unix") parallel::detectCores() else 1
counts <- parallel::mclapply(names, countsOf, mc.cores = cores, mc.preschedule = FALSE)
counts <- rowSums(vapply(counts, as.numeric, numeric(3)))
cat(sprintf("%d passed, %d failed, %d skipped\n", counts[1], counts[2], counts[3]))
quit(status = counts[2] > 0 || length(names) == 0)
