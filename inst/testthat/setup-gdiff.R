# Written by gdiff. testthat deletes the snapshots that a run does not mention, and this keeps
# those of a test file that skips or fails.
if (requireNamespace("gdiff", quietly = TRUE)) {
  gdiff::gdiffKeepSnapshots()
} else {
  local({
    paths <- normalizePath(list.files(
      "_snaps",
      "-[0-9]{3,}[.]",
      full.names = TRUE,
      recursive = TRUE
    ))
    contents <- lapply(paths, function(path) readBin(path, "raw", file.size(path)))
    putBack <- function(bytes, path) {
      dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
      if (!file.exists(path)) writeBin(bytes, path)
    }
    withr::defer(Map(putBack, contents, paths), testthat::teardown_env())
  })
}
