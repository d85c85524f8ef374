#' Write tests from code that already runs
#'
#' `gdiffRecord()` runs some code and notes its calls to `functions`. `startRecording()` and
#' `stopRecording()` do the same for work at the console. [gdiffPrune()] then keeps the few calls
#' that matter, and [gdiffWriteTests()] writes them as testthat files.
#'
#' The code runs as it would otherwise: no argument is evaluated early or twice, and the
#' functions are put back afterwards, also after an error. Only outermost calls are kept, and
#' equal calls once. Primitives and S4 generics and methods cannot be recorded.
#'
#' A call keeps its arguments as they were written, with the variables that they use and the
#' random state, so labels, formulas and tidy evaluation work as they did. An argument that would
#' not give the same value again, such as `read.csv("data.csv")`, is kept as the value it had.
#' Options, `par()` and the palette are not kept.
#'
#' Every call is then replayed twice, in clean processes and empty directories, with packages
#' from the libraries that they were loaded from. Side effects of the functions happen again. A
#' call is left out, and listed with the reason, if it:
#'
#' * fails, or adds to an earlier plot;
#' * needs a connection, an external pointer or an absolute path, or writes files;
#' * draws nothing, and returns another value than it did, returns a function or an environment,
#'   or changes the session (its options or palette, for instance);
#' * draws or returns something else when the clock is moved on.
#'
#' @param code An expression, or the path of a script. Either runs in the calling environment.
#'   A script's visible values are printed, as by `Rscript`.
#' @param functions Names of functions, as `"fun"` or `"pkg::fun"`, or names of packages, which
#'   stand for their exports and S3 methods. Quotes are optional for functions. Where a name could
#'   be either, write `"pkg::fun"` or `"package:pkg"`. `code` may define the functions itself.
#' @param ... `ncpu`, and the `timeout` for one replay: see [gdiffArguments].
#' @return An object of class `gdiffCalls`, with one element for each call that was kept. Subset
#'   it with `[`. `as.data.frame()` gives a row for every call, kept or not: the function `fun`,
#'   the `call`, its `status` (`"plot"`, `"value"` or `"left out"`) and the `reason`.
#' @examples
#' bars <- function(x, sorted = FALSE) barplot(if (sorted) sort(x) else x)
#' pdf(NULL)
#' calls <- gdiffRecord(functions = "bars", {
#'   bars(1:3)
#'   bars(c(4, 1, 2))
#'   bars(precip, sorted = TRUE)
#' })
#' dev.off()
#' if (requireNamespace("covr", quietly = TRUE)) calls <- gdiffPrune(calls)
#' gdiffWriteTests(calls, tempfile())
#' @export
gdiffRecord <- function(code, functions, ...) {
  settings <- replaySettings(...)
  if (missing(code)) {
    abort("argument", "`code` is missing.", hint = "Give an expression, or the path of a script.")
  }
  env <- parent.frame()
  recorder <- beginRecording(functionNames(substitute(functions), functions, env), env)
  on.exit(endRecording(recorder))
  written <- substitute(code)
  value <- if (definesTargets(written, recorder)) runWatching(written, recorder) else code
  if (!isCallTo(written, "{") && !recorder$hasSeenCall) {
    runIfCode(value, recorder)
  }
  endRecording(recorder)
  reportUndefined(recorder)
  replayRecording(recorder, settings)
}

#' @rdname gdiffRecord
#' @export
startRecording <- function(functions) {
  env <- parent.frame()
  recorder <- beginRecording(functionNames(substitute(functions), functions, env), env)
  if (length(recorder$undefined) > 0) {
    endRecording(recorder)
    reportUndefined(recorder)
  }
  the$started <- recorder
  invisible()
}

#' @rdname gdiffRecord
#' @export
stopRecording <- function(...) {
  settings <- replaySettings(...)
  if (is.null(the$started)) {
    abort("recording", "Nothing is being recorded.", hint = "Call startRecording() first.")
  }
  warnOfRedefinitions(the$started)
  endRecording(the$started)
  calls <- replayRecording(the$started, settings)
  # Only now, so that an interrupted replay can be tried again.
  the$started <- NULL
  calls
}

warnOfRedefinitions <- function(recorder) {
  isLost <- function(target) !identical(target$home[[target$name]], target$hooked)
  lost <- names(Filter(isLost, recorder$targets))
  if (length(lost) > 0 && identical(the$recorder, recorder)) {
    warn("redefined", "Calls to ", listed(lost), " were not recorded once it was defined again.")
  }
}

definesTargets <- function(code, recorder) {
  mayDefine <- length(recorder$undefined) > 0 || any(recorder$names %in% codeNames(code)$assigned)
  isCallTo(code, "{") && mayDefine
}

# Runs a block, and looks for newly defined functions before each of its statements.
runWatching <- function(block, recorder) {
  watch <- as.call(list(function() hookTargets(recorder)))
  statements <- lapply(as.list(block)[-1], function(statement) list(watch, statement))
  eval(as.call(c(quote(`{`), unlist(statements, recursive = FALSE))), recorder$env)
}

# `code` may have evaluated to the real thing: quoted code, or the path of a script.
runIfCode <- function(value, recorder) {
  if (is.expression(value) || is.call(value) && !is.object(value)) {
    runWatching(as.call(c(quote(`{`), value)), recorder)
  } else if (is.character(value)) {
    if (!utils::file_test("-f", checkString(value, "code"))) {
      abort("argument", "The script '", value, "' does not exist.")
    }
    for (statement in parse(value, keep.source = FALSE, encoding = "UTF-8")) {
      hookTargets(recorder)
      result <- withVisible(eval(statement, recorder$env))
      if (result$visible) print(result$value)
    }
  }
}

reportUndefined <- function(recorder) {
  if (length(recorder$undefined) == 0) {
    return()
  }
  problem <- paste0("There is no function or package called '", recorder$undefined[1], "'.")
  if (recorder$hasSeenCall) {
    warn("unknown_function", problem)
  } else {
    abort("argument", problem, hint = "Check the spelling, or write it as \"pkg::fun\".")
  }
}
