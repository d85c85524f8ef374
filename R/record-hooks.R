# A *recorder* hooks its targets, and notes their outermost calls.

# A recording of the user's session `isExact`: its tests must do just what was recorded, and may
# repeat only what is harmless. A package's examples are made to be run again.
beginRecording <- function(names, env, isExact = TRUE) {
  if (!is.null(the$callRecorder)) {
    abort("recording", "A recording is already running.", hint = "End it with stopRecording().")
  }
  # The hooks must not load a package in the middle of the user's code.
  loadNamespace("rlang")
  recorder <- list2env(list(
    names = names,
    undefined = names,
    env = env,
    isExact = isExact,
    targets = list(),
    calls = list(),
    steps = list(),
    plots = logical(),
    captured = 0,
    isPrinting = FALSE,
    seen = new.env(),
    hasSeenCall = FALSE
  ))
  the$callRecorder <- recorder
  on.exit(if (is.null(returnValue())) endRecording(recorder))
  hookTargets(recorder)
  watchPlots(recorder)
  recorder
}

endRecording <- function(recorder) {
  if (identical(the$callRecorder, recorder)) {
    the$callRecorder <- NULL
    closeCall(recorder)
    # An example's process ends with it.
    if (recorder$isExact) {
      swapTargets(recorder$targets, "hooked", "original")
    }
    unwatchPlots(recorder)
  }
}

# Hooks the functions that have appeared, or been defined again, since the last look.
hookTargets <- function(recorder) {
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  plain <- Filter(function(target) is.null(target$package), recorder$targets)
  names <- c(recorder$undefined, field(plain, "name"))
  found <- lapply(names, targetsNamed, recorder$env)
  recorder$undefined <- intersect(recorder$undefined, names[vapply(found, is.null, NA)])
  fresh <- list()
  for (target in unlist(found, recursive = FALSE)) {
    target$original <- target$home[[target$name]]
    if (!identical(target$original, recorder$targets[[target$id]]$hooked)) {
      target$hooked <- the$hooked[[target$id]] %||% withHook(target$original, target$id)
      recorder$targets[[target$id]] <- fresh[[target$id]] <- target
    }
  }
  swapTargets(fresh, "original", "hooked")
}

swapTargets <- function(targets, from, to) {
  names(targets) <- field(targets, "name")
  homes <- vapply(targets, function(target) rlang::obj_address(target$home), "")
  for (group in split(targets, homes)) {
    replaceFunctions(lapply(group, `[[`, from), lapply(group, `[[`, to), group[[1]]$home)
  }
}

# The hooks may themselves call a recorded function, so each starts with primitives alone.
enterCall <- function(id) {
  recorder <- the$callRecorder
  if (is.null(recorder) || recorder$isBusy || !is.null(recorder$passed[[id]])) {
    return()
  }
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  target <- recorder$targets[[id]]
  open <- recorder$open
  depth <- sys.nframe() - 1
  frame <- parent.frame()
  caller <- parent.frame(2)
  if (is.null(target)) {
    return()
  }
  if (recorder$captured > mostCaptures && !recorder$isExact) {
    recorder$passed[[id]] <- TRUE
    return()
  }
  if (!is.null(open) && open$depth < depth && identical(sys.frame(open$depth), open$frame)) {
    # A call in the arguments of another is tested with that one.
    if (identical(caller, open$caller) && !open$isInner) {
      noteNestedUses(recorder, target, sys.call(-1), frame)
    }
    return()
  }
  closeCall(recorder)
  recorder$hasSeenCall <- TRUE
  home <- topenv(caller)
  isInner <- recorder$isPrinting ||
    !recorder$isExact && isNamespace(home) && !isBaseNamespace(home)
  open <- if (recorder$isExact || !isInner && recorder$captured < mostCaptures) {
    openCall(target, sys.call(-1), frame, caller)
  } else {
    # A method may be called for each part of a plot, and one call says enough.
    recorder$passed[[id]] <- if (recorder$isPrinting) TRUE
    recorder$captured <- recorder$captured + !isInner
    list(target = target, frame = frame, caller = caller)
  }
  recorder$open <- c(open, depth = depth, isInner = isInner, plots = length(recorder$plots))
  do.call(on.exit, list(leaveHook(), TRUE), envir = frame)
}

# An example's statement that makes more calls than this is tested whole.
mostCaptures <- 12

noteNestedUses <- function(recorder, target, call, frame) {
  parameters <- as.character(names(formals(target$original)))
  uses <- guarded(argumentUses(target, suppliedArguments(parameters, call, frame)))
  recorder$open$uses <- union(recorder$open$uses, if (is.character(uses)) uses)
}

leaveCall <- function() {
  recorder <- the$callRecorder
  if (is.null(recorder) || recorder$isBusy) {
    return()
  }
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  if (identical(parent.frame(), recorder$open$frame)) {
    value <- returnValue(recorder)
    closeCall(
      recorder,
      if (identical(value, recorder)) list(failed = TRUE) else list(value = value)
    )
  }
}

# Files the open call. Its `result` is unknown if the function got rid of the hook.
closeCall <- function(recorder, result = NULL) {
  open <- recorder$open
  if (is.null(open) || isTRUE(open$isFiled)) {
    return()
  }
  # It stays open, since what the function's other exit code calls is still nested.
  recorder$open <- c(open[c("frame", "depth")], isFiled = TRUE, isInner = TRUE)
  call <- describeCall(recorder, open, result)
  # Equal calls count once in a statement.
  key <- if (!is.null(call$capture)) captureKey(call$capture) else rlang::hash(call)
  key <- paste(length(recorder$steps), key)
  if (is.null(recorder$seen[[key]])) {
    recorder$seen[[key]] <- TRUE
    recorder$calls[[length(recorder$calls) + 1]] <- call
  }
}

# A target's `id`, `name` and `package`, and:
#   label      the call, on one line
#   isInner    whether printing or a package made the call, and not the user's code
#   isDirect   whether it is all of its statement
#   beganPlot  whether it started a plot itself
#   result     that it `failed`, or what it returned: see describeValue()
#   uses       see argumentUses()
#   capture    what it takes to make the call alone, if that may be needed
describeCall <- function(recorder, open, result) {
  call <- c(open$target[c("id", "name", "package")], open["isInner"])
  call$beganPlot <- length(recorder$plots) > open$plots
  call$isDirect <- isStatement(open, recorder)
  if (!"call" %in% names(open)) {
    return(call)
  }
  call$label <- shortText(open$call)
  if ("value" %in% names(result)) {
    result <- describeValue(result$value)
  }
  call$result <- result[names(result) != "value"]
  uses <- guarded(argumentUses(open$target, open$arguments, open$promises))
  call$uses <- c(open$uses, if (is.character(uses)) uses)
  seed <- seedUsed(open)
  recorder$captured <- recorder$captured + 1
  isOfUse <- call$beganPlot || !isTRUE(result$isNull)
  if (recorder$isExact || !call$isDirect && !isTRUE(result$isPart) && isOfUse) {
    call$capture <- captureCall(open, result, seed, recorder$targets)
  }
  call
}

# A method's call has another head than the statement, so only the arguments are compared.
isStatement <- function(open, recorder) {
  core <- recorder$core
  is.call(core) &&
    !open$isInner &&
    "call" %in% names(open) &&
    identical(open$caller, recorder$env) &&
    identical(as.list(open$call)[-1], as.list(core)[-1])
}
