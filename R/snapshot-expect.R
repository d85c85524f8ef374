#' Test that a figure has not changed
#'
#' A testthat expectation. The first run records each page of the figure under
#' `tests/testthat/_snaps/`, and later runs compare with that. A failure says what changed and
#' where the difference image is. Review it with [gdiffSnapshots()] or
#' `testthat::snapshot_review()`. `vignette("testing")` has the whole workflow.
#'
#' On the default device, the verdict is [drawingMetric()]'s: it ignores floating-point noise in
#' coordinates and in a raster's colours, and catches any change of text, colour or style. A page
#' added or lost fails, and so does a missing baseline under CI.
#'
#' No run that skips or fails costs a baseline. For that, the first run also writes
#' `setup-gdiff.R` beside the tests, which calls `gdiffKeepSnapshots()`. Commit that file too.
#'
#' @param title The figure's title. Its letters and digits name the snapshot files, so they must
#'   differ from those of every other title in the test file.
#' @param fig Code that draws, or a figure as for [gdiff()]. It is evaluated with the device open,
#'   and with the random numbers of `seed`.
#' @param ... `metric`, `maxPixels`, `maxPercent`, `ignore`, `style`, `dpi`, `seed`, `timeout`
#'   and `session`: see [gdiffArguments]. On the portable device, `dpi` is its `res`.
#' @param device The device to draw on.
#' @param variant A name under which to keep separate snapshots, such as the version of a
#'   package that draws differently.
#' @param cran What happens where neither of the environment variables `NOT_CRAN` and `CI` is set,
#'   as on CRAN. With `NA`, a difference is a skip if R or a plotting package has changed version
#'   since the snapshot was recorded, and otherwise a failure. With `TRUE` it is always a failure.
#'   `FALSE` skips the test unless `NOT_CRAN` is `"true"`.
#' @return The value of `fig`, invisibly.
#' @examples
#' # In tests/testthat/test-plots.R. Outside a test run there is nothing to compare with.
#' if (requireNamespace("testthat", quietly = TRUE)) {
#'   testthat::test_that("the histogram is stable", {
#'     expect_gdiff("rainfall", hist(precip))
#'   })
#' }
#' @export
expect_gdiff <- function(title, fig, ..., device = portableDevice(), variant = NULL, cran = NA) {
  checkInstalled("testthat", "for expect_gdiff()")
  code <- rlang::enquo0(fig)
  if (rlang::quo_is_missing(code)) {
    abort(
      "argument",
      "Give the figure as `fig`.",
      hint = 'For example, expect_gdiff("cars", plot(cars)).'
    )
  }
  snapshots <- findSnapshots(checkString(title), checkVariant(variant))
  if (!is.logical(cran) || length(cran) != 1) {
    badArgument("cran", "TRUE, FALSE or NA", cran)
  }
  if (isFALSE(cran) && !identical(Sys.getenv("NOT_CRAN"), "true")) {
    testthat::skip("On CRAN")
  }
  settings <- if (...length() == 0 && missing(device)) {
    the$snapshotSettings <- the$snapshotSettings %||% snapshotSettings(list(), device)
  } else {
    snapshotSettings(rlang::list2(...), device)
  }
  settings$ncpu <- defaultCores()
  stage <- scratchDirectory()
  on.exit(removeDirectory(stage))
  figure <- drawSnapshot(code, title, settings, stage)
  if (is.null(snapshots)) {
    testthat::skip("Snapshots are compared only in a test run, such as testthat::test_file()")
  }
  problems <- checkSnapshots(figure, snapshots, settings)
  if (length(problems) == 0) {
    testthat::succeed()
  } else {
    reportProblems(problems, title, changedVersions(snapshots, figure), snapshots, cran)
  }
  invisible(figure$value)
}

# testthat looks for variants one directory deep, and deletes what lies deeper.
checkVariant <- function(variant) {
  checkString(variant, allowNull = TRUE)
  if (!is.null(variant) && grepl("[/\\\\]|^[.]", variant)) {
    wanted <- "the name of one directory, with no slash and no leading dot"
    badArgument("variant", wanted, variant, hint = "Join its parts with a hyphen.")
  }
  variant
}

snapshotSettings <- function(given, device) {
  allowed <- c(argumentNames$judge, "device", "session", "seed", "timeout")
  settings <- readSettings(c(given, list(device = device)), allowed)
  settings$metric <- given[["metric"]] %||% snapshotMetric()
  settings$keepsVariables <- TRUE
  settings$device$test <- checkDevices(lapply(settings$device$test, function(device) {
    isSvg <- isPortable(device) && is.null(device$arguments$format)
    if (isSvg) newPortableDevice(device$arguments, ".svg") else device
  }))
  portable <- Find(isPortable, settings$device$test)
  settings$dpi <- given[["dpi"]] %||% portable$arguments$res %||% settings$dpi
  settings
}

# A figure that a new release of R or ggplot2 draws differently must not fail a package on CRAN.
reportProblems <- function(problems, title, changed, snapshots, cran) {
  hasBaseline <- length(unlist(snapshots[c("existing", "standIns", "format1")])) > 0
  verdict <- if (hasBaseline) "does not match its snapshot" else "has no baseline"
  lines <- c(sprintf("The figure '%s' %s.", title, verdict), problems)
  if (length(changed) > 0) {
    lines <- c(lines, paste("Changed since it was recorded:", toString(changed)))
    if (is.na(cran) && !any(vapply(c("NOT_CRAN", "CI"), isSwitchedOn, NA))) {
      hint <- "That is a skip here, and a failure where NOT_CRAN or CI is set."
      testthat::skip(paste(c(lines, hint), collapse = "\n"))
    }
  }
  file <- encodeString(paste0(snapshots$file, "/"), quote = '"')
  advice <- c(
    "Review: x <- gdiff::gdiffSnapshots(); why <- gdiff::gdiffExplain(x)",
    sprintf("Accept: gdiff::gdiffAccept(x, why), or testthat::snapshot_accept(%s)", file)
  )
  testthat::fail(paste(c(lines, if (hasBaseline) advice), collapse = "\n"))
}

isSwitchedOn <- function(variable) !tolower(Sys.getenv(variable)) %in% c("", "false", "0")
