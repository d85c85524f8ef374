#' @keywords internal
#' @aliases NULL gdiff-package
#' @useDynLib gdiff, .registration = TRUE
"_PACKAGE"

# What is worth remembering between calls.
the <- new.env(parent = emptyenv())

sideNames <- c("control", "test")

`%||%` <- function(x, y) if (is.null(x)) y else x

# The rows of some equally long columns, as the engine takes them.
records <- function(...) .mapply(list, list(...), NULL)

# One field of each record, with `absent` where a record lacks it.
field <- function(records, name, absent = NA_character_) {
  vapply(records, function(record) record[[name]] %||% absent, absent, USE.NAMES = FALSE)
}

counted <- function(n, noun) sprintf("%.0f %s%s", n, noun, ifelse(n == 1, "", "s"))

# The first few of many items, for a message.
listed <- function(items, most = 3) {
  more <- length(items) - most
  paste0(toString(utils::head(items, most)), if (more > 0) paste(" and", more, "more"))
}
