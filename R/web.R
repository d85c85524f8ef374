#' A web page as a figure
#'
#' Describes pictures to take in a headless Chrome or Chromium. Give the result to [gdiff()],
#' [gdiffOutput()] or [expect_gdiff()]. An htmlwidget, htmltools tags, a gt table or a Shiny app
#' can also be given to them as it is. `vignette("web")` has worked examples.
#'
#' Each page is loaded afresh for each viewport, with no cookies, storage or cache from any
#' other. gdiff waits for its files, its requests and `ready`, and moves its clock on by 30
#' seconds. It hides the caret, stops animations and seeds `Math.random()` from `seed`. After the
#' steps, it takes pictures until two agree.
#'
#' A page is a failed job if it is not whole: a file did not load, a script or a Shiny output
#' failed, a widget has no binding, or a PDF is embedded in it. The message gives the `allow` that
#' would accept that. It also fails if a selector matches nothing, or if it is not done within
#' `timeout`, which here is 60 seconds unless you give it.
#'
#' A page that is opened from disk may read other files, so open only those that you trust.
#' Pages are drawn in the current session only, and `device` has no effect on them. They need
#' chromote 0.5.0 or later, and a browser that `chromote::find_chrome()` finds.
#'
#' @section File names:
#' A single page gives `<name>-<viewport>-001.png`. Several, or a list of URLs, give
#' `<name>-<page>-<viewport>-001.png`, where `<page>` is the element's name in `x`, or else comes
#' from the URL's path. So the same paths on two hosts are paired. A URL that is a PDF is
#' downloaded, and its file ends in `.pdf`.
#'
#' @param x URLs, paths of HTML files, an htmlwidget, htmltools tags, a gt table, a Shiny app
#'   object, or the path of a text file with one URL or path a line. In that file, `#` starts a
#'   comment and paths are relative to the file. A path may end in a query or a fragment.
#' @param steps A list of [steps][webHover] to take before the picture.
#' @param viewports A list of `c(width, height)` in pixels. The list's names go into the file
#'   names, and default to the size, as in `1024x768`.
#' @param selector A CSS selector. The picture shows its first visible match, in full, instead of
#'   the viewport. `"html"` gives the whole document. That is the default for tags and gt
#'   tables. A panel that cuts the match off is unfolded. So is the match itself, and any panel
#'   inside it, if it scrolls and is still at its start. All selectors reach into open shadow roots.
#' @param ready A CSS selector that matches once the page has finished drawing, or a JavaScript
#'   expression, wrapped in `I()`, that is true by then.
#' @param hide,remove CSS selectors of elements to leave out. Hidden ones keep their space.
#' @param login A `webPage()` whose steps log in. They run once, and every page starts with the
#'   cookies and storage that they leave.
#' @param headers Named HTTP headers, which are sent only to the page's own origin.
#' @param allow Regular expressions for the URLs and script errors that may fail without failing
#'   the page.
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
  remove = NULL,
  login = NULL,
  headers = NULL,
  allow = NULL
) {
  # These have no size of their own to fit to the viewport.
  if (missing(selector) && inherits(x, htmlClasses)) {
    selector <- "html"
  }
  structure(
    list(
      pages = if (isWebObject(x)) list(list(object = x)) else findPages(x),
      steps = checkSteps(steps),
      viewports = checkViewports(viewports),
      selector = checkString(selector, allowNull = TRUE),
      ready = checkString(ready, allowNull = TRUE),
      hide = checkStrings(hide, allowNull = TRUE),
      remove = checkStrings(remove, allowNull = TRUE),
      login = checkLogin(login),
      headers = checkHeaders(headers),
      allow = checkPatterns(allow)
    ),
    class = "gdiffWebPage"
  )
}

#' @export
print.gdiffWebPage <- function(x, ...) {
  writeLines(c(
    paste("Web page:", listed(field(x$pages, "address", class(x$pages[[1]]$object)[1]))),
    paste("Viewports:", toString(names(x$viewports))),
    if (length(x$steps) > 0) paste("Steps:", toString(vapply(x$steps, format, ""))),
    if (!is.null(x$login)) "With a login",
    if (!is.null(x$headers)) paste("Headers:", toString(names(x$headers)))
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

isWebFigure <- function(x) inherits(x, "gdiffWebPage") || isWebObject(x)

webSource <- function(x, name) {
  newSource(
    "webSource",
    shots = planShots(if (inherits(x, "gdiffWebPage")) x else webPage(x), name)
  )
}

# A *shot* is one picture to take: a page in a viewport. A page's shots are one job.
planShots <- function(figure, name, number = 1) {
  options <- unclass(figure)[setdiff(names(figure), c("pages", "viewports"))]
  perPage <- lapply(figure$pages, function(page) {
    job <- paste(c(name, page$key), collapse = "-")
    Map(figure$viewports, names(figure$viewports), f = function(size, viewport) {
      c(
        options,
        list(
          url = page$url,
          object = page$object,
          errorFile = page$errorFile,
          size = unname(size),
          viewport = viewport,
          job = job,
          label = if (!is.null(page$key)) page$address,
          title = paste(job, viewport, sep = "-"),
          number = number
        )
      )
    })
  })
  unname(unlist(perPage, recursive = FALSE))
}
