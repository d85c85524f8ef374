#' Write tests from code that already runs
#'
#' `gdiffRecord()` runs some code and notes its calls to `functions`. `startRecording()` and
#' `stopRecording()` do the same for work at the console, and [gdiffRecordPackage()] for a
#' package's examples. [gdiffPrune()] then keeps the few calls that matter, and
#' [gdiffWriteTests()] writes them as testthat files.
#'
#' The code runs as it would otherwise: no argument is evaluated early or twice, and the
#' functions are put back afterwards, also after an error. Only outermost calls are kept, and
#' equal calls once. An open device is made to keep its display list, which tells what adds to a
#' page. Primitives and S4 generics and methods cannot be recorded.
#'
#' The unit of a test is the picture. A call that adds to a plot is kept with the statements that
#' drew that page, and a layer, a theme or a panel function with the plot that uses it. That takes
#' the statements of a braced block, a script or the console. Inside a function,
#' `startRecording()` sees only single calls.
#'
#' A call keeps its arguments as they were written, with the earlier statements that made its
#' variables, the settings such as `par()` and `options()`, and the random state. So labels,
#' formulas and tidy evaluation work as they did. Code that would not give the same value again,
#' such as `read.csv("data.csv")`, is replaced by the value that it had. So are variables from
#' before the recording, and set-up that took over five seconds or that used a package other than
#' R's own, those recorded, and a few that only compute and draw, such as ggplot2 and dplyr.
#'
#' Every call is then replayed in a clean process and an empty directory, with packages from the
#' libraries that they were loaded from. Side effects of the functions, and of the statements kept
#' with them, happen again. A call is left out, and listed with the reason, if it:
#'
#' * fails;
#' * needs a connection, an external pointer or an absolute path, or writes files;
#' * draws nothing, and returns another value than it did, returns only a function or an
#'   environment, or changes the session (its options or palette, for instance);
#' * draws or returns something else when the clock is moved on.
#'
#' @param code An expression, or the path of a script. Either runs in the calling environment.
#'   A script's visible values are printed, as by `Rscript`.
#' @param functions Names of functions, as `"fun"` or `"pkg::fun"`, or names of packages, which
#'   stand for their exports and S3 methods. Quotes are optional for functions. Where a name could
#'   be either, write `"pkg::fun"` or `"package:pkg"`. `code` may define the functions itself.
#' @param ... `ncpu`, and the `timeout` for one replay: see [gdiffArguments].
#' @return An object of class `gdiffCalls`, with one element for each test that it can give. Subset
#'   it with `[`. `as.data.frame()` gives a row for each, and for each call that was left out: the
#'   function `fun`, the `call`, its `status` (`"plot"`, `"value"` or `"left out"`), the `reason`,
#'   the `test` that it will be and, after pruning, what it was `keptFor`.
#' @examples
#' bars <- function(x, sorted = FALSE) barplot(if (sorted) sort(x) else x)
#' if (requireNamespace("testthat", quietly = TRUE)) {
#'   pdf(NULL)
#'   calls <- gdiffRecord(functions = "bars", {
#'     bars(1:3)
#'     bars(c(4, 1, 2))
#'     bars(precip, sorted = TRUE)
#'   })
#'   dev.off()
#'   gdiffWriteTests(gdiffPrune(calls), tempfile())
#' }
#' @export
gdiffRecord <- function(code, functions, ...) {
  settings <- replaySettings(...)
  if (missing(code)) {
    abort("argument", "`code` is missing.", hint = "Give an expression, or the path of a script.")
  }
  names <- functionNames(substitute(functions), functions, parent.frame())
  written <- substitute(code)
  # Where the code was written, which is further up if it came through `...`.
  env <- rlang::quo_get_env(rlang::enquo0(code))
  recorder <- beginRecording(names, if (identical(env, emptyenv())) parent.frame() else env)
  on.exit(endRecording(recorder))
  if (isCallTo(written, "{")) {
    runBlock(as.list(written)[-1], recorder)
  } else {
    value <- runStep(recorder, written, code)
    if (!recorder$hasSeenCall) runIfCode(value, recorder)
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
  if (identical(env, globalenv())) {
    watchConsole(recorder)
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
  if (length(lost) > 0 && identical(the$callRecorder, recorder)) {
    warn("redefined", "Calls to ", listed(lost), " were not recorded once it was defined again.")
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
