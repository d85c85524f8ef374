# A *capture* is a call as it happened:
#   id, name, package  its target's
#   head               what was called: the function, or the generic of a method
#   needs              what `head` needs: see record-needs.R
#   arguments          each with a `name`, its `code` and that code's `needs`, and, if the
#                      function evaluated it, its `value` as an item and the `valueNeeds`
#   seed               the random state before it, if it drew random numbers
#   result             that it `failed`, or what it returned: see describeValue()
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
    argument$before <- mutableNow(argument$code, argument$env)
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

# A copy of what `code` names, if the call could change that in place.
mutableNow <- function(code, env) {
  name <- if (is.name(code)) as.character(code)
  home <- if (!is.null(name)) definitionsOf(name, env, function(name, env) TRUE)
  if (length(home) > 0 && isSettled(name, home[[1]]) && isMutable(home[[1]][[name]])) {
    dataItem(home[[1]][[name]])
  }
}

# The random state that the call started from, if it used it.
seedUsed <- function(open) {
  if (!identical(randomState(), open$seed)) {
    return(open$seed)
  }
  if (!open$hadSeed) {
    rm(".Random.seed", envir = globalenv())
  }
  NULL
}

captureCall <- function(open, result, seed, targets) {
  capture <- open$target[c("id", "name", "package")]
  capture$seed <- seed
  capture$obstacle <- open$obstacle
  capture$head <- as.name(capture$name)
  details <- guarded({
    arguments <- lapply(open$arguments, captureArgument, open$promises, targets)
    c(captureHead(open, targets), list(arguments = arguments))
  })
  capture[names(details)] <- details
  capture$result <- result
  capture
}

captureHead <- function(open, targets) {
  target <- open$target
  head <- open$call[[1]]
  needs <- if (is.character(open$generic) && open$generic != target$name) {
    head <- as.name(open$generic)
    isVisible <- exists(open$generic, open$caller, mode = "function")
    testNeeds(head, targets, if (isVisible) open$caller else environment(target$original))
  } else if (!isCallTo(head, c("::", ":::"))) {
    head <- as.name(target$name)
    testNeeds(head, targets, target$home)
  }
  list(head = head, needs = mergeNeeds(needs, list(plain = target$id[is.null(target$package)])))
}

# Whether the function has left the argument unevaluated.
isStillLazy <- function(argument, promises) {
  now <- peekAtPromise(argument$symbol, promises)
  !identical(rlang::quo_get_env(now), emptyenv()) &&
    identical(rlang::quo_get_expr(now), argument$code)
}

# A value that do.call() put into the call has no code of its own.
isWritten <- function(code) is.language(code) && !is.object(code) && !is.expression(code)

captureArgument <- function(argument, promises, targets) {
  captured <- list(name = argument$name)
  if (is.null(argument$symbol)) {
    return(c(captured, code = ""))
  }
  code <- argument$code
  isLazy <- isWritten(code) && isStillLazy(argument, promises)
  if (isWritten(code)) {
    captured$code <- codeText(code)
    captured$needs <- if (isLazy || is.call(code)) testNeeds(code, targets, argument$env)
  }
  if (!isLazy) {
    value <- if (isWritten(code)) eval(argument$symbol, promises) else code
    captured$value <- argument$before %||% valueItem(value, targets)
    captured$valueNeeds <- testNeeds(value, targets, item = captured$value)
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

# What tells a call from others that run the same lines: the arguments that it gives, and the
# options that it chooses. Without `promises`, only constants are known.
argumentUses <- function(target, arguments, promises = NULL) {
  defaults <- formals(target$original)
  uses <- lapply(
    Filter(function(argument) !is.null(argument$symbol), arguments),
    function(argument) {
      parameter <- as.character(argument$symbol)
      isDeclared <- parameter %in% names(defaults)
      name <- if (isDeclared) parameter else argument$name
      value <- argument$code
      if (!is.null(promises) && isWritten(value) && !isStillLazy(argument, promises)) {
        value <- eval(argument$symbol, promises)
      }
      isOptional <- nzchar(argument$name) ||
        isDeclared && !identical(defaults[[name]], rlang::missing_arg())
      if (nzchar(name)) {
        c(name, if (isOption(value, name, isOptional)) paste(name, "=", codeText(as.vector(value))))
      }
    }
  )
  sprintf("%s(%s)", target$name, unlist(uses))
}

# Not data, nor free text. A number is data unless its argument is optional or was named.
isOption <- function(value, name, isOptional) {
  if (is.null(value) || !is.atomic(value) || length(value) != 1 || is.object(value)) {
    return(is.null(value))
  }
  isText <- is.character(value) &&
    (!grepl("^[^ ]{0,30}$", value, useBytes = TRUE) || grepl("^(main|sub|title|.lab)$", name))
  !isText && (isOptional || !is.numeric(value))
}
