# The *needs* of some code are what a test must set up before it:
#   variables  items by name: see record-items.R
#   packages   to attach
#   owners     packages to load, for the methods of its objects
#   plain      the recorded functions without a package that it calls
#   globals    whether stored objects look for `variables` in the workspace
#   obstacle   why they cannot be met

# The needs of the code `x` in `env` or, without `env`, of the value that has the `item`.
# Nothing is evaluated that the user's code has not. `...` goes to findNeeds().
testNeeds <- function(x, targets, env = NULL, item = NULL, ...) {
  found <- findNeeds(x, env, function(value) valueForm(value, targets), evaluates = FALSE, ...)
  needs <- list(
    variables = list(),
    packages = found$packages,
    obstacle = pathObstacle(as.character(found$words))
  )
  more <- c(list(itemNeeds(item)), lapply(found$variables, variableNeeds, targets))
  needs <- Reduce(mergeNeeds, more, needs)
  needs$packages <- setdiff(needs$packages, alwaysAttached)
  needs
}

variableNeeds <- function(variable, targets) {
  name <- variable$name
  home <- variable$home
  if (isTRUE(variable$isActive)) {
    return(list(obstacle = paste0("it uses the active binding `", name, "`")))
  }
  if (isNamespace(home) && name %in% getNamespaceExports(home)) {
    return(list(packages = environmentName(home)))
  }
  item <- if (isNamespace(home)) {
    list(code = codeText(call(":::", as.name(environmentName(home)), as.name(name))))
  } else if (!is.null(variable$promise)) {
    list(code = codeText(variable$promise$code), isLazy = TRUE)
  } else if ("value" %in% names(variable)) {
    valueItem(variable$value, targets)
  }
  c(itemNeeds(item, name), if (variable$isForStored) list(globals = TRUE))
}

# What an item needs by itself and, with a `name`, to be a variable.
itemNeeds <- function(item, name = NULL) {
  needs <- list(obstacle = item$obstacle, owners = classOwners(item$classes), plain = item$plain)
  if (is.null(name) || is.null(item) || identical(item$code, codeText(as.name(name)))) {
    return(needs)
  }
  package <- providerOf(name, item)
  if (is.null(package)) {
    c(needs, list(variables = stats::setNames(list(item), name)))
  } else {
    c(needs, list(packages = setdiff(package, alwaysAttached)))
  }
}

# The attached package that has this very data under this name, as with a dataset.
providerOf <- function(name, item) {
  home <- definitionsOf(name, parent.env(globalenv()), function(name, env) TRUE)
  label <- if (length(home) > 0) environmentName(home[[1]]) else ""
  isPackage <- startsWith(label, "package:") || label == "base"
  if (isPackage && is.null(item$code) && identical(home[[1]][[name]], item$data)) {
    sub("^package:", "", label)
  }
}

alwaysAttached <- c("base", "stats", "graphics", "grDevices", "utils", "datasets", "methods")

mergeNeeds <- function(a, b) {
  for (name in names(b$variables)) {
    if (is.null(a$variables[[name]])) {
      a$variables[[name]] <- b$variables[[name]]
    } else if (!identical(a$variables[[name]], b$variables[[name]])) {
      a$obstacle <- c(a$obstacle, paste0("it uses two different variables called `", name, "`"))
    }
  }
  for (kind in setdiff(names(b), "variables")) {
    a[[kind]] <- union(a[[kind]], b[[kind]])
  }
  a
}

# Whether running `code` again could touch the user's files or session, or depend on them.
reachesOutside <- function(code, needs) {
  outside <- paste0(
    "^(<<-|Sys[.].*|date|proc[.]time|system2?|shell|file.*|dir([.].*)?|list[.]files|unlink|",
    "temp(file|dir)|[gs]etwd|read.*|write.*|.*save.*|load|scan|source|url|download.*|cat|",
    "getOption|.*[cC]onnection|pipe|.*[.]packages|browseURL)$"
  )
  texts <- stats::na.omit(field(needs$variables, "code"))
  called <- codeNames(as.expression(c(code, lapply(texts, readCode))))$called
  any(grepl(outside, called))
}

# Whether `code` keeps to the recorded packages and those that only compute and draw. Any other
# may send mail or change a database, and a test must not do that again.
usesOnlyHarmless <- function(code, recorder) {
  formOf <- function(value) if (valueForm(value, recorder$targets) == "code") "code" else "name"
  found <- findNeeds(as.expression(code), recorder$env, formOf, evaluates = FALSE)
  used <- c(found$packages, intersect(found$words, loadedNamespaces()))
  all(used %in% c(alwaysAttached, harmlessPackages, field(recorder$targets, "package")))
}

harmlessPackages <- c(
  "dplyr",
  "ggplot2",
  "grid",
  "lattice",
  "magrittr",
  "MASS",
  "Matrix",
  "RColorBrewer",
  "scales",
  "splines",
  "tibble",
  "tidyr"
)
