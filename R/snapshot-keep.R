# At the end of a full run, testthat deletes the snapshots that nobody announced. That would
# include those of a test that skips or fails before it reaches its expect_gdiff().

announce <- function(names) {
  # As announce_snapshot_file() does, which is slower and refuses testthat's second edition.
  lapply(names, the$testRun$snapshotter$announce_file_snapshot)
}

# In one test file, under any variant.
everySnapshot <- function(snapshots, pattern = NULL) {
  dirs <- file.path(c(snapshots$root, list.dirs(snapshots$root, recursive = FALSE)), snapshots$file)
  unique(list.files(dirs, pattern))
}

# Announces, for every test file, the snapshots whose titles it still holds.
keepNamedSnapshots <- function(snapshotter, root) {
  current <- snapshotter$file
  on.exit(snapshotter$file <- current)
  pattern <- snapshotPattern("[a-z0-9-]+")
  scripts <- list.files(dirname(root), "^test.*[.][Rr]$")
  files <- gsub("^test[-_]|[.][Rr]$", "", scripts)
  # A parallel worker can speak only for its own file.
  for (i in which(!testthat::is_parallel() | files %in% current)) {
    # A name is announced for whichever file is current.
    snapshotter$file <- files[i]
    names <- everySnapshot(list(root = root, file = snapshotter$file), pattern)
    if (length(names) > 0) {
      titles <- tryCatch(
        titlesIn(parse(
          file.path(dirname(root), scripts[i]),
          keep.source = FALSE,
          encoding = "UTF-8"
        )),
        error = function(error) NA
      )
      stems <- vapply(unique(titles[!is.na(titles)]), snapshotStem, "")
      announce(names[anyNA(titles) | sub(pattern, "\\1", names) %in% stems])
    }
  }
}

# The strings that may be titles, for expect_gdiff() or for a helper that calls it. A title
# that is computed is NA, and may be any.
titlesIn <- function(code) {
  if (!is.call(code) && !is.expression(code)) {
    return(NULL)
  }
  parts <- as.list(code)
  called <- if (is.call(code)) all.names(code[[1]])
  title <- if (length(parts) > 2 && !any(c("test_that", "describe", "it") %in% called)) {
    parts[c(which(names(parts) == "title"), 2)][1]
  }
  own <- if (is.character(title[[1]])) {
    title[[1]]
  } else if ("expect_gdiff" %in% called) {
    NA
  }
  c(own, unlist(lapply(parts, titlesIn), use.names = FALSE))
}

# A test file that loads gdiff may still skip every figure.
.onLoad <- function(libname, pkgname) invisible(currentTestRun())
