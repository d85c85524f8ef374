readBytes <- function(path) readBin(path, "raw", file.size(path))

bytesIfAny <- function(path) if (utils::file_test("-f", path)) readBytes(path)

# Writes all at once, so that a full disk leaves the old file whole.
replaceFile <- function(bytes, path) {
  if (identical(bytesIfAny(path), bytes)) {
    return()
  }
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  draft <- tempfile("draft", dirname(path))
  on.exit(unlink(draft, expand = FALSE))
  # writeBin() only warns when the disk is full.
  suppressWarnings(try(writeBin(bytes, draft), silent = TRUE))
  if (!isTRUE(file.size(draft) == length(bytes)) || !suppressWarnings(file.rename(draft, path))) {
    hint <- "Check that the disk has room, and that you may write there."
    abort("io", "Cannot write '", path, "'.", hint = hint)
  }
}

# The MD5 of some bytes, which is the same on every system and in every R version.
digest <- function(bytes) {
  file <- tempfile(tmpdir = tempdir(check = TRUE))
  on.exit(unlink(file))
  replaceFile(bytes, file)
  unname(tools::md5sum(file))
}
