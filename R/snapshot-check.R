# Checks a figure's pages against its snapshots, and leaves what differs for review. Returns what
# is wrong, for each page that fails.
checkSnapshots <- function(figure, snapshots, settings) {
  verdicts <- judgeRecordings(figure$recordings, snapshots, settings)
  if (length(verdicts) > 0 && all(vapply(verdicts, hasPassed, NA))) {
    lapply(names(verdicts), clearProposal, snapshots = snapshots)
    return(NULL)
  }
  figure <- c(figure, figure$finish())
  pages <- figure$pages
  # A verdict stands if finishing dropped no page.
  for (i in seq_along(verdicts)[length(verdicts) == length(pages)]) {
    pages[[i]]$verdict <- verdicts[[i]]
  }
  names(pages) <- snapshotNames(snapshots$stem, field(pages, "name"))
  earlier <- format1Snapshots(snapshots, settings)
  if (length(earlier) > 0 && length(setdiff(snapshots$existing, earlier)) == 0) {
    return(migrateSnapshots(earlier, pages, figure, snapshots, settings))
  }
  snapshots$existing <- setdiff(snapshots$existing, earlier)
  if (length(c(snapshots$existing, snapshots$standIns)) == 0) {
    return(recordSnapshots(pages, figure, snapshots))
  }
  problems <- unlist(Map(
    checkPage,
    pages,
    names(pages),
    MoreArgs = list(figure, snapshots, settings)
  ))
  # Their migration failed, and the new pages were accepted.
  superseded <- if (length(problems) == 0 && !isSwitchedOn("CI")) earlier
  removeSnapshots(c(setdiff(snapshots$standIns, names(pages)), superseded), snapshots)
  lost <- setdiff(snapshots$existing, names(pages))
  for (name in lost) {
    writeSnapshot(noPage(name), proposalPath(snapshots, name))
  }
  c(problems, sprintf("%s: this page is no longer drawn", lost))
}

# The verdict on each page, by its name, if there is a snapshot for each and no other file.
judgeRecordings <- function(recordings, snapshots, settings) {
  names <- pageName(snapshots$stem, seq_along(recordings), ".svg")
  isUsual <- length(c(snapshots$standIns, snapshots$format1)) == 0
  if (isUsual && length(names) < 1000 && identical(names, snapshots$existing)) {
    Map(judgePage, names, recordings, MoreArgs = list(snapshots, settings))
  }
}

# The pair's row. If it differs, its difference image is written.
judgePage <- function(name, path, snapshots, settings) {
  pair <- filePair("page", file.path(snapshots$dir, name), path, differencePath(snapshots, name))
  comparePairs(list(pair), settings)$rows
}

hasPassed <- function(row) row$status %in% c("identical", "tolerated")

recordSnapshots <- function(pages, figure, snapshots) {
  if (isSwitchedOn("CI")) {
    paths <- proposalPath(snapshots, names(pages))
    Map(writePage, pages, paths, MoreArgs = list(figure))
    names <- paste(
      paste(c(snapshots$variant, snapshots$file), collapse = "/"),
      names(pages),
      sep = "/"
    )
    return(c(
      "CI records none. Run the test locally, and commit the new file.",
      paste("Or look at", toString(paths)),
      sprintf("Accept: gdiff::gdiffAccept(gdiff::gdiffSnapshots(), %s)", deparse1(names))
    ))
  }
  keepAsBaselines(pages, figure, snapshots)
  warn("new_snapshot", "Adding new snapshot: ", toString(file.path(snapshots$file, names(pages))))
  NULL
}

keepAsBaselines <- function(pages, figure, snapshots) {
  for (name in names(pages)) {
    writePage(pages[[name]], file.path(snapshots$dir, name), figure)
    clearProposal(snapshots, name)
  }
}

writePage <- function(page, path, figure) {
  engine("noteVersions", page$path, versionNote(figure$info))
  writeSnapshot(readBytes(page$path), path)
}

checkPage <- function(page, name, figure, snapshots, settings) {
  problem <- if (name %in% snapshots$existing) {
    pageProblem(name, page, snapshots, settings)
  } else {
    writeSnapshot(noPage(name), file.path(snapshots$dir, name))
    "this page is new"
  }
  if (is.null(problem)) {
    clearProposal(snapshots, name)
  } else {
    writePage(page, proposalPath(snapshots, name), figure)
  }
  sprintf("%s: %s", name, problem)
}

# What is wrong with a page, or NULL.
pageProblem <- function(name, page, snapshots, settings) {
  row <- page$verdict %||% judgePage(name, page$path, snapshots, settings)
  if (row$status == "different") {
    sprintf(
      "%s\n  %s; difference image: %s",
      explainFiles("page", row$controlPath, page$path, settings)$detail,
      counted(row$pixels, "changed pixel"),
      differencePath(snapshots, name)
    )
  } else if (!hasPassed(row)) {
    row$message
  }
}
