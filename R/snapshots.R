# testthat's snapshot files: `_snaps/[<variant>/]<test file>/<name>`, with a changed one
# beside it as `.new`. gdiff writes them itself, because testthat's versions differ on new
# snapshots, on duplicates and on CRAN, and know nothing of pages.

# The snapshots of one title, or NULL outside a test run. testthat deletes the files that
# nobody announces, so this comes before anything that could skip or fail.
findSnapshots <- function(title, variant) {
  snapshotter <- getOption("testthat.snapshotter")
  if (is.null(snapshotter) || !snapshotter$is_active()) {
    return(NULL)
  }
  root <- resolvePath(snapshotter$snap_dir)
  snapshots <- list(
    root = root,
    file = snapshotter$file,
    variant = variant,
    stem = snapshotStem(title)
  )
  snapshots$dir <- paste(c(root, variant, snapshots$file), collapse = "/")
  pattern <- paste0("^", snapshots$stem, "(_[^.]*)?-[0-9]{3,}[.][^.]*$")
  announce(everySnapshot(snapshots, pattern))
  claimTitle(title, snapshots, snapshotter)
  names <- list.files(snapshots$dir, pattern)
  isStandIn <- vapply(file.path(snapshots$dir, names), isNoPage, NA)
  c(snapshots, list(existing = names[!isStandIn], standIns = names[isStandIn]))
}

# In this test file, under any variant.
everySnapshot <- function(snapshots, pattern = NULL) {
  dirs <- file.path(c(snapshots$root, list.dirs(snapshots$root, recursive = FALSE)), snapshots$file)
  unique(list.files(dirs, pattern))
}

announce <- function(names) {
  testthat::local_edition(3)
  for (name in names) {
    testthat::announce_snapshot_file(name = name)
  }
}

claimTitle <- function(title, snapshots, snapshotter) {
  if (!identical(the$snapshotter, snapshotter)) {
    the$snapshotter <- snapshotter
    the$titles <- new.env()
  }
  key <- file.path(snapshots$dir, snapshots$stem)
  if (!is.null(earlier <- the$titles[[key]])) {
    abort(
      "duplicate_title",
      "The title '",
      title,
      "' names the same snapshot as '",
      earlier,
      "', earlier in this test file.",
      hint = "Give each figure a title of its own."
    )
  }
  the$titles[[key]] <- title
}

# Short and plain, since R CMD check notes long or unusual file names.
snapshotStem <- function(title) {
  words <- gsub("^-|-$", "", tolower(gsub("[^A-Za-z0-9]+", "-", title, useBytes = TRUE)))
  if (grepl("^[A-Za-z0-9][A-Za-z0-9 _-]{0,44}$", title, useBytes = TRUE)) {
    return(words)
  }
  sub("^-", "", paste0(sub("-$", "", substr(words, 1, 36)), "-", shortHash(title)))
}

# testthat allows one dot in a name, so a viewport or an inner suffix joins the stem.
snapshotNames <- function(stem, pageNames) {
  pattern <- "^page(.*)(-[0-9]{3,})(([.].*)?)([.][^.]*)$"
  extra <- gsub("[^A-Za-z0-9]+", "_", sub(pattern, "\\1\\3", pageNames))
  paste0(stem, extra, sub(pattern, "\\2\\5", pageNames))
}

# snapshot_accept() can only replace a file, so this one-pixel PNG stands in for a page that is
# not there: as the baseline of a page just added, and as the proposal for a page just lost.
noPage <- as.raw(c(
  0x89,
  0x50,
  0x4e,
  0x47,
  0x0d,
  0x0a,
  0x1a,
  0x0a,
  0,
  0,
  0,
  13,
  0x49,
  0x48,
  0x44,
  0x52,
  0,
  0,
  0,
  1,
  0,
  0,
  0,
  1,
  8,
  6,
  0,
  0,
  0,
  0x1f,
  0x15,
  0xc4,
  0x89,
  0,
  0,
  0,
  10,
  0x49,
  0x44,
  0x41,
  0x54,
  0x78,
  0x9c,
  0x63,
  0,
  1,
  0,
  0,
  5,
  0,
  1,
  0x0d,
  0x0a,
  0x2d,
  0xb4,
  0,
  0,
  0,
  0,
  0x49,
  0x45,
  0x4e,
  0x44,
  0xae,
  0x42,
  0x60,
  0x82
))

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
