# What `x` needs in order to work in another process. It is a value or, with `env`, code to be
# written out. Every name in it is followed to where it is defined, and on through what is there.
#   variables  each with a `name`, a `home` and its `value`, or the `promise` or that it `isActive`.
#              One `isForStored` if a stored object will look for it in the workspace.
#   packages   the attached ones that it reads from
#   words      all its names and strings, and the namespaces that it reads from
#
# `formOf(value)` says how a value travels: as "data", which takes its environments along, as
# "code", which does not, or by "name". Variables that are `isKnown(name, home)` are passed over.
# Without `evaluates`, no promise or active binding is run.
findNeeds <- function(
  x,
  env = NULL,
  formOf = function(value) "data",
  isKnown = function(name, home) FALSE,
  evaluates = TRUE
) {
  found <- list(variables = list())
  note <- function(kind, names) found[[kind]] <<- union(found[[kind]], names)
  seen <- utils::hashtab()
  isNew <- function(...) is.null(seen[[list(...)]]) && (seen[[list(...)]] <- TRUE)
  canRead <- function(name, home) evaluates || isLibraryEnvironment(home) || isSettled(name, home)
  isFunction <- function(name, home) canRead(name, home) && is.function(readVariable(name, home))

  visitCode <- function(code, env, isStored) {
    used <- codeNames(code)
    note("words", c(used$free, used$strings))
    generics <- c(used$called, used$strings, if (isStored) drawingGenerics)
    guesses <- c(used$strings, methodNames(generics, if (isStored) globalenv() else env))
    for (name in union(used$free, guesses)) {
      for (home in definitionsOf(name, env, isFunction)) {
        isLikely <- !isLibraryEnvironment(home) && (isStored || isFunction(name, home))
        if (name %in% used$free || isLikely) visitVariable(name, home, isStored)
      }
    }
  }
  visitVariable <- function(name, home, isStored) {
    label <- environmentName(home)
    if (startsWith(label, "package:") || label == "base") {
      note("packages", sub("^package:", "", label))
    } else if (isLibraryEnvironment(home) && isStored) {
      note("words", label)
    } else if (!isKnown(name, home) && isNew(name, home, isStored)) {
      variable <- describeVariable(name, home, canRead(name, home))
      if (!isStored || isOnSearchPath(home)) {
        found$variables <<- c(found$variables, list(c(variable, isForStored = isStored)))
      }
      if (!is.null(variable$promise)) {
        visitCode(variable$promise$code, variable$promise$env, isStored)
      } else if (!isNamespace(home)) {
        visit(variable[["value"]], isStored && !isOnSearchPath(home))
      }
    }
  }
  visit <- function(x, isStored) {
    form <- if (isStored) "data" else formOf(x)
    if (form == "name" || is.atomic(x) || is.null(x) || is.primitive(x)) {
      return()
    }
    if (is.function(x) || is.language(x)) {
      home <- environment(x) %||% globalenv()
      if (form == "code" || is.language(x) || !isNamespace(home)) {
        visitCode(definitionOf(x), home, form == "data")
      }
    } else if (!is.environment(x)) {
      lapply(c(if (is.list(x)) unclass(x), attributes(x)), visit, TRUE)
    } else if (!isLibraryEnvironment(x) && !isOnSearchPath(x)) {
      lapply(setdiff(names(x), "..."), visitVariable, x, TRUE)
    }
  }
  if (is.null(env)) {
    visit(x, FALSE)
  } else {
    visitCode(x, env, FALSE)
  }
  found
}

# The code of a function, a formula or some quoted code.
definitionOf <- function(x) {
  if (is.function(x)) {
    call("function", formals(x), body(x))
  } else if (is.call(x)) {
    as.call(as.list(unclass(x)))
  } else {
    x
  }
}

describeVariable <- function(name, home, canRead) {
  variable <- list(name = name, home = home)
  if (canRead) {
    variable["value"] <- list(readVariable(name, home))
  } else if (bindingIsActive(name, home)) {
    variable$isActive <- TRUE
  } else if (rlang::env_binding_are_lazy(home, name)) {
    promise <- peekAtPromise(as.name(name), home)
    variable$promise <- list(code = rlang::quo_get_expr(promise), env = rlang::quo_get_env(promise))
  }
  variable
}

readVariable <- function(name, home) tryCatch(get(name, home), error = function(error) NULL)

# Whether reading a variable runs no code.
isSettled <- function(name, home) {
  !bindingIsActive(name, home) &&
    !rlang::env_binding_are_lazy(home, name) &&
    !identical(mget(name, home)[[1]], rlang::missing_arg())
}

# A promise's code and environment while it is lazy, and afterwards its value.
peekAtPromise <- function(symbol, env) do.call(rlang::enquo0, list(symbol), envir = env)

isLibraryEnvironment <- function(env) {
  isNamespace(env) || grepl("^(package:|imports:|base$)", environmentName(env))
}

isOnSearchPath <- function(env) {
  identical(env, globalenv()) || !is.null(attr(env, "name")) && attr(env, "name") %in% search()
}

# Where `name` is found from `env`. A call looks past variables for a function, so
# that place is given too.
definitionsOf <- function(name, env, isFunction) {
  homes <- list()
  while (!identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      if (isFunction(name, env)) {
        return(c(homes, env))
      }
      if (length(homes) == 0) homes <- list(env)
    }
    env <- parent.env(env)
  }
  homes
}

# These are called for a value that is drawn, though no code names them.
drawingGenerics <- c("print", "format", "plot", "drawDetails", "makeContent")

# The names in `env` that may be methods of these generics.
methodNames <- function(generics, env) {
  candidates <- if (!isLibraryEnvironment(env)) grep(".", ls(env), fixed = TRUE, value = TRUE)
  Filter(function(name) any(startsWith(name, paste0(generics, "."))), candidates)
}
