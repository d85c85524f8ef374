# A *capture* is a call as it happened:
#   id, name, package  its target's
#   head               what was called: the function, or the generic of a method
#   needs              what `head` needs: see record-needs.R
#   arguments          each with a `name`, its `code` and that code's `needs`, and, if the
#                      function evaluated it, its `value` as an item and the `valueNeeds`
#   seed               the random state before it, if it drew random numbers
#   result             the `value` it returned, or that it `failed`
#   obstacle           why it cannot be replayed, if that is known already

# What has to be noted before the function's body runs.
openCall <- function(target, call, frame, caller) {
  # R would seed itself from the clock on first use, which is too late to see.
  hadSeed <- !is.null(randomState())
  if (!hadSeed) {
    set.seed(NULL)
  }
  open <- list(target = target, call = call, frame = frame, caller = caller, hadSeed = hadSeed)
  open$seed <- randomState()
  open$generic <- frame$.Generic
  parameters <- as.character(names(formals(target$original)))
  c(
    open,
    guarded({
      promises <- sharePromises(frame, parameters)
      arguments <- lapply(suppliedArguments(parameters, call, frame), locateArgument, frame, caller)
      list(promises = promises, arguments = arguments)
    })
  )
}

# Whatever goes wrong in a hook must not disturb the user's code.
guarded <- function(code) {
  tryCatch(code, error = function(error) {
    list(obstacle = paste("its arguments cannot be kept:", conditionMessage(error)))
  })
}

# A promise forgets its environment once it is evaluated, as by method dispatch.
locateArgument <- function(argument, frame, caller) {
  if (!is.null(argument$symbol)) {
    env <- rlang::quo_get_env(peekAtPromise(argument$symbol, frame))
    argument$env <- if (identical(env, emptyenv())) caller else env
    argument$before <- environmentNow(argument$code, argument$env)
  }
  argument
}

randomState <- function() globalenv()$.Random.seed

# An environment with the very promises that `frame` has now, which show later what the function
# evaluated, even if it has assigned to those names. importIntoEnv() alone copies a promise
# without forcing or duplicating it, and wants its source to pass for a namespace.
sharePromises <- function(frame, names) {
  exports <- list2env(as.list(stats::setNames(nm = names)))
  frame$.__NAMESPACE__. <- list2env(list(spec = c(name = "frame"), exports = exports))
  on.exit(rm(".__NAMESPACE__.", envir = frame))
  promises <- new.env(parent = baseenv())
  importIntoEnv(promises, names, frame, names)
  promises
}

# A promise's code and environment while it is lazy, and afterwards its value.
peekAtPromise <- function(symbol, env) do.call(rlang::enquo0, list(symbol), envir = env)

# Each argument's `name` in the call, its `symbol` in the frame and its `code`.
suppliedArguments <- function(parameters, call, frame) {
  written <- as.list(call)[-1]
  isEmpty <- function(code) identical(code, rlang::missing_arg())
  hasGaps <- any(vapply(written, isEmpty, NA))
  arguments <- list()
  isByPosition <- TRUE
  add <- function(name, symbol = NULL, code = NULL) {
    arguments[[length(arguments) + 1]] <<- list(name = name, symbol = symbol, code = code)
  }
  for (parameter in parameters) {
    symbol <- as.name(parameter)
    if (parameter == "...") {
      dots <- as.list(substitute(list(...), frame))[-1]
      for (i in seq_along(dots)) {
        name <- rlang::names2(dots)[i]
        if (isEmpty(dots[[i]])) add(name) else add(name, as.name(paste0("..", i)), dots[[i]])
      }
      isByPosition <- FALSE
    } else if (!do.call(missing, list(symbol), envir = frame)) {
      # A generic may know its first argument by another name than the method does.
      isDispatched <- !is.null(frame$.Generic) && length(arguments) == 0
      isByPosition <- isByPosition && (isDispatched || !parameter %in% names(written))
      add(if (isByPosition) "" else parameter, symbol, do.call(substitute, list(symbol, frame)))
    } else if (hasGaps && isByPosition && length(arguments) < sum(rlang::names2(written) == "")) {
      add("")
    } else {
      isByPosition <- FALSE
    }
  }
  arguments
}

# A copy of the environment that `code` names, if it does, since the call may change it.
environmentNow <- function(code, env) {
  name <- if (is.name(code)) as.character(code)
  home <- if (!is.null(name)) Find(is.environment, homesOf(name, env))
  if (!is.null(home) && isSettled(name, home) && is.environment(home[[name]])) {
    dataItem(home[[name]])
  }
}

finishCall <- function(open, result, targets) {
  capture <- open$target[c("id", "name", "package")]
  capture$result <- result
  if (!identical(randomState(), open$seed)) {
    capture$seed <- open$seed
  } else if (!open$hadSeed) {
    rm(".Random.seed", envir = globalenv())
  }
  capture$obstacle <- open$obstacle
  capture$head <- as.name(capture$name)
  details <- guarded({
    arguments <- lapply(open$arguments, captureArgument, open$promises, targets)
    c(captureHead(open, targets), list(arguments = arguments))
  })
  capture[names(details)] <- details
  capture
}

captureHead <- function(open, targets) {
  target <- open$target
  needs <- newNeeds(targets)
  needs$addTarget(target)
  head <- open$call[[1]]
  if (is.character(open$generic) && open$generic != target$name) {
    head <- as.name(open$generic)
    isVisible <- exists(open$generic, open$caller, mode = "function")
    needs$addCode(head, if (isVisible) open$caller else environment(target$original))
  } else if (!isCallTo(head, c("::", ":::"))) {
    head <- as.name(target$name)
    needs$addName(target$name, target$home)
  }
  list(head = head, needs = needs$get())
}

captureArgument <- function(argument, promises, targets) {
  captured <- list(name = argument$name)
  if (is.null(argument$symbol)) {
    return(c(captured, code = ""))
  }
  code <- argument$code
  now <- peekAtPromise(argument$symbol, promises)
  isLazy <- !identical(rlang::quo_get_env(now), emptyenv()) &&
    identical(rlang::quo_get_expr(now), code)
  # A value that do.call() put into the call has no code of its own.
  isWritten <- is.language(code) && !is.object(code) && !is.expression(code)
  if (isWritten) {
    captured$code <- codeText(code)
    needs <- newNeeds(targets)
    if (isLazy || is.call(code)) {
      needs$addCode(code, argument$env)
    }
    captured$needs <- needs$get()
  }
  if (!isLazy || !isWritten) {
    needs <- newNeeds(targets)
    value <- if (isWritten) eval(argument$symbol, promises) else code
    captured$value <- needs$addValue(value, argument$before)
    captured$valueNeeds <- needs$get()
  }
  captured
}

# The same for equal calls. An evaluated argument counts by its value, however it got it.
captureKey <- function(capture) {
  arguments <- lapply(capture$arguments, function(argument) {
    if (is.null(argument[["value"]])) argument else argument[names(argument) != "needs"]
  })
  rlang::hash(list(capture[c("id", "head", "seed", "obstacle")], arguments))
}
