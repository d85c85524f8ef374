#' Draw a figure in two settings and compare the pictures
#'
#' `gdiff()` draws control output and test output, and compares them. `gdiffOutput()` only
#' draws, into one directory.
#'
#' Output is put in place only once it is complete, so a failure leaves the earlier output
#' whole. gdiff replaces only files that it wrote itself.
#'
#' A figure cannot see, draw on or close your graphics devices. After each figure, gdiff restores
#' global variables, the search path, options, environment variables, the locale, the library
#' paths, hooks, the working directory, random numbers, the palette, the devices' options, and the
#' themes and defaults of ggplot2 and lattice. It does not unload packages, remove registered
#' methods or fonts, or undo changes to files and to environments other than the workspace. If
#' the control makes such changes, draw with `session = localSession()`, which gives each side an
#' R of its own.
#'
#' It is an error if a figure draws nothing, or only a bare background, on any of the devices.
#'
#' @param x A *figure*: a function of no arguments, a plot object (ggplot, lattice, grob or
#'   recorded plot), a [webPage()] or an object that it takes. A function that
#'   visibly returns a plot object has it drawn. `gdiff()` also
#'   takes `list(control = , test = )`, where `NULL` leaves that side's directory as it is.
#' @param name What the files' names start with. The default is the name of `x`, or `"figure"`.
#'   It is made safe for any file system.
#' @param dir The directory to draw in. It is created if need be.
#' @param ... See [gdiffArguments].
#' @return `gdiff()` returns a [gdiffComparison], or `NULL` if `compare = FALSE`.
#'   `gdiffOutput()` returns the paths of the files.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' f <- function() plot(1)
#' g <- function() plot(1, main = "One")
#' gdiff(f)
#' gdiff(list(control = f, test = g), name = "point")
#'
#' # Now against a baseline that was drawn earlier
#' gdiffOutput(f, "Baseline")
#' gdiff(list(control = NULL, test = f), name = "f", controlDir = "Baseline")
#' \dontshow{setwd(home)}
#' @export
gdiff <- function(x, name, ...) {
  if (missing(name)) {
    name <- figureName(substitute(x))
  }
  checkString(name)
  settings <- readSettings(list(...), argumentNames$all)
  figures <- perSide(x, "x")
  if (is.null(x)) {
    checkFigure(x)
  }
  drawAndCompare(lapply(figures, function(x) if (!is.null(x)) figureSource(x, name)), settings)
}

#' @rdname gdiff
#' @export
gdiffOutput <- function(x, dir, name, ...) {
  if (missing(name)) {
    name <- figureName(substitute(x))
  }
  drawOnly(figureSource(x, checkString(name)), dir, readSettings(list(...), argumentNames$output))
}

# A *side* is a source, and where and how it is drawn.
newSide <- function(role, source, directory, settings) {
  list(
    source = source,
    directory = directory,
    clean = settings$clean[[role]],
    devices = settings$device[[role]],
    session = settings$session[[role]]
  )
}

drawAndCompare <- function(sources, settings) {
  directories <- resolveDirectories(
    control = settings$controlDir,
    test = settings$testDir,
    compare = settings$compareDir
  )
  isDrawn <- !vapply(sources, is.null, NA)
  if (settings$compare) {
    for (role in sideNames[!isDrawn]) {
      checkDirectoriesExist(directories[[role]], role)
    }
    if (!settings$clean$compare) engine("checkUnused", directories$compare[[1]]$path)
  }
  sides <- sapply(sideNames[isDrawn], simplify = FALSE, function(role) {
    newSide(role, sources[[role]], directories[[role]][[1]], settings)
  })
  drawn <- writeSides(sides, settings)
  warnOfIdleLibraries(sides, drawn)
  if (!settings$compare) {
    return(invisible())
  }
  withRecipe(compareDirectories(directories, settings, drawn), sides, drawn, settings)
}

drawOnly <- function(source, dir, settings) {
  checkString(if (!missing(dir)) dir, "dir")
  for (name in c("device", "session")) {
    if (!identical(settings[[name]]$control, settings[[name]]$test)) {
      abort("argument", "`", name, "` cannot name two sides, because only one is drawn here.")
    }
  }
  side <- newSide("control", source, resolveDirectories(output = dir)$output[[1]], settings)
  drawn <- writeSides(list(output = side), settings)$output
  warnOfFailures(drawn$failures, "job")
  pagePaths(dir, drawn$pages)
}

# For failures that no comparison will report.
warnOfFailures <- function(failures, noun) {
  if (length(failures) > 0) {
    causes <- paste0(field(failures, "job"), ": ", field(failures, "message"))
    warn("failed_jobs", counted(length(failures), noun), " failed. ", listed(causes))
  }
}

pagePaths <- function(dir, pages) {
  names <- field(pages, "name")
  file.path(sub("/+$", "", dir), names[pageOrder(names)])
}

# Draws the sides, and only then puts their files in place.
writeSides <- function(sides, settings) {
  for (side in sides) {
    if (!side$clean) engine("checkUnused", side$directory$path)
  }
  stage <- scratchDirectory()
  on.exit(removeDirectory(stage))
  drawn <- finishSides(drawSides(sides, settings, stage), settings)
  outputs <- lapply(names(sides), function(role) {
    list(
      dir = sides[[role]]$directory$path,
      clean = sides[[role]]$clean,
      session = serialize(drawn[[role]]$info, NULL, version = 2),
      pages = drawn[[role]]$pages,
      failures = drawn[[role]]$failures,
      jobs = sides[[role]]$replaces
    )
  })
  publishOutputs(outputs, settings)
  drawn
}
