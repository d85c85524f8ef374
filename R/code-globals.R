# Follows every name in `x`'s code to where it is defined, and on through the functions found.
# It takes every name, not only the free ones, because formulas and aes() hide theirs.
findGlobals <- function(x) {
  found <- new.env()
  found$globals <- list()
  seen <- utils::hashtab("address")
  isNew <- function(object) is.null(seen[[object]]) && (seen[[object]] <- TRUE)

  visitCode <- function(code, env, arguments = NULL) {
    used <- codeNames(code)
    found$words <- union(found$words, c(used$symbols, used$strings))
    for (name in setdiff(c(used$symbols, used$strings, globalMethods(used$symbols)), arguments)) {
      isRead <- name %in% used$symbols && !name %in% used$assigned
      for (home in definitionsOf(name, env)) {
        visitDefinition(name, home, isRead)
      }
    }
  }
  visitDefinition <- function(name, home, isRead) {
    label <- environmentName(home)
    if (isNamespace(home) || startsWith(label, "imports:") || identical(home, baseenv())) {
      found$words <- union(found$words, label)
    } else if (startsWith(label, "package:")) {
      if (isRead) found$packages <- union(found$packages, sub("^package:", "", label))
    } else {
      value <- tryCatch(get(name, home), error = function(error) NULL)
      if (isOnSearchPath(home) && !name %in% names(found$globals)) {
        found$globals[name] <- list(value)
      }
      visit(value)
    }
  }
  visit <- function(x) {
    if (is.function(x)) {
      if (!is.primitive(x) && !isNamespace(environment(x)) && isNew(x)) {
        visitCode(as.call(c(quote(list), formals(x), body(x))), environment(x), names(formals(x)))
      }
    } else if (is.language(x)) {
      if (isNew(x)) visitCode(unclass(x), environment(x) %||% globalenv())
    } else if (is.environment(x)) {
      if (!isNamespace(x) && !isOnSearchPath(x) && isNew(x)) {
        for (name in ls(x, all.names = TRUE)) {
          visit(tryCatch(get(name, x), error = function(error) NULL))
        }
      }
    } else if (!is.atomic(x)) {
      for (part in c(if (is.list(x)) unclass(x), attributes(x))) {
        if (!missing(part)) visit(part)
      }
    }
  }
  visit(x)
  as.list(found)
}

isOnSearchPath <- function(env) {
  identical(env, globalenv()) || !is.null(attr(env, "name")) && attr(env, "name") %in% search()
}

# Where `name` is found from `env`. A call looks past variables for a function, so
# that place is given too.
definitionsOf <- function(name, env, isFunction = evaluatesToFunction) {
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

evaluatesToFunction <- function(name, env) {
  tryCatch(exists(name, env, mode = "function", inherits = FALSE), error = function(error) FALSE)
}

# The workspace's functions that may be methods of these generics, or print a value.
globalMethods <- function(generics) {
  candidates <- grep(".", ls(globalenv()), fixed = TRUE, value = TRUE)
  prefixes <- paste0(c(generics, "print", "format", "plot", "drawDetails", "makeContent"), ".")
  Filter(
    function(name) any(startsWith(name, prefixes)) && is.function(globalenv()[[name]]),
    candidates
  )
}
