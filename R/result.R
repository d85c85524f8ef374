#' The result of a comparison
#'
#' [gdiff()] and its relatives return a plain list of class `gdiffComparison`.
#' `as.data.frame()` gives its most useful form, `plot()` shows a pair beside its difference
#' image, and `diffFiles()` gives the difference images of the pairs that differ.
#'
#' @section Fields:
#' \describe{
#'   \item{`controlFiles`, `testFiles`}{Every picture. `controlFiles[controlInTest]` and
#'     `testFiles[testInControl]` line up with the next three fields.}
#'   \item{`diffFiles`}{One for each pair; `NA` if it is identical or broken.}
#'   \item{`diffs`}{Changed pixels on all pages; `NA` if broken. A pair that differs counts at
#'     least 1, even if only its drawing shows the change.}
#'   \item{`errors`}{`NA`, or what went wrong with which file.}
#'   \item{`controlInTest`, `testInControl`}{Whether each file has a counterpart.}
#'   \item{`controlInfo`, `testInfo`}{For each directory, the `info` on the session that drew
#'     it, or `NULL`, and the `count` of its pictures.}
#' }
#' Any further fields are for gdiff's own use.
#'
#' @param x A `gdiffComparison`.
#' @param detail Whether to list the files under each heading.
#' @param which Names of files, or row numbers of `as.data.frame(x)`. The default is the first
#'   pair that differs.
#' @param ... Not used.
#' @return `as.data.frame()` returns a row for each file name or failed job: `name`, `status`,
#'   `pixels`, `percent`, `maxDelta` (the largest change in a channel, of 255), the paths
#'   `control`, `test` and `diff`, and a `message`. The status is `"identical"`, `"tolerated"`,
#'   `"different"`, `"broken"`, `"control only"`, `"test only"` or `"failed"`.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' x <- gdiff(list(control = function() plot(1), test = function() plot(1, pch = 19)), "point")
#' print(x, detail = FALSE)
#' as.data.frame(x)
#' diffFiles(x)
#' plot(x)
#' \dontshow{setwd(home)}
#' @name gdiffComparison
NULL

#' @rdname gdiffComparison
#' @export
print.gdiffComparison <- function(x, detail = TRUE, ...) {
  writeLines(formatComparison(x, checkFlag(detail)))
  invisible(x)
}

formatComparison <- function(x, detail) {
  rows <- x$rows
  if (length(rows$name) == 0) {
    return("No files were compared")
  }
  sections <- rowSections(rows$status)
  lines <- split(if (detail) describeRows(rows) else rows$name, sections, drop = TRUE)
  isOfPairs <- !names(lines) %in% c("Mismatched files", "Code that failed")
  headings <- sprintf(
    "%s [%d%s]",
    names(lines),
    lengths(lines),
    ifelse(isOfPairs, paste0("/", length(x$diffs)), "")
  )
  if (!detail) {
    return(headings)
  }
  rule <- strrep("-", getOption("width"))
  unlist(
    Map(function(heading, lines) c("", heading, rule, lines), headings, lines),
    use.names = FALSE
  )
}

rowSections <- function(status) {
  sections <- c(
    identical = "Identical files",
    tolerated = "Files within tolerance",
    different = "Files that differ",
    broken = "Comparisons that are broken",
    `control only` = "Mismatched files",
    `test only` = "Mismatched files",
    failed = "Code that failed"
  )
  factor(sections[status], unique(sections))
}

# A line for each row.
describeRows <- function(rows) {
  note <- ifelse(is.na(rows$message), "", paste0(": ", rows$message))
  image <- sprintf("(%s [%.0f])%s", rows$diff, rows$pixels, note)
  lines <- cbind(
    identical = paste0(rows$control, " matches ", rows$test, note),
    tolerated = paste(rows$control, "is within tolerance of", rows$test, image),
    different = paste(rows$control, "differs from", rows$test, image),
    broken = paste0(rows$control, " could not be compared with ", rows$test, note),
    `control only` = paste(rows$control, "had no matching test output"),
    `test only` = paste(rows$test, "had no matching control output"),
    failed = paste(rows$name, "failed in", rows$message)
  )
  lines[cbind(seq_along(rows$status), match(rows$status, colnames(lines)))]
}

#' @rdname gdiffComparison
#' @export
as.data.frame.gdiffComparison <- function(x, ...) {
  list2DF(x$rows[c(
    "name",
    "status",
    "pixels",
    "percent",
    "maxDelta",
    "control",
    "test",
    "diff",
    "message"
  )])
}

#' @rdname gdiffComparison
#' @export
diffFiles <- function(x) {
  checkComparison(x)
  x$rows$diff[x$rows$status == "different"]
}

# The real paths of each row's "control", "test" or "diff" file, whatever the working directory.
rowPaths <- function(x, role) x$rows[[paste0(role, "Path")]] %||% pathsByDirectory(x, role)

# A result that was saved before rows held their paths has only its directories.
pathsByDirectory <- function(x, role) {
  rows <- x$rows
  paths <- if (role == "diff") {
    file.path(x$directories$compare, basename(rows$diff))
  } else {
    file.path(x$directories[[role]][rows[[paste0(role, "Dir")]]], rows$name)
  }
  ifelse(is.na(rows[[role]]), NA_character_, paths)
}

# Whether the files of these rows have changed since the comparison, as after another run.
isStale <- function(x, rows) {
  perSide <- lapply(sideNames, function(role) {
    seen <- x$rows[[paste0(role, "Digest")]][rows]
    isKnown <- !is.na(seen)
    now <- engine("digests", as.list(rowPaths(x, role)[rows][isKnown]), threads = defaultCores())
    replace(isKnown, isKnown, vapply(now, `%||%`, "", "gone") != seen[isKnown])
  })
  perSide[[1]] | perSide[[2]]
}

# The rows that have these file names, or paths as the result gives them.
matchRows <- function(x, which) {
  rows <- x$rows
  found <- (match(which, c(rows$name, rows$control, rows$test)) - 1) %% length(rows$name) + 1
  if (anyNA(found)) {
    abort(
      "argument",
      "The comparison has no file named ",
      listed(sQuote(which[is.na(found)], FALSE)),
      ".",
      hint = "as.data.frame(x)$name lists the names."
    )
  }
  found
}
