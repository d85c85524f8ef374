#' Review the snapshots that changed
#'
#' Finds the snapshots that wait for review, from [expect_gdiff()] or from vdiffr, and compares each
#' with its baseline. [gdiffExplain()], [gdiffReport()] and [gdiffAccept()] work on the result.
#'
#' If `path` is a check directory or an unpacked CI artefact, the baselines are those of the package
#' in the working directory, so accepting updates that package.
#'
#' A page that a figure has gained is `"test only"`, and one that it has lost is `"control only"`.
#' Accepting moves the new file over its baseline, and keeps no copy of the old one.
#'
#' @param path A package, its `tests` or `tests/testthat` directory, the directory that
#'   `R CMD check` wrote, or a directory that holds a copy of `_snaps`.
#' @return A [gdiffComparison], with a row for each waiting snapshot, named by its path in `_snaps`.
#' @examples
#' \dontrun{
#' x <- gdiffSnapshots()
#' why <- gdiffExplain(x)
#' browseURL(gdiffReport(x, tempfile(fileext = ".html"), why))
#' gdiffAccept(x, why[why$group == 1, ])
#' }
#' @export
gdiffSnapshots <- function(path = ".") {
  if (!dir.exists(checkString(path))) {
    abort("argument", "There is no directory '", path, "'.", hint = "Unpack an artefact first.")
  }
  waiting <- waitingSnapshots(path)
  home <- baselineDirectory(waiting$root)
  names <- sub(proposalPattern, ".\\1", waiting$names, ignore.case = TRUE)
  inOrder <- pageOrder(names)
  files <- list(
    control = file.path(home %||% waiting$root, names[inOrder]),
    test = file.path(waiting$root, waiting$names[inOrder])
  )
  pages <- lapply(files, function(paths) {
    isPage <- vapply(paths, function(path) file.exists(path) && !isNoPage(path), NA)
    replace(paths, !isPage, NA)
  })
  # A page that came and went again has only stand-ins.
  kept <- !is.na(pages$control) | !is.na(pages$test)
  pairs <- .mapply(filePair, c(list(name = names[inOrder][kept]), lapply(pages, `[`, kept)), NULL)
  settings <- readSettings(list(metric = snapshotMetric(), dpi = 96), argumentNames$compare)
  x <- comparePairs(pairs, settings, compareDir = tempfile("gdiff"), proposals = TRUE)
  x$snapshots <- c(
    lapply(files, function(paths) snapshotPlaces(paths[kept])),
    hasHome = !is.null(home)
  )
  x
}

proposalPattern <- "[.]new[.](svgz?|png|pdf|e?ps|jpe?g|tiff?|bmp|gif|webp)$"

# The `root` under `path` that has proposals, and their `names` within it.
waitingSnapshots <- function(path) {
  path <- sub("(.)/+$", "\\1", path)
  # A package may hold its own check directory, or other packages, which are not meant.
  own <- file.path(path, c("tests/testthat/_snaps", "testthat/_snaps", "_snaps"))
  top <- c(own[dir.exists(own)], if (isPackage(path)) own[1], path)[1]
  names <- list.files(top, proposalPattern, recursive = TRUE, ignore.case = TRUE)
  names <- names[!grepl("(^|/)(00_pkg_src|_gdiff)/", names)]
  if (length(names) == 0) {
    return(list(root = top, names = character()))
  }
  # An artefact may hold only what was inside `_snaps`.
  within <- sub("^(.*/)?_snaps/", "", names)
  roots <- unique(sub("/$", "", file.path(top, substr(names, 1, nchar(names) - nchar(within)))))
  if (length(roots) > 1) {
    abort(
      "argument",
      "Snapshots wait in several places: ",
      listed(roots),
      ".",
      hint = "Give one of them as `path`."
    )
  }
  # `path` may be the directory of one test file or variant.
  real <- normalizePath(roots, "/")
  below <- regmatches(real, regexpr("(?<=/_snaps/).*$", real, perl = TRUE))
  if (length(below) > 0) {
    return(list(root = sub("/_snaps/.*", "/_snaps", real), names = file.path(below, within)))
  }
  list(root = roots, names = within)
}

isPackage <- function(dir) file.exists(file.path(dir, "DESCRIPTION"))

# Where the baselines of the proposals in `root` are kept. NULL if `root` is a copy, and the
# working directory is not in its package.
baselineDirectory <- function(root) {
  real <- normalizePath(root, "/", mustWork = FALSE)
  checked <- regmatches(real, regexec("([^/]+)[.]Rcheck/", real))[[1]][2]
  tests <- dirname(real)
  isOriginal <- is.na(checked) && basename(real) == "_snaps"
  if (isOriginal && basename(dirname(tests)) == "tests" && isPackage(dirname(dirname(tests)))) {
    return(root)
  }
  package <- enclosingPackage(getwd())
  if (is.null(package)) {
    return(if (isOriginal && length(list.files(tests, "^test.*[.][rR]$")) > 0) root)
  }
  isItsCheck <- is.na(checked) ||
    checked %in% read.dcf(file.path(package, "DESCRIPTION"), "Package")
  if (isItsCheck) file.path(package, "tests", "testthat", "_snaps")
}

enclosingPackage <- function(dir) {
  if (isPackage(dir)) {
    dir
  } else if (dirname(dir) != dir) {
    enclosingPackage(dirname(dir))
  }
}

# The files as the engine's `accept` takes them. Stand-ins count, since they too are replaced.
snapshotPlaces <- function(paths) {
  paths <- vapply(paths, absolutePath, "", USE.NAMES = FALSE)
  digests <- engine("digests", as.list(paths))
  records(dir = dirname(paths), name = basename(paths), digest = digests)
}

# The places of the `chosen` rows of gdiffSnapshots(), for gdiffAccept().
placesOfSnapshots <- function(x, chosen) {
  if (!x$snapshots$hasHome) {
    abort(
      "not_acceptable",
      "These snapshots are a copy, and the working directory is not in their package.",
      hint = "Call gdiffSnapshots() again from the package's directory."
    )
  }
  lapply(x$snapshots[sideNames], `[`, chosen)
}

# Removes what accepted snapshots leave: the stand-ins of lost pages, and difference images.
tidySnapshots <- function(places, names) {
  paths <- file.path(field(places, "dir"), field(places, "name"))
  images <- file.path(dirname(substr(paths, 1, nchar(paths) - nchar(names) - 1)), "_gdiff", names)
  unlink(c(Filter(isNoPage, paths), paste0(images, ".png")), expand = FALSE)
}
