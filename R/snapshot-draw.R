# Draws the `fig` of expect_gdiff(), whose `code` is a quosure. Returns the `value` of that code,
# its `pages`, the `info` on the session that drew them, and `redraw(device)`, which gives the
# pages of another device.
drawSnapshot <- function(code, title, settings, stage) {
  expression <- rlang::quo_get_expr(code)
  env <- rlang::quo_get_env(code)
  session <- settings$session$test
  isHere <- drawsInThisProcess(session)
  value <- NULL
  isValueDrawn <- FALSE
  figure <- function() {
    result <- withVisible(eval(expression, env))
    value <<- result$value
    isValueDrawn <<- isHere && result$visible && isFigure(value) && !isWebFigure(value)
    if (!isValueDrawn) {
      invisible()
    } else if (is.function(value)) {
      value()
    } else {
      value
    }
  }
  # Its pages and `info`, or NULL if it drew nothing.
  draw <- function(session, devices = settings$device$test) {
    side <- list(source = figureSource(figure, "page"), devices = devices, session = session)
    drawn <- drawFigureSide(side, title, settings, stage)
    # Building a plot object can measure text, which begins a page that the plot then leaves.
    drawn$figure$dropsBlankStart <- !is.function(value)
    tryCatch(finishSides(drawn, settings)$figure, gdiff_error_nothing_drawn = function(error) NULL)
  }

  drawn <- draw(if (isHere) session else currentSession())
  if (is.null(drawn) && !isValueDrawn && isFigure(value)) {
    # The code drew nothing itself, so its value is the figure, even if that was invisible.
    figure <- value
    drawn <- draw(session)
  } else if (!is.null(drawn) && !isHere) {
    figure <- as.function(list(expression), env)
    drawn <- draw(session)
  }
  if (is.null(drawn)) {
    nothingDrawn(title)
  }
  redraw <- function(device) draw(session, list(device))$pages
  list(value = value, pages = drawn$pages, info = drawn$info, redraw = redraw)
}

# A test shows the figure's own error.
drawFigureSide <- function(side, title, settings, stage) {
  drawn <- tryCatch(
    drawSides(list(figure = side), settings, stage),
    gdiff_error_figure = function(error) stop(error$parent %||% error)
  )
  for (failure in drawn$figure$failures) {
    figureFailed(title, "figure", failure$message)
  }
  drawn
}
