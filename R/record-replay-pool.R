replaySettings <- function(...) {
  checkInstalled("testthat", "to record tests")
  readSettings(list(...), c("ncpu", "timeout"))
}

# Starts the workers that record and replay. Their `origin` says where the code is:
#   packages   to attach
#   libraries  to put first
#   sources    the directories of packages to load as they are, by name
#   tested     the package whose own tests these will be
#   path       its source directory
# Returns the functions `ask()`, `prepare()`, `replay()` and `close()`.
newReplayer <- function(origin, settings, jobCount = Inf) {
  stage <- scratchDirectory()
  needs <- newWorkerNeeds(
    origin$packages,
    c("gdiff", "testthat", "withr"),
    mostWorkers = jobCount,
    sources = origin$sources
  )
  session <- localSession(libPaths = origin$libraries)
  workers <- startWorkers(session, list(replayDevice()), needs, settings, settings$ncpu, stage)
  pools <- list(replay = workers$pool)
  close <- function() {
    closeAll(pools)
    removeDirectory(stage)
  }
  on.exit(if (is.null(returnValue())) close())
  checkReady(pools)

  # Has the workers call one of gdiff's functions with each of `arguments`.
  askFor <- function(name, arguments, activity = NULL, isJob = TRUE) {
    handler <- function(task, setup) asNamespace("gdiff")[[task$name]](task$argument, setup)
    requests <- lapply(unname(arguments), function(argument) {
      argument <- c(argument, list(stage = stage, package = origin$tested))
      request(handler, list(name = name, argument = argument), isJob)
    })
    ask(pools, list(replay = requests), activity)$replay
  }
  prepare <- function(name) askFor(name, rep(list(list()), workers$pool$size), isJob = FALSE)
  prepare("warmWorker")
  list(
    ask = askFor,
    prepare = prepare,
    replay = function(scripts, ...) replayScripts(scripts, askFor, stage, ...),
    close = close
  )
}

replayDevice <- function() portableDevice(format = "svg")

# The outcome of each script, or its `error`. Scripts of one `batch` share a process, as the tests
# of one file will. `...` goes to replayBatch().
replayScripts <- function(scripts, askFor, stage, batch, activity, ...) {
  scripts <- lapply(scripts, function(script) {
    fixtures <- fixturesOf(list(script), stage)
    Map(replaceFile, fixtures, names(fixtures))
    script[names(script) != "fixtures"]
  })
  outcomes <- vector("list", length(scripts))
  run <- function(groups) {
    groups <- groups[order(-lengths(groups))]
    batches <- lapply(groups, function(group) list(scripts = scripts[group], ...))
    replies <- askFor("replayBatch", batches, activity)
    for (i in seq_along(groups)) {
      outcomes[groups[[i]]] <<- replies[[i]]$value %||%
        list(list(error = replies[[i]]$error, isLost = TRUE))
    }
    groups
  }
  batch <- ifelse(is.na(batch), paste("script", seq_along(batch)), batch)
  part <- (stats::ave(seq_along(batch), batch, FUN = seq_along) - 1) %/% mostInBatch
  groups <- run(split(seq_along(scripts), paste(batch, part)))
  # A script that ends its process takes the others with it.
  isLost <- field(outcomes, "isLost", FALSE)
  run(as.list(intersect(which(isLost), unlist(groups[lengths(groups) > 1]))))
  outcomes
}

# Long examples are split, so that all the workers can share them.
mostInBatch <- 20

# For each of some jobs' `openings`, the paths of its pages, or none if they are all blank.
finishedPages <- function(openings, settings) {
  job <- list(name = "page", stem = "page", stems = "page")
  side <- list(devices = list(replayDevice()), source = list(required = job$name))
  drawn <- lapply(openings, function(one) {
    list(files = if (!is.null(one)) stageFiles(one, job, side), dropsBlankStart = TRUE)
  })
  lapply(finishSides(drawn, settings), function(side) field(side$pages[side$hasInk], "path"))
}

# A package in a source directory, as the `origin` of a replayer. Only compiled code needs
# installing, which is done from a copy.
sourceOrigin <- function(path, libraries = NULL) {
  package <- packageNameIn(path)
  origin <- list(packages = package, tested = package, libraries = libraries)
  if (dir.exists(file.path(path, "src"))) {
    origin$libraries <- c(installPackage(path, localSession(libraries))$library, libraries)
  } else {
    origin$sources <- stats::setNames(normalizePath(path, "/"), package)
  }
  origin
}

packageNameIn <- function(path) {
  file <- file.path(path, "DESCRIPTION")
  if (!file.exists(file)) {
    abort("argument", "'", path, "' is not the source of a package: it has no DESCRIPTION.")
  }
  name <- tryCatch(read.dcf(file, "Package")[[1]], error = function(error) NA)
  if (is.na(name)) {
    abort("argument", "'", file, "' does not give the name of a package.")
  }
  name
}

# The libraries that `targets` and other loaded packages came from. Naming a library puts it
# first, so those where R would find the package anyway are not named.
loadedLibraries <- function(targets) {
  homes <- Filter(isNamespace, unique(lapply(targets, `[[`, "home")))
  others <- lapply(setdiff(loadedNamespaces(), "gdiff"), asNamespace)
  unlist(unique(lapply(c(homes, others), function(namespace) {
    if (isBaseNamespace(namespace) || worker$isInDevelopment(environmentName(namespace))) {
      return(NULL)
    }
    path <- normalizePath(getNamespaceInfo(namespace, "path"), mustWork = FALSE)
    found <- normalizePath(find.package(environmentName(namespace), .libPaths(), quiet = TRUE))
    if (dir.exists(path) && !identical(found, path)) dirname(path)
  })))
}
