# testthat's snapshot files: `_snaps/[<variant>/]<test file>/<name>`, with a changed one
# beside it as `.new`. gdiff writes them itself, because testthat's versions differ on new
# snapshots, on duplicates and on CRAN, and know nothing of pages.

# The snapshots of one title, or NULL outside a test run:
#   dir, stem  where they go, and how their names start
#   existing   the names of those that are there
#   standIns   the names of files that only stand in for one
#   format1    the names of portable PNGs of format 1, which may have another stem
findSnapshots <- function(title, variant) {
  run <- currentTestRun()
  if (is.null(run)) {
    return(NULL)
  }
  # No two figures share a file, so one listing serves the whole test file.
  listed <- run$of$listed <- run$of$listed %||% listSnapshots(run$root, run$file)
  dir <- paste(c(run$root, variant, run$file), collapse = "/")
  words <- tolower(slug(title))
  # A title keeps its hashed name, even where the rule for cutting it would now give another.
  hash <- if (listed$hasHashes) shortHash(title) else ""
  own <- which(listed$stem == words | listed$hash == hash)
  announce(listed$name[own])
  own <- own[listed$dir[own] == dir]
  format1 <- own[endsWith(listed$name[own], ".png")]
  format1 <- format1[vapply(listed$path[format1], engine, NA, name = "isFormat1")]
  current <- own[!own %in% format1]
  stem <- c(listed$stem[current][listed$hash[current] == hash], listed$stem[current])[1]
  if (is.na(stem)) {
    stem <- snapshotStem(title, c(variant, run$file))
  }
  # Titles that format 1 told apart by their hashes stay apart.
  if (length(format1) > 0 && !is.null(run$of[[file.path(dir, stem)]])) {
    stem <- listed$stem[format1[1]]
  }
  claimTitle(title, file.path(dir, stem), run$of)
  own <- own[listed$stem[own] == stem]
  isStandIn <- listed$size[own] <= standInBytes | length(format1) > 0
  isStandIn[isStandIn] <- vapply(listed$path[own][isStandIn], isNoPage, NA)
  list(
    root = run$root,
    file = run$file,
    variant = variant,
    dir = dir,
    stem = stem,
    existing = listed$name[own][!isStandIn],
    standIns = listed$name[own][isStandIn],
    format1 = listed$name[format1]
  )
}

# A test file's snapshots under every variant, in page order.
listSnapshots <- function(root, file) {
  pattern <- "^([a-z0-9-]+)(_[^.]*)?-[0-9]{3,}[.][^.]*$"
  dirs <- file.path(c(root, list.dirs(root, recursive = FALSE)), file)
  path <- list.files(dirs, pattern, full.names = TRUE)
  path <- path[pageOrder(path)]
  stem <- sub(pattern, "\\1", basename(path))
  hash <- sub(".*-", "", stem)
  list(
    path = path,
    dir = dirname(path),
    name = basename(path),
    size = file.size(path),
    stem = stem,
    hash = hash,
    hasHashes = any(grepl("^[0-9a-f]{8}$", hash))
  )
}

claimTitle <- function(title, key, titles) {
  if (!is.null(earlier <- titles[[key]])) {
    abort(
      "duplicate_title",
      sprintf("The title '%s' names the same snapshot as '%s', ", title, earlier),
      "earlier in this test file.",
      hint = "Give each figure a title of its own, which differs in its letters or digits."
    )
  }
  titles[[key]] <- title
}

# R CMD check notes a path of over 100 bytes in a package's tarball.
snapshotStem <- function(title, folders) {
  path <- paste(c(packageUnderTest(), "tests/testthat/_snaps", folders, "-001.svg"), collapse = "/")
  room <- 100 - nchar(path, "bytes")
  words <- tolower(slug(title))
  hash <- shortHash(title)
  if (nzchar(words) && nchar(words) <= max(room, nchar(hash))) {
    return(words)
  }
  sub("^-", "", paste0(tolower(slug(title, room - nchar(hash) - 1)), "-", hash))
}

# testthat allows one dot in a name, so a viewport or an inner suffix joins the stem.
snapshotNames <- function(stem, pageNames) {
  pattern <- "^page(.*)(-[0-9]{3,})(([.].*)?)([.][^.]*)$"
  extra <- gsub("[^A-Za-z0-9]+", "_", sub(pattern, "\\1\\3", pageNames))
  paste0(stem, extra, sub(pattern, "\\2\\5", pageNames))
}

# snapshot_accept() can only replace a file, so an empty picture stands in for a page that is not
# there: as the baseline of a page just added, and as the proposal for a page just lost.
noPage <- function(name) {
  if (endsWith(name, ".svg")) {
    charToRaw(paste(svgStandIn, 'width="1" height="1"/>\n'))
  } else {
    pngStandIn
  }
}

# Only one that shows a format 1 snapshot is larger.
standInBytes <- 100

svgStandIn <- '<svg xmlns="http://www.w3.org/2000/svg" class="gdiff-no-page"'

pngStandIn <- local({
  hex <- paste0(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489",
    "0000000a49444154789c63000100000500010d0a2db40000000049454e44ae426082"
  )
  as.raw(strtoi(regmatches(hex, gregexpr("..", hex))[[1]], 16))
})

isNoPage <- function(path) {
  start <- readBin(path, "raw", length(pngStandIn) + 1)
  identical(start, pngStandIn) ||
    identical(start[seq_len(nchar(svgStandIn))], charToRaw(svgStandIn))
}

proposalPath <- function(snapshots, name) {
  file.path(snapshots$dir, sub(".", ".new.", name, fixed = TRUE))
}

# Not under `_snaps`, where testthat would delete it, nor in tempdir(), which goes with the run.
differencePath <- function(snapshots, name) {
  folders <- c(dirname(snapshots$root), "_gdiff", snapshots$variant, snapshots$file)
  paste(c(folders, paste0(name, ".png")), collapse = "/")
}

writeSnapshot <- function(bytes, path) {
  announce(sub(".new.", ".", basename(path), fixed = TRUE))
  replaceFile(bytes, path)
}

removeSnapshots <- function(names, snapshots) {
  for (name in names) {
    unlink(file.path(snapshots$dir, name), expand = FALSE)
    clearProposal(snapshots, name)
  }
}

# Removes what an earlier failure of this page left.
clearProposal <- function(snapshots, name) {
  unlink(proposalPath(snapshots, name), expand = FALSE)
  top <- file.path(dirname(snapshots$root), "_gdiff")
  if (dir.exists(top)) {
    unlink(differencePath(snapshots, name), expand = FALSE)
    if (length(list.files(top, all.files = TRUE, recursive = TRUE)) == 0) removeDirectory(top)
  }
}
