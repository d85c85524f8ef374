#' Accept changes
#'
#' Makes the chosen test files the control. A new page is added, and a page that the test no
#' longer has is removed. Nothing changes if any chosen file is broken, belongs to a job that
#' failed, or has changed since the comparison. Each file is replaced atomically.
#'
#' A chosen control file that another program wrote, or that has changed since gdiff wrote it, is
#' first copied to `.gdiffReplaced/` in its directory. A message says where the copy is.
#'
#' @param x A [gdiffComparison].
#' @param which File names, as in `as.data.frame(x)$name`, or rows of [gdiffExplain()] or of
#'   `as.data.frame(x)`. There is no default: look first.
#' @return The names of the files accepted, invisibly.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' x <- gdiff(list(control = function() plot(1), test = function() plot(1, col = 2)), "point")
#' why <- gdiffExplain(x)
#' gdiffAccept(x, why[why$cause == "colour", ])
#' gdiffCompare()
#' \dontshow{setwd(home)}
#' @export
gdiffAccept <- function(x, which) {
  checkComparison(x)
  if (missing(which)) {
    abort(
      "argument",
      "Say `which` files to accept.",
      hint = "Give their names, or rows of gdiffExplain(x)."
    )
  }
  if (is.data.frame(which)) {
    which <- which[["name"]]
  }
  if (!is.character(which)) {
    badArgument("which", "file names, or rows of gdiffExplain()", which)
  }
  rows <- x$rows
  chosen <- unique(matchRows(x, which))
  checkAcceptable(rows, chosen)

  isListed <- is.null(x$directories)
  places <- if (!is.null(x$snapshots)) {
    placesOfSnapshots(x, chosen)
  } else if (isListed) {
    listedPlaces(rows, chosen)
  } else {
    directoryPlaces(x, chosen)
  }
  waiting <- setdiff(which(!rows$status %in% c("identical", "tolerated")), chosen)
  acceptance <- list(
    changes = do.call(records, places),
    isComplete = !isListed && length(waiting) == 0,
    proposals = isTRUE(x$proposals),
    rendering = rendering(x$settings$dpi)
  )
  copies <- unlist(engine("accept", acceptance, threads = defaultCores(), activity = "Accepting"))
  if (!is.null(x$snapshots)) {
    tidySnapshots(places$control, rows$name[chosen])
  }
  message("Accepted ", counted(length(chosen), "file"), ".", describeCopies(copies))
  invisible(rows$name[chosen])
}

describeCopies <- function(copies) {
  if (length(copies) == 1) {
    paste0(" The control file was not gdiff's own, so a copy is kept as '", copies, "'.")
  } else if (length(copies) > 1) {
    dirs <- unique(sub("([.]gdiffReplaced).*", "\\1", copies))
    sprintf(
      " %d control files were not gdiff's own, so copies are kept in %s.",
      length(copies),
      toString(sQuote(dirs, FALSE))
    )
  }
}

refuseToAccept <- function(names, why) {
  if (length(names) > 0) {
    abort("not_acceptable", "Cannot accept ", listed(names), ": ", why)
  }
}

checkAcceptable <- function(rows, chosen) {
  refuse <- function(isRefused, why) refuseToAccept(rows$name[chosen][isRefused], why)
  status <- rows$status[chosen]
  refuse(status == "broken", paste0(rows$message[chosen][status == "broken"][1], "."))
  # A failed job's pages are missing from the test, and accepting that would delete them.
  hasFailed <- rows$job[chosen] %in% rows$name[rows$status == "failed"]
  refuse(
    status == "failed" | hasFailed & status == "control only",
    "the code failed. Fix it, and compare again."
  )
}

# Where each side's file is, for pairs that were listed one by one.
listedPlaces <- function(rows, chosen) {
  paths <- list(control = rows$controlPath[chosen], test = rows$testPath[chosen])
  refuse <- function(isRefused, why) refuseToAccept(rows$name[chosen][isRefused], why)
  refuse(is.na(paths$control) | is.na(paths$test), "only one of its two files was named.")
  suffixes <- lapply(paths, function(path) tolower(tools::file_ext(path)))
  refuse(
    suffixes$control != suffixes$test & nzchar(suffixes$control) & nzchar(suffixes$test),
    "the control's suffix would no longer match its format. Copy the file yourself."
  )
  Map(paths, rows[c("controlDigest", "testDigest")], f = function(path, digests) {
    records(dir = dirname(path), name = basename(path), digest = digests[chosen])
  })
}

# The same for directories. A file that one side lacks goes by the other's position.
directoryPlaces <- function(x, chosen) {
  positions <- list(control = x$rows$controlDir[chosen], test = x$rows$testDir[chosen])
  counts <- lengths(x$directories[sideNames])
  if (
    anyNA(positions$control) && counts[["control"]] > 1 && counts[["control"]] != counts[["test"]]
  ) {
    abort(
      "not_acceptable",
      "Cannot tell which control directory a new page belongs in.",
      hint = "Compare with one control directory, or with one for each test directory."
    )
  }
  sapply(sideNames, simplify = FALSE, function(role) {
    own <- positions[[role]]
    position <- ifelse(is.na(own), positions[[setdiff(sideNames, role)]], own)
    records(
      dir = x$directories[[role]][pmin(position, counts[[role]])],
      name = x$rows$name[chosen],
      digest = x$rows[[paste0(role, "Digest")]][chosen]
    )
  })
}
