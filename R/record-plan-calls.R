# The cases that make one captured call alone: see record-plan.R.

# The case for a call inside step `i`: with the earlier code as its set-up, or else with values.
nestedCase <- function(call, recording, i) {
  plain <- callCase(call, recording$isExact)
  if (!is.null(plain$reason)) {
    return(plain)
  }
  steps <- recording$steps
  inputs <- steps[[i]]$inputs
  isInput <- function(name) {
    item <- plain$needs$variables[[name]]
    !name %in% c(steps[[i]]$sets, steps[[i]]$changes) &&
      (!isFALSE(item$holdsCode) || identical(item$data, inputs[[name]]))
  }
  makes <- Filter(isInput, intersect(names(plain$needs$variables), names(inputs)))
  effects <- effectsFor(steps, i, i, steps[[i]]$drew)
  slice <- sliceOf(steps, NULL, effects, inputs[makes], at = i)
  if (length(slice$steps) == 0) {
    return(plain)
  }
  context <- c(sliceContext(recording, slice), list(makes = makes))
  if (!recording$isExact) {
    context$needs <- mergeNeeds(context$needs, steps[[i]]$needs)
  }
  c(callCase(call, recording$isExact, context), list(instead = list(plain)))
}

callCase <- function(call, isExact, context = NULL) {
  capture <- call$capture
  if (!isExact) {
    capture$arguments <- lapply(capture$arguments, withoutLoopCode)
  }
  case <- c(call[c("id", "name")], list(package = call$package, uses = call$uses))
  case$label <- writtenCall(capture)
  case$reason <- if (isTRUE(capture$result$failed)) "it failed when it was recorded"
  case$reason <- case$reason %||% capture$obstacle
  if (!is.null(case$reason)) {
    return(case)
  }
  if (call$beganPlot) {
    capture$result$drawnBy <- NULL
  }
  if (!isExact) {
    capture$seed <- NULL
  }
  if ("value" %in% names(capture$result) && is.null(capture$result$drawnBy)) {
    case$recorded <- list(expectedValue(capture$result$value, if (isExact) case$name))
  }
  capture$result$value <- NULL
  case$draws <- call$beganPlot || !is.null(capture$result$drawnBy)
  case <- c(case, list(capture = capture, context = context, checksArguments = isExact))
  withPins(case, initialPins(capture), labelled = isExact)
}

withPins <- function(case, pinned, labelled = TRUE) {
  case$pinned <- pinned
  case$script <- capturedScript(case$capture, pinned, labelled, case$context)
  case$needs <- case$script$needs
  case$script$needs <- NULL
  case$script$checks <- if (case$checksArguments) argumentsToCheck(case$capture, pinned)
  case
}

# What lapply() and its kin call an argument means nothing to a reader.
withoutLoopCode <- function(argument) {
  if ("value" %in% names(argument) && isTRUE(grepl("^(X|dots)[[][[]", argument$code))) {
    argument$code <- NULL
  }
  argument
}
