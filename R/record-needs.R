# The *needs* of some code are what a test must set up before it:
#   variables  items by name: see record-items.R
#   packages   to attach
#   owners     packages to load, for the methods of its objects
#   plain      the recorded functions without a package that it calls
#   globals    whether stored objects look for `variables` in the workspace
#   obstacle   why they cannot be met

# Collects needs without evaluating anything that the user's code has not.
newNeeds <- function(targets) {
  needs <- list(variables = list())
  homes <- list()
  note <- function(kind, value) needs[[kind]] <<- union(needs[[kind]], value)

  addTarget <- function(target) {
    if (is.null(target$package)) note("plain", target$id)
  }
  addCode <- function(code, env) {
    used <- codeNames(code)
    note("obstacle", pathObstacle(used$strings))
    for (name in freeNames(code)) {
      for (home in homesOf(name, env)) {
        addName(name, home)
      }
    }
    # A string may name one of the user's functions, for do.call() or match.fun().
    for (name in used$strings) {
      for (home in homesOf(name, env)) {
        isUsers <- !isLibraryEnvironment(home) && isSettled(name, home)
        if (isUsers && is.function(home[[name]])) addName(name, home)
      }
    }
  }
  addName <- function(name, home) {
    label <- environmentName(home)
    if (startsWith(label, "package:") || label == "base") {
      note("packages", setdiff(sub("^package:", "", label), alwaysAttached))
    } else if (isNamespace(home) && name %in% getNamespaceExports(home)) {
      note("packages", setdiff(label, alwaysAttached))
    } else if (identical(targets[[name]]$home, home)) {
      addTarget(targets[[name]])
    } else if (!any(vapply(homes[names(homes) == name], identical, NA, home))) {
      homes <<- c(homes, stats::setNames(list(home), name))
      addVariable(name, variableItem(name, home))
    }
  }
  addVariable <- function(name, item) {
    force(item)
    known <- needs$variables[[name]]
    if (is.null(known)) {
      needs$variables[[name]] <<- item
    } else if (!is.null(item) && !identical(known, item)) {
      note("obstacle", nameClash(name))
    }
  }
  variableItem <- function(name, home) {
    if (isNamespace(home)) {
      list(code = codeText(call(":::", as.name(environmentName(home)), as.name(name))))
    } else if (bindingIsActive(name, home)) {
      note("obstacle", paste0("it uses the active binding `", name, "`"))
      NULL
    } else if (isLibraryEnvironment(home) || !rlang::env_binding_are_lazy(home, name)) {
      if (!identical(mget(name, home)[[1]], rlang::missing_arg())) addValue(home[[name]])
    } else {
      promise <- peekAtPromise(as.name(name), home)
      code <- rlang::quo_get_expr(promise)
      addCode(code, rlang::quo_get_env(promise))
      if (!identical(code, as.name(name))) list(code = codeText(code), isLazy = TRUE)
    }
  }
  # Returns the value's item. Functions and formulas are kept as code wherever that will do.
  addValue <- function(value, item = NULL) {
    if (typeof(value) == "closure") {
      target <- Find(function(target) identical(target$hooked, value), targets)
      if (!is.null(target) && is.null(target$package)) {
        addTarget(target)
        return(list(code = codeText(as.name(target$name))))
      }
      if (!is.null(reference <- functionReference(value))) {
        return(list(code = reference))
      }
    }
    if (isPlainFunction(value) || isPlainFormula(value)) {
      return(addDefinition(value))
    }
    item <- item %||% dataItem(value)
    note("obstacle", item$obstacle)
    note("owners", classOwners(item$classes))
    if (item$holdsCode) {
      addGlobals(item$data)
    }
    item
  }
  addDefinition <- function(value) {
    code <- if (is.function(value)) {
      call("function", formals(value), body(value))
    } else {
      as.call(as.list(unclass(value)))
    }
    addCode(code, environment(value))
    list(code = codeText(code))
  }
  addGlobals <- function(data) {
    found <- findGlobals(withoutPromises(data))
    note("packages", setdiff(found$packages, alwaysAttached))
    for (name in names(found$globals)) {
      needs$globals <<- TRUE
      addName(name, homesOf(name, globalenv())[[1]])
    }
  }
  list(
    addTarget = addTarget,
    addCode = addCode,
    addName = addName,
    addValue = addValue,
    addDefinition = addDefinition,
    get = function() needs
  )
}

alwaysAttached <- c("base", "stats", "graphics", "grDevices", "utils", "datasets", "methods")

nameClash <- function(name) paste0("it uses two different variables called `", name, "`")

mergeNeeds <- function(a, b) {
  for (name in names(b$variables)) {
    if (is.null(a$variables[[name]])) {
      a$variables[[name]] <- b$variables[[name]]
    } else if (!identical(a$variables[[name]], b$variables[[name]])) {
      a$obstacle <- c(a$obstacle, nameClash(name))
    }
  }
  for (kind in setdiff(names(b), "variables")) {
    a[[kind]] <- union(a[[kind]], b[[kind]])
  }
  a
}

isLibraryEnvironment <- function(env) {
  isNamespace(env) || grepl("^(package:|imports:|base$)", environmentName(env))
}

# As definitionsOf(), but it evaluates no promise of the user's to see if it is a function.
homesOf <- function(name, env) {
  definitionsOf(name, env, function(name, env) {
    (isLibraryEnvironment(env) || isSettled(name, env)) && is.function(env[[name]])
  })
}

# Whether reading a variable runs no code.
isSettled <- function(name, home) {
  !bindingIsActive(name, home) &&
    !rlang::env_binding_are_lazy(home, name) &&
    !identical(mget(name, home)[[1]], rlang::missing_arg())
}
