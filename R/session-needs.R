# What a source asks of its workers:
#   packages     to attach
#   namespaces   to load
#   sources      the directories of packages to load and attach as they are, by name
#   figures      objects to bring to the jobs of the same names
#   mostWorkers  how many it can keep busy
#   isolated     whether each job must have a process of its own
newWorkerNeeds <- function(
  packages = NULL,
  namespaces = NULL,
  figures = list(),
  mostWorkers = Inf,
  isolated = TRUE,
  sources = NULL
) {
  as.list(environment())
}

# The device as it is sent to the workers of a session. If it has a function `prepare`, each of
# them calls that once before it draws.
deviceForSession <- function(device, session) UseMethod("deviceForSession")

#' @export
deviceForSession.default <- function(device, session) device

drawsInThisProcess <- function(session) {
  identical(class(session)[1], "gdiffCurrentSession") && is.null(session$libPaths)
}

# Returns a `pool` of up to `size` workers and, for each of the `figures` that are needed, the
# fields that bring it to a job. The workers keep their temporary files under `stage`.
startWorkers <- function(session, devices, needs, settings, size, stage) {
  setup <- list(seed = settings$seed, timeout = settings$timeout)
  if (!needs$isolated && drawsInThisProcess(session)) {
    class(session) <- c("gdiffThisProcess", class(session))
    setup$devices <- lapply(devices, deviceForSession, session)
    setup$keepsVariables <- settings$keepsVariables
    figures <- lapply(needs$figures, function(figure) list(figure = figure))
    return(list(pool = startPool(session, setup), figures = figures))
  }
  delayedAssign("packed", pack(lapply(devices, deviceForSession, session), needs$figures))
  pool <- startPool(
    session,
    c(
      setup,
      workerLibraries(session, union(needs$packages, packed$packages), packed$words, needs$sources),
      list(
        namespaces = needs$namespaces,
        packed = packed$devices,
        hasManyJobs = needs$mostWorkers > 1,
        # A local process can be timed and killed from here.
        isolates = needs$isolated || !isLocalSession(session)
      )
    ),
    min(size, needs$mostWorkers),
    stage
  )
  list(pool = pool, figures = lapply(packed$figures, function(bytes) list(packed = bytes)))
}

# What another session needs to draw as this one would: the devices and each figure as bytes,
# with the global variables that they use, and the `packages` to attach.
pack <- function(devices, figures) {
  found <- lapply(c(list(devices), figures), findNeeds)
  bytes <- function(objects, found) {
    globals <- lapply(found$variables, `[[`, "value")
    names(globals) <- field(found$variables, "name")
    globals <- globals[!duplicated(names(globals))]
    asBytes(lapply(list(objects = objects, globals = globals), lapply, asReference))
  }
  ofAll <- function(name) unique(unlist(lapply(found, `[[`, name)))
  list(
    devices = bytes(list(devices = devices), found[[1]]),
    figures = Map(function(figure, found) bytes(list(figure = figure), found), figures, found[-1]),
    packages = intersect(.packages(), ofAll("packages")),
    words = ofAll("words")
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
workerLibraries <- function(session, packages, words, sources = NULL) {
  sameR <- isThisR(session)
  inDevelopment <- Filter(
    function(package) {
      isWanted <- package %in% c(packages, words) || sameR && package != "gdiff"
      isWanted &&
        worker$isInDevelopment(package) &&
        !hasOwnCopy(session, package)
    },
    if (isLocalSession(session)) setdiff(loadedNamespaces(), names(sources))
  )
  sources <- c(vapply(inDevelopment, getNamespaceInfo, "", "path"), sources)
  list(
    libPaths = c(character(), session$libPaths, if (sameR) ownLibraries()),
    packages = packages,
    sources = lapply(names(sources), function(package) {
      list(path = sources[[package]], attach = package %in% c(.packages(), packages))
    })
  )
}
