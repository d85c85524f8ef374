figureSource <- function(x, name) {
  if (isWebFigure(x)) {
    return(webSource(x, name))
  }
  namedFigures(stats::setNames(list(checkFigure(x)), name))
}

# Functions and plot objects. It is an error if one that is `required` draws nothing.
namedFigures <- function(figures, required = names(figures)) {
  newSource(c("figureSource", "jobSource"), figures = figures, required = required)
}

isFigure <- function(x) {
  is.function(x) || isWebFigure(x) || is.object(x) && !is.data.frame(x) && !is.atomic(x)
}

checkFigure <- function(x, name = "x") {
  if (!isFigure(x)) {
    badArgument(
      name,
      "a function of no arguments or a plot object",
      x,
      hint = if (is.list(x)) {
        "For two figures, name them: list(control = f, test = g)."
      } else {
        "For code that draws, wrap it in a function: function() plot(1)."
      }
    )
  }
  x
}

#' @export
firstJobs.figureSource <- function(source, session) {
  records(name = names(source$figures), names = names(source$figures))
}

#' @export
workerNeeds.figureSource <- function(source) {
  newWorkerNeeds(figures = source$figures, mostWorkers = 1, isolated = FALSE)
}

# A figure is all that its call draws, so its warnings and its failure are the call's.
#' @export
checkReply.figureSource <- function(source, reply, job, side) {
  for (message in reply$warnings) {
    warning(message, call. = FALSE)
  }
  if (!is.null(reply$error)) figureFailed(job$name, side$role, reply$error, reply$condition)
}

#' @export
plainFunctions.figureSource <- function(source) source$figures

figureFailed <- function(name, role, message, parent = NULL) {
  where <- if (role %in% sideNames) paste(" for the", role, "output")
  abort("figure", "Drawing '", name, "'", where, " failed: ", message, data = list(parent = parent))
}
