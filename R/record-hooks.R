# A function is recorded through a copy whose body starts with a hook. There is no wrapper, so
# the copy has the frame, the call and the caller that the original would have had.

beginRecording <- function(names, env) {
  if (!is.null(the$recorder)) {
    abort("recording", "A recording is already running.", hint = "End it with stopRecording().")
  }
  # The hooks must not load a package in the middle of the user's code.
  loadNamespace("rlang")
  recorder <- list2env(list(
    names = names,
    undefined = names,
    env = env,
    targets = list(),
    captures = list(),
    seen = new.env(),
    hasSeenCall = FALSE
  ))
  the$recorder <- recorder
  on.exit(if (is.null(returnValue())) endRecording(recorder))
  hookTargets(recorder)
  recorder
}

endRecording <- function(recorder) {
  if (identical(the$recorder, recorder)) {
    the$recorder <- NULL
    swapTargets(recorder$targets, "hooked", "original")
    closeCall(recorder)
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
      target$hooked <- withHook(target$original, target$id)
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

leaveHook <- function() as.call(list(leaveCall))

withHook <- function(fun, id) {
  body <- call("{", as.call(list(enterCall, id)), keepingLeaveHook(body(fun)))
  hooked <- as.function(c(formals(fun), body), environment(fun))
  attributes(hooked) <- attributes(fun)
  hooked
}

# A function's own on.exit() would drop the hook, so each is followed by setting it again.
keepingLeaveHook <- function(code) {
  if (isCallTo(code, "on.exit")) {
    return(call("{", code, call("on.exit", leaveHook(), TRUE)))
  }
  mayHoldOne <- is.call(code) && "on.exit" %in% all.names(code)
  if (mayHoldOne && !isCallTo(code, c("function", "quote", "bquote", "substitute", "expression"))) {
    for (i in which(vapply(as.list(code), is.call, NA))) {
      code[[i]] <- keepingLeaveHook(code[[i]])
    }
  }
  code
}

# The hooks may themselves call a recorded function, so each starts with primitives alone.
enterCall <- function(id) {
  recorder <- the$recorder
  if (is.null(recorder) || recorder$isBusy) {
    return()
  }
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  isNested <- !is.null(recorder$open) &&
    any(vapply(sys.frames(), identical, NA, recorder$open$frame))
  if (isNested || is.null(recorder$targets[[id]])) {
    return()
  }
  closeCall(recorder)
  recorder$hasSeenCall <- TRUE
  frame <- parent.frame()
  recorder$open <- openCall(recorder$targets[[id]], sys.call(-1), frame, parent.frame(2))
  do.call(on.exit, list(leaveHook(), TRUE), envir = frame)
}

leaveCall <- function() {
  recorder <- the$recorder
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
  recorder$open <- list(frame = open$frame, isFiled = TRUE)
  capture <- finishCall(open, result, recorder$targets)
  key <- captureKey(capture)
  if (is.null(recorder$seen[[key]])) {
    recorder$seen[[key]] <- TRUE
    recorder$captures[[length(recorder$captures) + 1]] <- capture
  }
}
