# testthat's snapshot files: `_snaps/[<variant>/]<test file>/<name>`, with a changed one
# beside it as `.new`. gdiff writes them itself, because testthat's versions differ on new
# snapshots, on duplicates and on CRAN, and know nothing of pages.

# The snapshots of one title, or NULL outside a test run.
findSnapshots <- function(title, variant) {
  run <- currentTestRun()
  if (is.null(run)) {
    return(NULL)
  }
  snapshots <- list(
    root = run$root,
    file = run$snapshotter$file,
    variant = variant,
    stem = snapshotStem(title)
  )
  snapshots$dir <- paste(c(run$root, variant, snapshots$file), collapse = "/")
  pattern <- snapshotPattern(snapshots$stem)
  announce(everySnapshot(snapshots, pattern))
  claimTitle(title, file.path(snapshots$dir, snapshots$stem), run$titles)
  names <- list.files(snapshots$dir, pattern)
  isStandIn <- vapply(file.path(snapshots$dir, names), isNoPage, NA)
  c(snapshots, list(existing = names[!isStandIn], standIns = names[isStandIn]))
}

# The `snapshotter` of testthat's run, the `root` of its snapshots, and the `titles` seen so far.
currentTestRun <- function() {
  snapshotter <- getOption("testthat.snapshotter")
  if (is.null(snapshotter) || !snapshotter$is_active()) {
    return(NULL)
  }
  if (!identical(the$testRun$snapshotter, snapshotter)) {
    root <- resolvePath(snapshotter$snap_dir)
    the$testRun <- list(snapshotter = snapshotter, root = root, titles = new.env())
    keepNamedSnapshots(snapshotter, root)
  }
  the$testRun
}

claimTitle <- function(title, key, titles) {
  if (!is.null(earlier <- titles[[key]])) {
    abort(
      "duplicate_title",
      sprintf("The title '%s' names the same snapshot as '%s', ", title, earlier),
      "earlier in this test file.",
      hint = "Give each figure a title of its own."
    )
  }
  titles[[key]] <- title
}

snapshotPattern <- function(stem) paste0("^(", stem, ")(_[^.]*)?-[0-9]{3,}[.][^.]*$")

# Short and plain, since R CMD check notes long or unusual file names.
snapshotStem <- function(title) {
  if (grepl("^[A-Za-z0-9][A-Za-z0-9 _-]{0,44}\\z", title, perl = TRUE, useBytes = TRUE)) {
    return(tolower(slug(title)))
  }
  sub("^-", "", paste0(tolower(slug(title, 36)), "-", shortHash(title)))
}

# testthat allows one dot in a name, so a viewport or an inner suffix joins the stem.
snapshotNames <- function(stem, pageNames) {
  pattern <- "^page(.*)(-[0-9]{3,})(([.].*)?)([.][^.]*)$"
  extra <- gsub("[^A-Za-z0-9]+", "_", sub(pattern, "\\1\\3", pageNames))
  paste0(stem, extra, sub(pattern, "\\2\\5", pageNames))
}

# snapshot_accept() can only replace a file, so this one-pixel PNG stands in for a page that is
# not there: as the baseline of a page just added, and as the proposal for a page just lost.
noPage <- local({
  hex <- paste0(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489",
    "0000000a49444154789c63000100000500010d0a2db40000000049454e44ae426082"
  )
  as.raw(strtoi(regmatches(hex, gregexpr("..", hex))[[1]], 16))
})

isNoPage <- function(path) {
  isTRUE(file.size(path) == length(noPage)) &&
    identical(readBin(path, "raw", length(noPage)), noPage)
}

proposalPath <- function(snapshots, name) {
  file.path(snapshots$dir, sub(".", ".new.", name, fixed = TRUE))
}

# Not under `_snaps`, where testthat would delete it, nor in tempdir(), which goes with the run.
differencePath <- function(snapshots, name) {
  parts <- c(
    dirname(snapshots$root),
    "_gdiff",
    snapshots$variant,
    snapshots$file,
    paste0(name, ".png")
  )
  paste(parts, collapse = "/")
}

writeSnapshot <- function(bytes, path) {
  announce(sub(".new.", ".", basename(path), fixed = TRUE))
  replaceFile(bytes, path)
}

# Removes what an earlier failure of this page left.
clearProposal <- function(snapshots, name) {
  image <- differencePath(snapshots, name)
  unlink(c(proposalPath(snapshots, name), image), expand = FALSE)
  top <- file.path(dirname(snapshots$root), "_gdiff")
  if (dir.exists(top) && length(list.files(top, all.files = TRUE, recursive = TRUE)) == 0) {
    removeDirectory(top)
  }
}
