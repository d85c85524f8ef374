# Raises an error of classes `gdiff_error_<class>` and `gdiff_error`. Its message
# gives the cause, and then the way out.
abort <- function(class, ..., hint = NULL, data = list()) {
  message <- paste(c(paste0(...), hint), collapse = "\n")
  classes <- c(paste0("gdiff_error_", class), "gdiff_error", "error", "condition")
  stop(structure(c(list(message = message, call = NULL), data), class = classes))
}

warn <- function(class, ...) {
  warning(warningCondition(
    paste0(...),
    class = c(paste0("gdiff_warning_", class), "gdiff_warning")
  ))
}

badArgument <- function(name, wanted, x, hint = NULL) {
  isShort <- is.null(x) || is.atomic(x) && length(x) <= 4 && !is.object(x)
  given <- if (isShort) deparse1(x) else sprintf("an object of class <%s>", class(x)[1])
  abort("argument", "`", name, "` must be ", wanted, ", not ", given, ".", hint = hint)
}

isStrings <- function(x) is.character(x) && length(x) > 0 && !anyNA(x) && all(nzchar(x))

checkString <- function(x, name = deparse1(substitute(x)), allowNull = FALSE) {
  if (!(allowNull && is.null(x)) && !(isStrings(x) && length(x) == 1)) {
    badArgument(name, "a single, non-empty string", x)
  }
  invisible(x)
}

checkStrings <- function(x, name = deparse1(substitute(x)), allowNull = FALSE) {
  if (!(allowNull && is.null(x)) && !isStrings(x)) {
    badArgument(name, "non-empty strings", x)
  }
  invisible(x)
}

checkFlag <- function(x, name = deparse1(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    badArgument(name, "TRUE or FALSE", x)
  }
  invisible(x)
}

checkNumber <- function(x, min, max = Inf, whole = FALSE, name = deparse1(substitute(x))) {
  isInRange <- is.numeric(x) && length(x) == 1 && isTRUE(x >= min && x <= max)
  if (!isInRange || whole && x != round(x)) {
    range <- if (is.finite(max)) paste("from", min, "to", max) else paste("of at least", min)
    badArgument(name, paste(if (whole) "a whole number" else "a number", range), x)
  }
  invisible(as.vector(x))
}

checkChoice <- function(x, choices, several = FALSE, name = deparse1(substitute(x))) {
  if (!isStrings(x) || !all(x %in% choices) || !several && length(x) > 1) {
    badArgument(
      name,
      paste(if (several) "among" else "one of", toString(dQuote(choices, FALSE))),
      x
    )
  }
  invisible(x)
}

checkFunction <- function(x, name = deparse1(substitute(x))) {
  if (!is.function(x)) {
    badArgument(name, "a function", x)
  }
  invisible(x)
}

checkComparison <- function(x) {
  if (!inherits(x, "gdiffComparison") || is.null(x$rows)) {
    badArgument("x", "the result of gdiff() or gdiffCompare()", x)
  }
}

# For a package in Suggests.
checkInstalled <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort(
      "missing_package",
      "The ",
      package,
      " package is needed ",
      purpose,
      ".",
      hint = sprintf('Install it with install.packages("%s").', package)
    )
  }
}
