# Checks a figure's pages against its snapshots, and leaves what differs for review. Returns what
# is wrong, for each page that fails.
checkSnapshots <- function(figure, snapshots, settings) {
  pages <- figure$pages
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

recordSnapshots <- function(pages, figure, snapshots) {
  if (isSwitchedOn("CI")) {
    paths <- proposalPath(snapshots, names(pages))
    Map(writePage, pages, paths, MoreArgs = list(figure))
    return(c(
      "It has no baseline, and CI records none. Run the test locally, and commit the new file.",
      paste("It was drawn as", toString(paths))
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
  baseline <- file.path(snapshots$dir, name)
  clearProposal(snapshots, name)
  problem <- if (name %in% snapshots$existing) {
    comparePage(baseline, page, differencePath(snapshots, name), settings)
  } else {
    writeSnapshot(noPage(name), baseline)
    "this page is new"
  }
  if (!is.null(problem)) {
    writePage(page, proposalPath(snapshots, name), figure)
    paste0(name, ": ", problem)
  }
}

# What is wrong with a page, or NULL.
comparePage <- function(baseline, page, image, settings) {
  pair <- filePair("page", baseline, page$path, diff = image)
  row <- comparePairs(list(pair), settings)$rows
  if (row$status == "different") {
    sprintf(
      "%s\n  %s; difference image: %s",
      explainFiles("page", baseline, page$path, settings)$detail,
      counted(row$pixels, "changed pixel"),
      image
    )
  } else if (!row$status %in% c("identical", "tolerated")) {
    row$message
  }
}
