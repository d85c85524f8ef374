# `calls` can each be a test. Those `leftOut` have only an `id`, a `label` and a `reason`.
newCalls <- function(calls, leftOut) {
  calls <- unname(calls)
  structure(
    calls[!duplicated(vapply(calls, callDigest, ""))],
    leftOut = leftOut,
    class = "gdiffCalls"
  )
}

# Fixtures are named by their contents, so a call's code stands for all of it.
callDigest <- function(call) codeDigest(c(call$id, call$setup, call$prelude, call$call))

codeDigest <- function(lines) digest(textBytes(lines))

textBytes <- function(lines) charToRaw(paste0(enc2utf8(lines), "\n", collapse = ""))

checkCalls <- function(calls) {
  if (!inherits(calls, "gdiffCalls")) {
    badArgument("calls", "the result of gdiffRecord() or stopRecording()", calls)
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
    reason = field(calls, "reason")
  )
}

#' @export
print.gdiffCalls <- function(x, ...) {
  rows <- as.data.frame(x)
  headings <- c(plot = "Calls that draw", value = "Calls that return a value")
  headings["left out"] <- "Calls that cannot be reproduced"
  lines <- paste0("  ", rows$call, ifelse(is.na(rows$reason), "", paste0(": ", rows$reason)))
  for (status in intersect(names(headings), rows$status)) {
    isShown <- rows$status == status
    writeLines(c(sprintf("%s [%d]", headings[[status]], sum(isShown)), lines[isShown]))
  }
  if (nrow(rows) == 0) {
    writeLines("No calls were recorded.")
  }
  invisible(x)
}
