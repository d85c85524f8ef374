# What another session needs to draw as this one would: the devices and each figure as bytes,
# with the global variables that they use, and the `packages` to attach.
pack <- function(devices, figures) {
  found <- lapply(c(list(devices), figures), findGlobals)
  bytes <- function(objects, found) {
    asBytes(lapply(list(objects = objects, globals = found$globals), lapply, asReference))
  }
  gather <- function(name) unique(unlist(lapply(found, `[[`, name)))
  list(
    devices = bytes(list(devices = devices), found[[1]]),
    figures = Map(function(figure, found) bytes(list(figure = figure), found), figures, found[-1]),
    packages = intersect(.packages(), gather("packages")),
    words = gather("words")
  )
}

# Saving an attached package's environment warns that it may be missing elsewhere.
asBytes <- function(value) suppressWarnings(serialize(value, NULL, version = 2))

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

hasOwnCopy <- function(session, package) any(dir.exists(file.path(session$libPaths, package)))

# The libraries and packages of a worker's setup.
workerLibraries <- function(session, luggage, query) {
  packages <- union(query$package, luggage$packages)
  sameR <- isThisR(session)
  inDevelopment <- Filter(
    function(package) {
      isWanted <- package %in% c(packages, luggage$words) || sameR && package != "gdiff"
      isWanted &&
        exists(".__DEVTOOLS__", asNamespace(package), inherits = FALSE) &&
        !hasOwnCopy(session, package)
    },
    if (isLocalSession(session)) loadedNamespaces()
  )
  list(
    libPaths = c(character(), session$libPaths, if (sameR) ownLibraries()),
    packages = packages,
    sources = lapply(inDevelopment, function(package) {
      list(path = getNamespaceInfo(package, "path"), attach = package %in% c(.packages(), packages))
    })
  )
}
