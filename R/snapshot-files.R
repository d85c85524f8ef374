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
  isHere <- listed$dir == dir
  # A title keeps its hashed name, even where the rule for cutting it would now give another.
  isHashed <- grepl("(^|-)[0-9a-f]{8}$", listed$stem)
  isHashed <- isHashed & if (any(isHashed)) endsWith(listed$stem, shortHash(title)) else FALSE
  isFormat1 <- isHere & (isHashed | listed$stem == words) & endsWith(listed$name, ".png")
  isFormat1[isFormat1] <- vapply(
    file.path(dir, listed$name[isFormat1]),
    engine,
    NA,
    name = "isFormat1"
  )
  stems <- c(listed$stem[isHere & isHashed & !isFormat1], intersect(words, listed$stem[isHere]))
  stem <- if (length(stems) > 0) stems[1] else snapshotStem(title, c(variant, run$file))
  # Titles that format 1 told apart by their hashes stay apart.
  if (any(isFormat1 & isHashed) && !is.null(run$of[[file.path(dir, stem)]])) {
    stem <- listed$stem[isFormat1 & isHashed][1]
  }
  announce(listed$name[isHashed | listed$stem %in% c(words, stem)])
  claimTitle(title, file.path(dir, stem), run$of)
  names <- listed$name[isHere & listed$stem == stem]
  isStandIn <- vapply(file.path(dir, names), isNoPage, NA)
  list(
    root = run$root,
    file = run$file,
    variant = variant,
    dir = dir,
    stem = stem,
    existing = names[!isStandIn],
    standIns = names[isStandIn],
    format1 = listed$name[isFormat1]
  )
}

# The `dir`, `name` and `stem` of a test file's snapshots under every variant, in page order.
listSnapshots <- function(root, file) {
  pattern <- "^([a-z0-9-]+)(_[^.]*)?-[0-9]{3,}[.][^.]*$"
  dirs <- file.path(c(root, list.dirs(root, recursive = FALSE)), file)
  paths <- list.files(dirs, pattern, full.names = TRUE)
  paths <- paths[pageOrder(paths)]
  list(dir = dirname(paths), name = basename(paths), stem = sub(pattern, "\\1", basename(paths)))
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
  image <- differencePath(snapshots, name)
  unlink(c(proposalPath(snapshots, name), image), expand = FALSE)
  top <- file.path(dirname(snapshots$root), "_gdiff")
  if (dir.exists(top) && length(list.files(top, all.files = TRUE, recursive = TRUE)) == 0) {
    removeDirectory(top)
  }
}
