#' Add a kind of session
#'
#' Make the session with `gdiffSession()`, and write a `generateOutput()` method for its class.
#' The method sets up what it needs, calls `gdiffGenerateOutput()` wherever the drawing is to
#' happen, and sees that the files end up in `dir`. That is a staging directory: gdiff puts its
#' contents in place once the method returns.
#'
#' @param class The session's class.
#' @param ... Fields to keep in the session.
#' @param session A session.
#' @param codeFun A function of no arguments that returns a named list of functions to draw.
#' @param dir The directory to draw in.
#' @param device,clean,ncpu See [gdiffArguments].
#' @return `gdiffSession()` returns a session, and the others the paths of the files.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' generateOutput.commaSession <- function(session, codeFun, dir, device, clean, ncpu) {
#'   old <- options(OutDec = ",")
#'   on.exit(options(old))
#'   gdiffGenerateOutput(codeFun, dir, device, clean, ncpu)
#' }
#' f <- function() plot(1)
#' gdiff(f, session = list(control = currentSession(), test = gdiffSession("commaSession")))
#' \dontshow{setwd(home)}
#' @export
gdiffSession <- function(class, ...) {
  structure(list(...), class = c(checkStrings(class), "gdiffSession"))
}

#' @rdname gdiffSession
#' @export
generateOutput <- function(session, codeFun, dir, device, clean, ncpu) {
  UseMethod("generateOutput", checkSession(session))
}

#' @export
generateOutput.gdiffSession <- function(
  session,
  codeFun,
  dir,
  device = pngDevice(),
  clean = TRUE,
  ncpu = 1
) {
  if (!isBuiltInSession(session)) {
    method <- paste0("generateOutput.", class(session)[1])
    class(session) <- class(session)[-1]
    if (!isBuiltInSession(session)) {
      abort("session", "There is no method ", method, "().", hint = "See ?gdiffSession.")
    }
  }
  plan <- attr(checkFunction(codeFun), "plan") %||% list(source = generatedSource(codeFun))
  given <- c(list(device = device, session = session, clean = clean, ncpu = ncpu), plan$settings)
  drawOnly(plan$source, dir, readSettings(given, argumentNames$output))
}

#' @rdname gdiffSession
#' @export
gdiffGenerateOutput <- function(codeFun, dir, device = pngDevice(), clean = TRUE, ncpu = 1) {
  generateOutput(currentSession(), codeFun, dir, device, clean, ncpu)
}

generatedSource <- function(codeFun) {
  figures <- codeFun()
  if (!is.list(figures) || !isStrings(names(figures)) || anyDuplicated(names(figures))) {
    badArgument("codeFun()", "a list of functions with distinct names", figures)
  }
  namedFigures(lapply(figures, checkFigure, "codeFun()"), if (length(figures) == 1) names(figures))
}

drawInCustomSession <- function(side, settings) {
  codeFun <- codeGenerator(side$source)
  # gdiffGenerateOutput() takes the plan instead, which keeps the seed and isolates the jobs.
  attr(codeFun, "plan") <- list(source = side$source, settings = settings[c("seed", "timeout")])
  withCallingHandlers(
    generateOutput(side$session, codeFun, side$stage, side$devices, TRUE, settings$ncpu),
    gdiff_warning_failed_jobs = function(warning) invokeRestart("muffleWarning")
  )
  manifest <- engine("manifest", side$stage)
  entries <- manifest$files
  if (length(entries) == 0) {
    entries <- records(
      name = setdiff(
        list.files(side$stage, recursive = TRUE),
        c(sessionFiles, "gdiff-manifest.json")
      )
    )
  }
  if (length(entries) + length(manifest$failures) == 0 && length(side$source$required) > 0) {
    abort(
      "nothing_drawn",
      "generateOutput() left no pages in `dir` for the session of class ",
      class(side$session)[1],
      "."
    )
  }
  list(
    pages = lapply(entries, function(entry) c(entry, path = file.path(side$stage, entry$name))),
    failures = manifest$failures,
    info = readSessionInfo(side$stage)
  )
}

codeGenerator <- function(source) {
  force(source)
  function() plainFunctions(source)
}
