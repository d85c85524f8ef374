# Decides what to try as tests. A *case* is one try:
#   id, name, package, label, uses  of the call that it is named for
#   script    its code: see record-script.R
#   recorded  what its values were
#   instead   the cases to try if this one fails
#   reason    why it cannot be a test, once that is known
#
# The unit is the picture: all the statements that drew a page are one case. A statement that
# draws nothing is a case of its own. A call inside a larger statement is made alone if it can be.
planCases <- function(recorder) {
  recording <- as.list(recorder)
  recording$steps <- markSteps(lapply(recorder$steps, judgeStep, recorder), recorder$isExact)
  steps <- recording$steps
  pages <- field(steps, "page", NA_real_)
  units <- unname(split(
    seq_along(steps),
    ifelse(is.na(pages), seq_along(steps), match(pages, pages))
  ))

  # From the end, since a layer, a plot or a setting needs no test if a later one uses it.
  cases <- list()
  used <- integer()
  for (own in rev(units)) {
    step <- steps[[own[1]]]
    isMeans <- !step$drew && (step$result$isPart || step$isSetting && !step$isDirect)
    if (!(isMeans && own %in% used)) {
      effects <- if (isPicture(step)) effectsFor(steps, min(own), max(own), draws = TRUE)
      sources <- setdiff(sliceOf(steps, own, effects)$steps, own)
      more <- unitCases(recording, own, sources)
      used <- c(used, if (length(more) > 0) sources)
      cases <- c(more, cases)
    }
  }
  c(cases, lapply(recorder$calls[hasCapture(recorder$calls)], callCase, recording$isExact))
}

isPicture <- function(step) step$drew || !is.null(step$result$drawnBy)

hasCapture <- function(calls) !vapply(calls, function(call) is.null(call$capture), NA)

# Adds a step's `needs`, whether it `isRepeatable`, and whether it `isDirect`: one call to a target.
judgeStep <- function(step, recorder) {
  if (!recorder$isExact) {
    step <- withErrorAsValue(step)
  }
  step$isDirect <- any(field(step$calls, "isDirect", NA))
  if (!recorder$isExact) {
    step$needs <- list(packages = step$packages)
    # A test has none of the files that lie beside a vignette.
    step$isRepeatable <- !any(codeNames(step$code)$strings %in% recorder$files)
    return(step)
  }
  isKnown <- function(name, home) identical(home, recorder$env)
  step$needs <- testNeeds(step$code, recorder$targets, recorder$env, isKnown = isKnown)
  isOwnFunction <- function(x) valueForm(x, recorder$targets) == "code"
  code <- c(step$code, lapply(Filter(isOwnFunction, step$inputs), definitionOf))
  # A path or a connection that was computed could lead to the user's files again.
  arguments <- unlist(lapply(step$calls, function(call) call$capture$arguments), recursive = FALSE)
  obstacles <- c(
    step$obstacle,
    step$needs$obstacle,
    unlist(lapply(arguments, function(argument) argument[["value"]]$obstacle)),
    unlist(lapply(Filter(is.character, step$inputs), pathObstacle))
  )
  step$isRepeatable <- length(obstacles) == 0 &&
    !any(vapply(step$calls, function(call) isTRUE(call$result$failed), NA)) &&
    !reachesOutside(code, step$needs) &&
    # Slow set-up is better stored than run in every test.
    (step$drew || step$isDirect || step$seconds < 5 && usesOnlyHarmless(code, recorder))
  step
}

# An example that shows an error with try() is tested for that error's message.
withErrorAsValue <- function(step) {
  error <- attr(step$result$value, "condition")
  if (isCallTo(step$code, "try") && inherits(error, "error") && length(step$calls) > 0) {
    attempt <- match.call(try, step$code)$expr
    step$code <- step$core <- call("tryCatch", attempt, error = quote(conditionMessage))
    step$result <- describeValue(conditionMessage(error))
    step$calls <- lapply(step$calls, function(call) call[names(call) != "capture"])
    step$isVisible <- step$isPrinted <- TRUE
  }
  step
}

# The cases for the steps `own`, which get their variables and settings from the steps `sources`.
unitCases <- function(recording, own, sources) {
  steps <- recording$steps
  calls <- callsIn(steps[own])
  draws <- isPicture(steps[[own[1]]])
  isWhole <- function(call) !isTRUE(call$result$isPart) || !is.null(call$result$drawnBy)
  # With `once`, calls that give the same arguments and options count as one.
  alone <- function(pick, once = FALSE) {
    unlist(
      recursive = FALSE,
      lapply(own, function(i) {
        picked <- Filter(function(call) !is.null(call$capture) && pick(call), steps[[i]]$calls)
        isRepeat <- once & duplicated(lapply(picked, `[`, c("id", "uses")))
        lapply(picked[!isRepeat], nestedCase, recording, i)
      })
    )
  }
  standsAlone <- function(call) {
    !call$isDirect && !call$isInner && !is.null(call$capture) && (call$beganPlot || !draws)
  }
  isPrinted <- !draws && !recording$isExact && length(steps[[own[1]]]$said$output) > 0
  if (length(calls) > 0 && !isPrinted && all(vapply(calls, standsAlone, NA))) {
    return(alone(function(call) TRUE))
  }
  subject <- Find(function(call) !is.null(call$label), calls) %||%
    Find(Negate(is.null), calls) %||%
    indirectSubject(recording, own, sources, draws)
  if (is.null(subject)) {
    return(list())
  }
  # The statements do not check the values of the calls inside them.
  givesValue <- function(call) {
    isPlain <- isFALSE(call$result$isPart) && !call$result$isNull
    isPlain && !call$isDirect && !call$isInner && !call$beganPlot
  }
  extras <- lapply(alone(givesValue, once = draws), c, isExtra = TRUE)
  instead <- alone(function(call) !givesValue(call) && (!draws || isWhole(call)))
  c(list(stepsCase(recording, own, subject, draws, instead)), extras)
}

callsIn <- function(steps) unlist(lapply(steps, `[[`, "calls"), recursive = FALSE)

# For statements that call no target, but use what one made, such as a layer, a function or a
# setting. Or they name something of the package's that has no hook.
indirectSubject <- function(recording, own, sources, draws) {
  steps <- recording$steps
  step <- steps[[own[1]]]
  isSeen <- draws ||
    length(step$said$output) > 0 ||
    is.call(step$core) && !step$result$isPart && !step$result$isNull
  if (!isSeen) {
    return(NULL)
  }
  maker <- Find(function(call) isTRUE(call$result$isOpaque), callsIn(steps[sources])) %||%
    Find(Negate(is.null), callsIn(Filter(function(step) step$isEffect, steps[sources])))
  package <- if (!recording$isExact) recording$package
  hasMethods <- function(step) step$result$isOpaque || isS4(step$result$value)
  related <- c(steps[own], if (draws) steps[sources] else Filter(hasMethods, steps[sources]))
  named <- unlist(lapply(related, function(step) all.names(step$code)))
  name <- intersect(named, if (!is.null(package)) getNamespaceExports(package))[1]
  maker %||%
    if (isTRUE(!is.na(name))) list(id = paste0(package, "::", name), name = name, package = package)
}

stepsCase <- function(recording, own, subject, draws, instead) {
  steps <- recording$steps
  shown <- Find(function(i) length(steps[[i]]$calls) > 0, own) %||% own[1]
  case <- c(subject[c("id", "name")], list(package = subject$package, draws = draws))
  case$label <- shortText(steps[[shown]]$core)
  if (!all(field(steps[own], "isRepeatable", NA))) {
    return(c(case, list(reason = "its code depends on files or on the session", instead = instead)))
  }
  effects <- effectsFor(steps, min(own), max(own), draws)
  choices <- list(effects, intersect(effects, which(field(steps, "isSetting", NA))), integer())
  if (!recording$isExact) {
    isQuiet <- function(step) !step$drew && step$isRepeatable && !step$isIdle
    choices <- c(choices, list(Filter(function(i) isQuiet(steps[[i]]), seq_len(max(own)))))
  }
  slices <- unique(lapply(choices, function(settings) {
    tidySlice(sliceOf(steps, own, settings), steps)
  }))
  for (i in rev(seq_along(slices))) {
    script <- stepsScript(recording, own, slices[[i]])
    case$uses <- unlist(lapply(callsIn(steps[slices[[i]]$steps]), `[[`, "uses"))
    case$script <- script[names(script) != "recorded"]
    case$recorded <- if (i == 1 || recording$isExact) {
      Map(expectedValue, script$recorded, list(if (recording$isExact) case$name))
    }
    # A later choice is only another try at the same thing, so the first reason stands.
    instead <- list(c(case, list(instead = instead, isRetry = i > 1)))
  }
  instead[[1]]
}
