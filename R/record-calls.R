# Each of `calls` can be a test. It has:
#   id, name, package, label  of the function and the call that it is named for
#   topic, number             its help topic or else its function, and its place among that one's
#   setup, body, fixtures     see record-script.R
#   definitions               of the functions without a package that it calls
#   status                    "plot" or "value"
#   values, said              what it should return and say: see record-values.R
#   uses                      see argumentUses()
#   libraries, source         where its package was
# Those `leftOut` have only an `id`, a `label` and a `reason`.
newCalls <- function(calls, leftOut) {
  calls <- unname(calls)
  structure(calls[!duplicated(vapply(calls, callKey, ""))], leftOut = leftOut, class = "gdiffCalls")
}

# Fixtures are named by their contents, so a call's code stands for all of it.
callKey <- function(call) paste(c(call$id, call$setup, call$body), collapse = "\n")

testName <- function(call) if (!is.null(call$topic)) sprintf("%s %02d", call$topic, call$number)

textBytes <- function(lines) charToRaw(paste0(enc2utf8(lines), "\n", collapse = ""))

checkCalls <- function(calls) {
  if (!inherits(calls, "gdiffCalls")) {
    badArgument(
      "calls",
      "the result of gdiffRecordPackage(), gdiffRecord() or stopRecording()",
      calls
    )
  }
}

#' @export
`[.gdiffCalls` <- function(x, i) {
  calls <- unclass(x)[i]
  if (any(vapply(calls, is.null, NA))) {
    abort("argument", "The index is beyond the ", counted(length(x), "call"), " that were kept.")
  }
  newCalls(calls, attr(x, "leftOut"))
}

#' @export
as.data.frame.gdiffCalls <- function(x, ...) {
  calls <- c(unclass(x), attr(x, "leftOut"))
  data.frame(
    fun = field(calls, "id"),
    call = field(calls, "label"),
    status = field(calls, "status", "left out"),
    reason = field(calls, "reason"),
    test = vapply(calls, function(call) testName(call) %||% NA_character_, ""),
    keptFor = field(calls, "keptFor")
  )
}

#' @export
print.gdiffCalls <- function(x, ...) {
  rows <- as.data.frame(x)
  section <- function(heading, status, lines) {
    if (any(isShown <- rows$status == status)) {
      writeLines(c(sprintf("%s [%d]", heading, sum(isShown)), lines(rows[isShown, ])))
    }
  }
  section("Calls that draw", "plot", function(rows) paste0("  ", rows$call))
  section("Calls that return a value", "value", function(rows) paste0("  ", rows$call))
  section("Calls that cannot be reproduced", "left out", function(rows) {
    groups <- split(rows$call, factor(rows$reason, unique(rows$reason)))
    groups <- groups[order(-lengths(groups))]
    sprintf("  %s [%d]\n    %s", names(groups), lengths(groups), vapply(groups, listed, ""))
  })
  if (nrow(rows) == 0) {
    writeLines("No calls were recorded.")
  }
  invisible(x)
}
