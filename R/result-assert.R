#' Turn a comparison into a test
#'
#' Use it in any script or test framework, such as a file under `tests/` or tinytest.
#'
#' @param x A [gdiffComparison].
#' @param same `TRUE` demands that every row is identical or tolerated, and `FALSE` that every
#'   row is different. Either way, something must have been compared.
#' @return `x`, invisibly, or an error of class `gdiff_error_assertion`.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' gdiffAssert(gdiff(function() plot(1)))
#' changed <- gdiff(list(control = function() plot(1), test = function() plot(2)))
#' gdiffAssert(changed, same = FALSE)
#' try(gdiffAssert(changed))
#' \dontshow{setwd(home)}
#' @export
gdiffAssert <- function(x, same = TRUE) {
  checkComparison(x)
  wrong <- which(
    !x$rows$status %in% if (checkFlag(same)) c("identical", "tolerated") else "different"
  )
  if (length(x$rows$status) == 0) {
    abort(
      "assertion",
      "No files were compared.",
      hint = "Check the directories.",
      data = list(comparison = x)
    )
  }
  if (length(wrong) > 0) {
    lines <- explainedRows(x, utils::head(wrong, 10))
    abort(
      "assertion",
      length(wrong),
      " of ",
      counted(length(x$rows$status), "picture"),
      if (same) " did not match:\n" else " did not differ:\n",
      paste(c(lines, if (length(wrong) > 10) "..."), collapse = "\n"),
      data = list(comparison = x)
    )
  }
  invisible(x)
}

# With their causes, since a log may be all that is left of the files.
explainedRows <- function(x, rows) {
  x$rows <- lapply(x$rows, `[`, rows)
  why <- gdiffExplain(x, redraw = FALSE)
  details <- why$detail[match(x$rows$name, why$name)]
  paste0(describeRows(x$rows), ifelse(is.na(details), "", paste0("\n  ", details)))
}
