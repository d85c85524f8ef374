# Draws a side whose source is `shots`.
#' @export
drawSide.webSource <- function(source, side, settings) {
  if (!identical(class(side$session), class(currentSession()))) {
    abort(
      "session",
      "A web page is drawn by a browser on this machine, not in another session.",
      hint = "Leave out `session`. To compare two set-ups, run gdiffOutput() in each."
    )
  }
  browser <- settings$browser()
  shots <- saveWidget(side, settings$seed)
  names <- pageName(fileStems(field(shots, "title")), field(shots, "number", 0), ".png")
  outcomes <- captureAll(browser, shots, settings, function(i, picture) {
    savePicture(picture, shots[[i]], names[i], side$stage)
  })
  warnOfMishaps(outcomes, shots)

  jobs <- field(shots, "job")
  failed <- which(!is.na(field(outcomes, "error")))
  failed <- failed[!duplicated(jobs[failed])]
  failures <- Map(shots[failed], outcomes[failed], f = function(shot, outcome) {
    message <- paste0(outcome$error, " (viewport ", shot$viewport, ")")
    list(job = shot$job, label = shot$label, message = message)
  })
  info <- describeThisSession()
  info$browser <- browser$Browser$getVersion()$product
  list(
    pages = lapply(outcomes[!jobs %in% jobs[failed]], `[[`, "page"),
    failures = failures,
    info = info
  )
}

# The side's shots. If they are of a widget, they get the URL of a page that it fills.
saveWidget <- function(side, seed) {
  shots <- side$source$shots
  widget <- shots[[1]]$widget
  if (is.null(widget)) {
    return(shots)
  }
  checkInstalled("htmlwidgets", "to draw a widget")
  widget[c("width", "height")] <- list(NULL)
  if (inherits(widget, "plotly")) {
    # It keeps a second copy of its size.
    widget$x$layout[c("width", "height")] <- NULL
  }
  widget$sizingPolicy$browser[c("fill", "padding")] <- list(TRUE, 0)
  file <- file.path(side$stage, "widget.html")
  # Some widgets are computed only now.
  tryCatch(
    withr::with_seed(seed, htmlwidgets::saveWidget(widget, file, selfcontained = FALSE)),
    error = function(error) figureFailed(shots[[1]]$job, side$role, conditionMessage(error), error)
  )
  lapply(shots, replace, "url", asUrl(file, "."))
}

# Takes the shots a few at a time. Returns for each what `save` made of it, or its `error`.
captureAll <- function(browser, shots, settings, save) {
  # A tab spends much of its time waiting.
  mostTabs <- min(2 * settings$ncpu - 1, 8)
  outcomes <- vector("list", length(shots))
  queue <- seq_along(shots)
  running <- list()
  bar <- progressBar("Capturing")
  on.exit({
    for (task in running) {
      closeTab(task$tab)
    }
    bar$done()
  })
  while (length(queue) + length(running) > 0) {
    if (!browser$is_active()) {
      abort("browser", "The browser stopped unexpectedly.")
    }
    if (length(queue) > 0 && length(running) < mostTabs) {
      running <- c(running, startTask(browser, shots, queue[1], settings$seed))
      queue <- queue[-1]
    }
    # R's main event loop, so that a server in this very process can answer the browser.
    later::run_now(0.05)
    isOver <- vapply(running, hasEnded, NA, settings$webTimeout)
    for (task in running[isOver]) {
      closeTab(task$tab)
      outcomes[[task$index]] <-
        if (is.null(task$error)) save(task$index, task$picture) else list(error = task$error)
    }
    running <- running[!isOver]
    if (any(isOver)) bar$update(sum(lengths(outcomes) > 0), length(shots))
  }
  outcomes
}

# A *task* is a shot in progress. It ends with a `picture` or an `error`.
startTask <- function(browser, shots, index, seed) {
  task <- list2env(list(index = index, tab = newTab(browser), started = proc.time()[["elapsed"]]))
  then(
    captureShot(task$tab, shots[[index]], seed),
    function(picture) task$picture <- picture,
    function(error) task$error <- gsub("\\s+", " ", conditionMessage(error))
  )
  task
}

hasEnded <- function(task, timeout) {
  if (!is.null(task$picture) || !is.null(task$error)) {
    return(TRUE)
  }
  if (task$tab$crashed) {
    task$error <- "the page crashed"
  } else if (proc.time()[["elapsed"]] - task$started - task$tab$paused > timeout) {
    task$error <- sprintf(
      "timed out after %g seconds, waiting for %s",
      timeout,
      task$tab$waitingFor
    )
  }
  !is.null(task$error)
}

savePicture <- function(picture, shot, name, stage) {
  errors <- unlist(picture$scene$errors)
  isWidget <- !is.null(shot$widget)
  if (isWidget && length(errors) > 0) {
    return(list(error = paste("the widget's script failed:", errors[1])))
  }
  path <- tempfile("shot", stage, ".png")
  replaceFile(jsonlite::base64_dec(picture$png), path)
  # A widget's HTML holds ids that are new each time.
  source <- if (!isWidget && !is.null(picture$source)) digest(charToRaw(picture$source))
  # Only the page knows of a file that arrived but is unusable, such as a damaged image.
  lost <- unlist(c(picture$scene$lostFiles, picture$lost))
  list(
    page = list(path = path, name = name, job = shot$job, label = shot$label, source = source),
    mishaps = c(errors, sprintf("cannot load %.200s", lost))
  )
}

warnOfMishaps <- function(outcomes, shots) {
  mishaps <- unique(unlist(Map(outcomes, shots, f = function(outcome, shot) {
    sprintf("%s: %s", shot$job, outcome$mishaps)
  })))
  if (length(mishaps) > 0) warn("web_page", "A picture may be incomplete. ", listed(mishaps))
}
