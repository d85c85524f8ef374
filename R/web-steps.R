#' Steps to take on a web page
#'
#' Give a list of these to [webPage()]. The mouse and the keyboard send real input events, so
#' CSS `:hover` and a library's drag handlers respond. The page's clock moves on by two
#' seconds between steps, and by 30 after the last.
#'
#' A step acts on the first visible element that matches `selector`, and scrolls to it if need
#' be. If there is none, or a banner or dialog covers it, the job fails.
#'
#' @param selector A CSS selector.
#' @param by `c(right, down)` in pixels. `webDrag()` drags the element that far. `webScroll()`
#'   turns the mouse wheel that far over it, which zooms most maps. Without `by`, `webScroll()`
#'   brings the element to the top of the viewport.
#' @param text What to type after any text that is there. `"\n"` is the Enter key, `"\t"` Tab
#'   and `"\b"` Backspace.
#' @param seconds How long to pause. `webWait()` waits until `selector` matches, or for
#'   `seconds`, or for one and then the other. The page's clock moves on by `seconds` in place of
#'   the usual amount, so this is how to picture a notice before it goes away.
#' @return A step.
#' @examples
#' webPage("http://localhost:8000/", steps = list(
#'   webType("#search", "oak\n"),
#'   webWait(".node"),
#'   webClick(".node"),
#'   webDrag(".node", by = c(80, 0)),
#'   webScroll("#legend"),
#'   webHover("#legend li")
#' ))
#' @export
webHover <- function(selector) newStep("hover", selector = checkString(selector))

#' @rdname webHover
#' @export
webClick <- function(selector) newStep("click", selector = checkString(selector))

#' @rdname webHover
#' @export
webDrag <- function(selector, by) {
  newStep("drag", selector = checkString(selector), by = checkOffset(if (!missing(by)) by))
}

#' @rdname webHover
#' @export
webType <- function(selector, text) {
  # The usual message would repeat the value, which may be a password.
  if (!isStrings(text) || length(text) != 1) {
    abort("argument", "`text` must be a single, non-empty string.")
  }
  newStep("type", selector = checkString(selector), text = enc2utf8(text))
}

#' @rdname webHover
#' @export
webScroll <- function(selector, by = NULL) {
  newStep("scroll", selector = checkString(selector), by = if (!is.null(by)) checkOffset(by))
}

#' @rdname webHover
#' @export
webWait <- function(selector = NULL, seconds = NULL) {
  if (is.numeric(selector) || is.null(selector) && is.null(seconds)) {
    abort("argument", "webWait() needs a `selector` or `seconds`.", hint = "webWait(seconds = 1)")
  }
  newStep(
    "wait",
    selector = checkString(selector, allowNull = TRUE),
    seconds = if (!is.null(seconds)) checkNumber(seconds, 0, 86400)
  )
}

newStep <- function(action, ...) structure(list(action = action, ...), class = "gdiffWebStep")

#' @export
format.gdiffWebStep <- function(x, ...) {
  paste(c(x$action, sprintf("'%s'", x$selector), sprintf("%g s", x$seconds)), collapse = " ")
}

#' @export
print.gdiffWebStep <- function(x, ...) {
  writeLines(paste("Step:", format(x)))
  invisible(x)
}

checkOffset <- function(by) {
  if (!is.numeric(by) || length(by) != 2 || !all(is.finite(by))) {
    badArgument("by", "c(right, down) in pixels", by)
  }
  unname(by)
}

checkSteps <- function(steps) {
  if (inherits(steps, "gdiffWebStep")) {
    steps <- list(steps)
  }
  for (step in Filter(function(step) !inherits(step, "gdiffWebStep"), as.list(steps))) {
    badArgument("steps", "a list of steps, such as webHover(\".bar\")", step)
  }
  unname(as.list(steps))
}
