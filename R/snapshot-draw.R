# Draws the `fig` of expect_gdiff(), whose `code` is a quosure. Returns:
#   value           of that code
#   recordings      the display lists of its pages, if the judge can take them for its SVG files
#   finish()        its `pages`, and the `info` on the session that drew them
#   redraw(device)  the pages of another device
drawSnapshot <- function(code, title, settings, stage) {
  expression <- rlang::quo_get_expr(code)
  env <- rlang::quo_get_env(code)
  session <- settings$session$test
  isHere <- drawsInThisProcess(session)
  value <- NULL
  isValueLeft <- FALSE
  figure <- function() {
    result <- withVisible(eval(expression, env))
    value <<- result$value
    isValueLeft <<- isFigure(value) && (!isHere || !result$visible || isWebFigure(value))
    if (isValueLeft || !isFigure(value)) {
      invisible()
    } else if (is.function(value)) {
      value()
    } else {
      value
    }
  }
  draw <- function(devices = settings$device$test, where = session) {
    drawer <- if (drawsInThisProcess(where) && is.function(figure)) drawHere else drawThere
    list2env(drawer(figure, list(devices = devices, session = where), title, settings, stage))
  }
  finish <- function(drawn) {
    drawn$finished <- drawn$finished %||%
      finishSnapshot(drawn, title, settings, !is.function(value))
    drawn$finished
  }

  drawn <- draw(where = if (isHere) session else currentSession())
  if (isValueLeft || !isHere) {
    hasInk <- tryCatch(is.list(finish(drawn)), gdiff_error_nothing_drawn = function(error) FALSE)
    # If the code drew nothing itself, its value is the figure, even an invisible one.
    if (isValueLeft && !hasInk) {
      figure <- value
      drawn <- draw()
    } else if (!isHere) {
      figure <- as.function(list(expression), env)
      drawn <- draw()
    } else {
      drawn$recordings <- NULL
    }
  }
  list(
    value = value,
    recordings = drawn$recordings,
    finish = function() finish(drawn),
    redraw = function(device) finish(draw(list(device)))$pages
  )
}

# Both return `side()`, which gives what drawSides() does.

# A passing test needs no pool, no description of the session and no finished file, and those
# would take longer than a simple plot.
drawHere <- function(figure, side, title, settings, stage) {
  job <- list(name = "page", stem = "page", stems = "page", figure = figure)
  job$prefix <- file.path(stage, "job")
  devices <- lapply(side$devices, deviceForSession, thisProcess)
  setup <- list(devices = devices, seed = settings$seed, keepsVariables = TRUE)
  openings <- worker$drawJob(job, setup)$openings
  only <- if (length(devices) == 1 && length(openings[[1]]) == 1) openings[[1]][[1]]
  isSvg <- isPortable(devices[[1]]) && devices[[1]]$suffix == ".svg"
  list(
    recordings = if (isSvg) file.path(only$dir, only$files),
    side = function() {
      side$source <- figureSource(figure, "page")
      list(files = stageFiles(openings, job, side), required = "page", info = describeThisSession())
    }
  )
}

thisProcess <- structure(list(), class = "gdiffThisProcess")

drawThere <- function(figure, side, title, settings, stage) {
  side$source <- figureSource(figure, "page")
  drawn <- tryCatch(
    drawSides(list(figure = side), settings, stage)$figure,
    # A test shows the figure's own error.
    gdiff_error_figure = function(error) stop(error$parent %||% error)
  )
  for (failure in drawn$failures) {
    figureFailed(title, "figure", failure$message)
  }
  list(side = function() drawn)
}

finishSnapshot <- function(drawn, title, settings, isPlotObject) {
  side <- drawn$side()
  # Building a plot object can measure text, which begins a page that the plot then leaves.
  side$dropsBlankStart <- isPlotObject
  tryCatch(
    finishSides(list(side), settings)[[1]],
    gdiff_error_nothing_drawn = function(error) nothingDrawn(title)
  )
}
