# The worker draws the jobs of every kind of session. The files in this directory are sent
# to other R installations as one script, so they use base R alone and run on R 3.5.
#
# A `setup` holds what a run's jobs share: devices, seed, timeout, libraries and
# packages. A `request` names one of the `handlers` below, and its argument.

handlers <- list(
  ready = function(argument, setup) R.version.string,
  list = function(query, setup) listJobs(query),
  draw = function(job, setup) drawJob(job, setup),
  describe = function(packages, setup) describeSession(packages)
)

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
      value <- handlers[[request$handler]](request$argument, setup)
      list(value = value, warnings = warnings)
    }),
    error = function(error) list(error = conditionMessage(error))
  )
}

prepare <- function(setup) {
  absent <- setup$libPaths[!dir.exists(setup$libPaths)]
  if (length(absent) > 0) {
    stop("the library ", absent[1], " does not exist", call. = FALSE)
  }
  .libPaths(c(setup$libPaths, .libPaths()))
  for (source in setup$sources) {
    pkgload::load_all(source$path, attach = source$attach, helpers = FALSE, quiet = TRUE)
  }
  lapply(setup$toLoad, loadNamespace)
  # Last first, so that they mask each other as they did at home.
  for (package in rev(setup$packages)) {
    if (!paste0("package:", package) %in% search()) {
      suppressPackageStartupMessages(library(package, character.only = TRUE))
    }
  }
  setup$isPrepared <- TRUE
  setup
}

describeSession <- function(packages) {
  info <- utils::sessionInfo()
  for (package in setdiff(packages, c(info$basePkgs, names(info$otherPkgs)))) {
    info$loadedOnly[[package]] <- utils::packageDescription(package, encoding = NA)
  }
  info$graphics <- grDevices::grSoftVersion()
  info
}
