# R objects that are web pages.

htmlClasses <- c("shiny.tag", "shiny.tag.list", "html", "gt_tbl")

isShinyApp <- function(x) inherits(x, "shiny.appobj")

isWebObject <- function(x) inherits(x, c("htmlwidget", htmlClasses)) || isShinyApp(x)

# Gives the object of the shots, and that of their login, a URL that lasts until the function that
# owns `frame` returns. The two may be the same app.
serveObjects <- function(shots, side, settings, frame) {
  served <- list()
  serve <- function(object) {
    earlier <- Find(function(entry) identical(entry$object, object), served)
    if (!is.null(earlier)) {
      return(earlier$place)
    }
    dir <- tempfile("page", side$stage)
    dir.create(dir)
    place <- tryCatch(
      if (isShinyApp(object)) {
        localApp(object, dir, settings, frame)
      } else {
        list(url = withr::with_seed(settings$seed, savePage(object, file.path(dir, "page.html"))))
      },
      error = function(error) {
        figureFailed(shots[[1]]$job, side$role, conditionMessage(error), error)
      }
    )
    served <<- c(served, list(list(object = object, place = place)))
    place
  }
  withUrl <- function(page) {
    if (!is.null(page$object)) {
      place <- serve(page$object)
      page[names(place)] <- place
    }
    if (!is.null(page$login)) {
      page$login$pages <- lapply(page$login$pages, withUrl)
      page$login <- withUrl(page$login)
    }
    page
  }
  lapply(shots, withUrl)
}

# Some objects are computed only now. Returns the file's URL.
savePage <- function(object, file) {
  if (inherits(object, "htmlwidget")) {
    checkInstalled("htmlwidgets", "to draw a widget")
    htmlwidgets::saveWidget(fillingViewport(object), file, selfcontained = FALSE)
  } else if (inherits(object, "gt_tbl")) {
    checkInstalled("gt", "to draw a gt table")
    # A wide table would scroll inside its container.
    style <- htmltools::tags$style(htmltools::HTML(
      "div:has(> .gt_table) { overflow: visible !important }"
    ))
    htmltools::save_html(htmltools::tagList(style, htmltools::as.tags(object)), file)
  } else {
    checkInstalled("htmltools", "to draw HTML")
    htmltools::save_html(object, file)
  }
  asUrl(file, ".")
}

fillingViewport <- function(widget) {
  widget[c("width", "height")] <- list(NULL)
  if (inherits(widget, "plotly")) {
    # It keeps a second copy of its size.
    widget$x$layout[c("width", "height")] <- NULL
  }
  widget$sizingPolicy$browser[c("fill", "padding")] <- list(TRUE, 0)
  widget
}
