# What another session needs to draw as this one would: the devices and each figure as bytes,
# with the global variables that they use, and the `packages` to attach.
pack <- function(devices, figures) {
  found <- lapply(c(list(devices), figures), findGlobals)
  bytes <- function(objects, found) {
    # Saving an attached package's environment warns that it may be missing there.
    contents <- lapply(list(objects = objects, globals = found$globals), lapply, asReference)
    suppressWarnings(serialize(contents, NULL, version = 2))
  }
  gather <- function(name) unique(unlist(lapply(found, `[[`, name)))
  list(
    devices = bytes(list(devices = devices), found[[1]]),
    figures = Map(function(figure, found) bytes(list(figure = figure), found), figures, found[-1]),
    packages = intersect(.packages(), gather("packages")),
    words = gather("words")
  )
}

# A package's own function goes by name. Its body would bring this session's version along.
asReference <- function(x) {
  home <- if (is.function(x)) environment(x)
  name <- if (isNamespace(home)) Find(function(name) identical(home[[name]], x), names(home))
  if (is.null(name)) {
    return(x)
  }
  structure(list(package = getNamespaceName(home), name = name), class = "gdiffReference")
}

# The libraries that this session uses, those that it has named only to load a package first.
ownLibraries <- function() {
  paths <- vapply(setdiff(loadedNamespaces(), "base"), getNamespaceInfo, "", "path")
  installed <- paths[file.exists(file.path(paths, "Meta", "package.rds"))]
  union(setdiff(normalizePath(dirname(installed), "/"), .libPaths()), .libPaths())
}

# The libraries and packages of a worker's setup.
workerLibraries <- function(session, luggage, query) {
  packages <- union(query$package, luggage$packages)
  sameR <- isThisR(session)
  inDevelopment <- Filter(
    function(package) {
      isWanted <- package %in% c(packages, luggage$words) || sameR && package != "gdiff"
      isWanted &&
        exists(".__DEVTOOLS__", asNamespace(package), inherits = FALSE) &&
        !any(dir.exists(file.path(session$libPaths, package)))
    },
    if (isLocalSession(session)) loadedNamespaces()
  )
  list(
    libPaths = c(character(), session$libPaths, if (sameR) ownLibraries()),
    packages = packages,
    toLoad = query$load,
    sources = lapply(inDevelopment, function(package) {
      list(path = getNamespaceInfo(package, "path"), attach = package %in% c(.packages(), packages))
    })
  )
}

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
definitionsOf <- function(name, env) {
  homes <- list()
  while (!identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      isFunction <- tryCatch(
        exists(name, env, mode = "function", inherits = FALSE),
        error = function(error) FALSE
      )
      if (isFunction || length(homes) == 0) {
        homes <- c(homes, env)
      }
      if (isFunction) break
    }
    env <- parent.env(env)
  }
  homes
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

# The `symbols` in some code, those of them that it has `assigned`, and its short `strings`,
# which may be names for get() or do.call().
codeNames <- function(code) {
  symbols <- assigned <- strings <- character()
  walk <- function(code) {
    if (is.name(code)) {
      symbols <<- c(symbols, as.character(code))
    } else if (is.character(code) && length(code) == 1) {
      strings <<- c(strings, code[!is.na(code) && nchar(code, "bytes") < 100])
    } else if (is.call(code) || is.pairlist(code) || is.expression(code)) {
      parts <- as.list(code)
      operator <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
      if (operator %in% c("<-", "=", "for") && is.name(code[[2]])) {
        assigned <<- c(assigned, as.character(code[[2]]))
      }
      if (operator %in% c("::", ":::")) {
        parts <- list(as.character(code[[2]]))
      }
      if (operator %in% c("$", "@") && !identical(parts[[2]], quote(.env))) {
        parts <- parts[1:2]
      }
      for (part in parts) {
        if (!missing(part)) walk(part)
      }
    }
  }
  walk(code)
  list(
    symbols = setdiff(symbols, c("", "...")),
    assigned = assigned,
    strings = setdiff(strings, c("", "..."))
  )
}
