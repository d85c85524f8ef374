# R objects that are web pages.

htmlClasses <- c("shiny.tag", "shiny.tag.list", "html", "gt_tbl")

isShinyApp <- function(x) inherits(x, "shiny.appobj")

isWebObject <- function(x) inherits(x, c("htmlwidget", htmlClasses)) || isShinyApp(x)

# Gives the object of the shots, and that of their login, a URL that lasts until the function that
# owns `frame` returns. The two may be the same app.
serveObjects <- function(shots, side, settings, frame) {
  served <- list()
  urlOf <- function(object) {
    earlier <- Find(function(entry) identical(entry$object, object), served)
    if (!is.null(earlier)) {
      return(earlier$url)
    }
    dir <- tempfile("page", side$stage)
    dir.create(dir)
    url <- tryCatch(
      if (isShinyApp(object)) {
        localApp(object, dir, settings, frame)
      } else {
        withr::with_seed(settings$seed, savePage(object, file.path(dir, "page.html")))
      },
      error = function(error) {
        figureFailed(shots[[1]]$job, side$role, conditionMessage(error), error)
      }
    )
    served <<- c(served, list(list(object = object, url = url)))
    url
  }
  withUrl <- function(page) {
    if (!is.null(page$object)) {
      page$url <- urlOf(page$object)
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

# Starts a Shiny app in a worker, and returns its URL.
localApp <- function(app, dir, settings, frame) {
  checkInstalled("shiny", "to run a Shiny app")
  deadline <- secondsNow() + max(settings$webTimeout, graceSeconds)
  settings$timeout <- Inf
  needs <- newWorkerNeeds(namespaces = "shiny", figures = list(app), isolated = FALSE)
  workers <- startWorkers(localSession(), list(), needs, settings, 1, dir)
  isRunning <- TRUE
  withr::defer(envir = frame, {
    isRunning <- FALSE
    workers$pool$close()
  })
  urlFile <- file.path(dir, "url")
  job <- c(workers$figures[[1]], list(urlFile = urlFile, resources = shiny::resourcePaths()))
  queue <- newQueue(list(request(runApp, job)))
  for (process in workers$pool$advance(queue)) {
    # It would otherwise outlive an R that is killed.
    process$supervise(TRUE)
  }
  while (!file.exists(urlFile)) {
    Sys.sleep(0.05)
    workers$pool$advance(queue)
    if (queue$count()[1] > 0 || secondsNow() > deadline) {
      cause <- unlist(lapply(queue$replies(), `[[`, "error"))
      stop(paste(c("The Shiny app did not start.", cause), collapse = " "), call. = FALSE)
    }
  }
  # An app whose output is not read would stop once the pipe is full.
  readOutput <- function() {
    if (isRunning && length(workers$pool$advance(queue)) > 0) later::later(readOutput, 0.1)
  }
  readOutput()
  readLines(urlFile)
}

# Runs among the functions of inst/worker/.
runApp <- function(job, setup) {
  app <- unpack(job)$figure
  for (prefix in names(job$resources)) {
    try(shiny::addResourcePath(prefix, job$resources[[prefix]]), silent = TRUE)
  }
  findServer <- app$serverFuncSource
  # It is called for each session, so each starts from the seed.
  app$serverFuncSource <- function() {
    set.seed(setup$seed)
    findServer()
  }
  set.seed(setup$seed)
  shiny::runApp(app, port = NULL, host = "127.0.0.1", quiet = TRUE, launch.browser = function(url) {
    writeLines(url, draft <- paste0(job$urlFile, ".new"))
    file.rename(draft, job$urlFile)
  })
}
