#' A web page as a figure
#'
#' Describes pictures to take in a headless Chrome or Chromium. Give the result to [gdiff()],
#' [gdiffOutput()] or [expect_gdiff()]. An htmlwidget can also be given to them as it is.
#' `vignette("web")` has worked examples.
#'
#' Each page is loaded afresh for each viewport, with no cookies, storage or cache from any
#' other. gdiff waits for the page, its fonts, images, requests and short timers, and for
#' `ready`. It hides the caret, ends CSS animations and seeds `Math.random()` from `seed`. After
#' the steps, it takes pictures until two agree.
#'
#' A page is a failed job if it or one of its scripts cannot be loaded, if a selector matches
#' nothing, or if it has not settled within `timeout`, which here is 60 seconds unless you give
#' it. An error in a script fails a widget. In any other page it is a warning, as is a missing
#' image, font, frame, style sheet or data file.
#'
#' A page that is opened from disk may read other files, so open only those that you trust.
#' Pages are drawn in the current session only, and `device` has no effect on them. They need
#' the chromote package and a browser that `chromote::find_chrome()` finds.
#'
#' @section File names:
#' A single page gives `<name>-<viewport>-001.png`. Several, or a list of URLs, give
#' `<name>-<page>-<viewport>-001.png`, where `<page>` is the element's name in `x`, or else comes
#' from the URL's path. So the same paths on two hosts are paired.
#'
#' @param x URLs, paths of HTML files, an htmlwidget, or the path of a text file with one URL or
#'   path a line. In that file, `#` starts a comment and paths are relative to the file.
#' @param steps A list of [steps][webHover] to take before the picture.
#' @param viewports A list of `c(width, height)` in pixels. The list's names go into the file
#'   names, and default to the size, as in `1024x768`.
#' @param selector A CSS selector. The picture shows its first visible match, in full, instead of
#'   the viewport. `"html"` gives the whole document. A scrolling panel around the match is
#'   unfolded; one inside it shows only what it is scrolled to.
#' @param ready A CSS selector that matches once the page has finished drawing, or a JavaScript
#'   expression, wrapped in `I()`, that is true by then.
#' @param hide,remove CSS selectors of elements to leave out. Hidden ones keep their space.
#' @return A figure of class `gdiffWebPage`.
#' @seealso [gdiffFeatures()] to write the same in Gherkin.
#' @examples
#' file <- tempfile(fileext = ".html")
#' writeLines("<style>h1:hover { color: red }</style><h1>Title</h1>", file)
#' plain <- webPage(file, viewports = list(phone = c(320, 480)))
#' hovered <- webPage(file, list(webHover("h1")), viewports = list(phone = c(320, 480)))
#' hovered
#' \donttest{
#' if (requireNamespace("chromote", quietly = TRUE) && !is.null(chromote::find_chrome())) {
#'   home <- setwd(tempdir())
#'   print(gdiff(list(control = plain, test = hovered), "title"))
#'   setwd(home)
#' }
#' }
#' @export
webPage <- function(
  x,
  steps = list(),
  viewports = list(c(1024, 768)),
  selector = NULL,
  ready = NULL,
  hide = NULL,
  remove = NULL
) {
  structure(
    list(
      targets = if (inherits(x, "htmlwidget")) list(list(widget = x)) else findTargets(x),
      steps = checkSteps(steps),
      viewports = checkViewports(viewports),
      selector = checkString(selector, allowNull = TRUE),
      ready = checkString(ready, allowNull = TRUE),
      hide = checkStrings(hide, allowNull = TRUE),
      remove = checkStrings(remove, allowNull = TRUE)
    ),
    class = "gdiffWebPage"
  )
}

#' @export
print.gdiffWebPage <- function(x, ...) {
  writeLines(c(
    paste("Web page:", listed(field(x$targets, "address", "an htmlwidget"))),
    paste("Viewports:", toString(names(x$viewports))),
    if (length(x$steps) > 0) paste("Steps:", toString(vapply(x$steps, format, "")))
  ))
  invisible(x)
}

checkViewports <- function(viewports) {
  if (is.numeric(viewports)) {
    viewports <- list(viewports)
  }
  if (!is.list(viewports) || length(viewports) == 0) {
    badArgument("viewports", "a list of c(width, height)", viewports)
  }
  for (size in Filter(Negate(isViewport), viewports)) {
    badArgument("viewports", "a list of c(width, height), in whole pixels from 1 to 16384", size)
  }
  sizes <- vapply(viewports, paste, "", collapse = "x", USE.NAMES = FALSE)
  names(viewports) <- namesOr(viewports, sizes)
  if (repeated <- anyDuplicated(names(viewports))) {
    abort("argument", "Two viewports are named '", names(viewports)[repeated], "'.")
  }
  viewports
}

isViewport <- function(size) is.numeric(size) && length(size) == 2 && all(size %in% 1:16384)

# The names of `x`, with `defaults` where it has none.
namesOr <- function(x, defaults) {
  given <- names(x) %||% character(length(x))
  ifelse(is.na(given) | !nzchar(given), defaults, given)
}

isWebFigure <- function(x) inherits(x, c("gdiffWebPage", "htmlwidget"))

webSource <- function(x, name) {
  newSource(
    "webSource",
    shots = planShots(if (inherits(x, "gdiffWebPage")) x else webPage(x), name)
  )
}

# A *shot* is one picture to take: a target in a viewport. A target's shots are one job.
planShots <- function(page, name, number = 1) {
  options <- unclass(page)[c("steps", "selector", "ready", "hide", "remove")]
  perTarget <- lapply(page$targets, function(target) {
    job <- paste(c(name, target$key), collapse = "-")
    Map(page$viewports, names(page$viewports), f = function(size, viewport) {
      c(
        options,
        list(
          url = target$url,
          widget = target$widget,
          size = unname(size),
          viewport = viewport,
          job = job,
          label = if (!is.null(target$key)) target$address,
          title = paste(job, viewport, sep = "-"),
          number = number
        )
      )
    })
  })
  unname(unlist(perTarget, recursive = FALSE))
}
