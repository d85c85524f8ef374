# The worker draws the jobs of every kind of session. The files in this directory are sent
# to other R installations as one script, so they use base R alone and run on R 3.5.
#
# A `setup` holds what a run's jobs share: devices, seed, timeout, libraries and
# packages. A `request` has a `handler` to call with its `argument` and the setup. Its
# `group`, if it has one, is a further package to attach.

# One of the functions here by name, or another function, placed among them.
workerFunction <- function(x) {
  functions <- environment(workerFunction)
  if (is.function(x)) `environment<-`(x, functions) else get(x, functions)
}

callHandler <- function(request, setup) workerFunction(request$handler)(request$argument, setup)

handle <- function(request, setup) {
  warnings <- character()
  noteWarning <- function(warning) {
    if (getOption("warn") < 2) {
      warnings <<- utils::head(union(warnings, conditionMessage(warning)), 10)
      invokeRestart("muffleWarning")
    }
  }
  tryCatch(
    withCallingHandlers(warning = noteWarning, {
      if (!isTRUE(setup$isPrepared)) {
        setup <- prepare(setup)
      }
      attachPackages(request$group)
      value <- callHandler(request, setup)
      list(value = value, warnings = warnings)
    }),
    error = function(error) list(error = conditionMessage(error))
  )
}

prepare <- function(setup) {
  if (!is.null(setup$Rpath)) {
    checkHome(setup$Rpath)
  }
  absent <- setup$libPaths[!dir.exists(setup$libPaths)]
  if (length(absent) > 0) {
    stop("the library ", absent[1], " does not exist", call. = FALSE)
  }
  .libPaths(c(setup$libPaths, .libPaths()))
  for (source in setup$sources) {
    pkgload::load_all(source$path, attach = source$attach, helpers = FALSE, quiet = TRUE)
  }
  lapply(setup$namespaces, loadNamespace)
  attachPackages(setup$packages)
  setup$isPrepared <- TRUE
  prepareDevices(setup)
}

# Last first, so that they mask each other as they did at home.
attachPackages <- function(packages) {
  for (package in rev(packages[!paste0("package:", packages) %in% search()])) {
    if (isInDevelopment(package)) {
      attachNamespace(package)
    } else {
      suppressPackageStartupMessages(library(package, character.only = TRUE))
    }
  }
}

# Whether the package was loaded from its source, by pkgload::load_all().
isInDevelopment <- function(package) {
  isNamespaceLoaded("pkgload") && pkgload::is_dev_package(package)
}

prepareDevices <- function(setup) {
  setup <- unpack(setup)
  setup$packed <- NULL
  for (device in setup$devices) {
    if (is.function(device$prepare)) device$prepare()
  }
  setup
}

rVersion <- function(...) R.version.string

describeSession <- function(packages, setup) {
  info <- utils::sessionInfo()
  for (package in setdiff(packages, c(info$basePkgs, names(info$otherPkgs)))) {
    info$loadedOnly[[package]] <- utils::packageDescription(package, encoding = NA)
  }
  info$graphics <- grDevices::grSoftVersion()
  info
}
