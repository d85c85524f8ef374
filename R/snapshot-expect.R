#' Test that a figure has not changed
#'
#' A testthat expectation. The first run records each page of the figure under
#' `tests/testthat/_snaps/`, and later runs compare with that. A failure says what changed and
#' where the difference image is. Review it with `testthat::snapshot_review()`, and accept it
#' with `testthat::snapshot_accept()`. `vignette("testing")` has the whole workflow.
#'
#' On the default device, the verdict is [drawingMetric()]'s: it ignores floating-point noise in
#' coordinates, and catches any change of text, colour or style. (Some sessions give font sizes
#' only to the whole point: see [portableDevice()].) A page added or lost fails, and so does a
#' missing baseline under CI. A skip or an error in the figure never costs a baseline.
#'
#' @param title The figure's title, unique within its test file. It names the snapshot files.
#' @param fig A figure, as for [gdiff()].
#' @param ... `metric`, `maxPixels`, `maxPercent`, `ignore`, `style`, `dpi`, `seed`, `timeout`
#'   and `session`: see [gdiffArguments].
#' @param device The device to draw on.
#' @param variant A name under which to keep separate snapshots, such as the version of a
#'   package that draws differently.
#' @param cran `FALSE` skips the test unless the environment variable `NOT_CRAN` is `"true"`.
#' @return `fig`, invisibly.
#' @examples
#' # In tests/testthat/test-plots.R. Outside a test run there is nothing to compare with.
#' if (requireNamespace("testthat", quietly = TRUE)) {
#'   testthat::test_that("the histogram is stable", {
#'     expect_gdiff("rainfall", function() hist(precip))
#'   })
#' }
#' @export
expect_gdiff <- function(title, fig, ..., device = portableDevice(), variant = NULL, cran = TRUE) {
  checkInstalled("testthat", "for expect_gdiff()")
  snapshots <- findSnapshots(checkString(title), checkString(variant, allowNull = TRUE))
  # A skip or an error ends the test, before its later figures can announce their files.
  on.exit(
    if (!is.null(snapshots) && identical(returnValue(quote(none)), quote(none))) {
      announce(everySnapshot(snapshots))
    }
  )
  if (!checkFlag(cran) && !identical(Sys.getenv("NOT_CRAN"), "true")) {
    testthat::skip("On CRAN")
  }
  given <- list(..., device = device)
  settings <- readSettings(given, c(argumentNames$judge, "device", "session", "seed", "timeout"))
  settings$metric <- given$metric %||% snapshotMetric()
  stage <- scratchDirectory()
  on.exit(removeDirectory(stage), add = TRUE)
  pages <- drawSnapshot(checkFigure(fig, "fig"), title, settings, stage)
  if (is.null(snapshots)) {
    testthat::skip("Snapshots are compared only in a test run, such as testthat::test_file()")
  }
  problems <- checkSnapshots(pages, snapshots, settings)
  testthat::expect(length(problems) == 0, snapshotFailure(title, problems, snapshots))
  invisible(fig)
}

# The figure's pages, each with `name`, `path` and, for a portable page that is still a PDF, `dpi`.
drawSnapshot <- function(fig, title, settings, stage) {
  side <- list(
    source = figureSource(fig, "page"),
    devices = settings$device$test,
    session = settings$session$test
  )
  drawn <- tryCatch(
    drawSides(list(figure = side), settings, stage),
    gdiff_error_figure = function(error) {
      stop(error$parent %||% error)
    }
  )
  for (failure in drawn$figure$failures) {
    figureFailed(title, "figure", failure$message)
  }
  tryCatch(
    finishSides(drawn, settings, render = FALSE)$figure$pages,
    gdiff_error_nothing_drawn = function(error) {
      nothingDrawn(title)
    }
  )
}

# What is wrong, for each page that fails.
checkSnapshots <- function(pages, snapshots, settings) {
  names <- snapshotNames(snapshots$stem, field(pages, "name"))
  if (length(c(snapshots$existing, snapshots$standIns)) == 0) {
    return(recordSnapshots(pages, names, snapshots))
  }
  problems <- unlist(Map(checkPage, pages, names, MoreArgs = list(snapshots, settings)))
  for (name in setdiff(snapshots$standIns, names)) {
    unlink(file.path(snapshots$dir, name), expand = FALSE)
    clearProposal(snapshots, name)
  }
  lost <- setdiff(snapshots$existing, names)
  for (name in lost) {
    writeSnapshot(noPage, proposalPath(snapshots, name))
  }
  c(problems, sprintf("%s: this page is no longer drawn", lost))
}

recordSnapshots <- function(pages, names, snapshots) {
  if (isTRUE(as.logical(Sys.getenv("CI"))) || Sys.getenv("CI") == "1") {
    return(
      "It has no baseline, and CI records none. Run the test locally, and commit the new file."
    )
  }
  for (i in seq_along(pages)) {
    writeSnapshot(finishedBytes(pages[[i]]), file.path(snapshots$dir, names[i]))
  }
  warn("new_snapshot", "Adding new snapshot: ", toString(file.path(snapshots$file, names)))
  NULL
}

finishedBytes <- function(page) {
  engine(
    "finish",
    list(list(path = page$path, alone = FALSE, pages = 1, dpi = page$dpi)),
    rendering()
  )
  readBytes(page$path)
}

checkPage <- function(page, name, snapshots, settings) {
  baseline <- file.path(snapshots$dir, name)
  clearProposal(snapshots, name)
  isNew <- !name %in% snapshots$existing
  bytes <- finishedBytes(page)
  if (isNew) {
    writeSnapshot(noPage, baseline)
  }
  problem <- if (isNew) {
    "this page is new"
  } else {
    comparePage(baseline, page, differencePath(snapshots, name), settings)
  }
  if (!is.null(problem)) {
    writeSnapshot(bytes, proposalPath(snapshots, name))
    paste0(name, ": ", problem)
  }
}

comparePage <- function(baseline, page, image, settings) {
  pair <- filePair("page", baseline, pairSide(page$path, lost = page$lost), diff = image)
  verdict <- comparePairs(list(pair), settings)$rows
  switch(
    verdict$status,
    broken = verdict$message,
    different = sprintf(
      "%s\n  %s; difference image: %s",
      explainFiles("page", baseline, page$path, settings)$detail,
      counted(verdict$pixels, "changed pixel"),
      image
    )
  )
}

snapshotFailure <- function(title, problems, snapshots) {
  file <- encodeString(paste0(snapshots$file, "/"), quote = '"')
  paste(
    collapse = "\n",
    c(
      sprintf("The figure '%s' does not match its snapshot.", title),
      problems,
      if (length(snapshots$existing) > 0) {
        sprintf(
          "Review: testthat::snapshot_review(%s)\nAccept: testthat::snapshot_accept(%s)",
          file,
          file
        )
      }
    )
  )
}
