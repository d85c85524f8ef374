# Starts a Shiny app in a worker, and returns its `url` and the `errorFile` that has its last error.
localApp <- function(app, dir, settings, frame) {
  checkInstalled("shiny", "to run a Shiny app")
  deadline <- secondsNow() + max(settings$webTimeout, graceSeconds)
  settings$timeout <- Inf
  needs <- newWorkerNeeds(namespaces = "shiny", figures = list(app), isolated = FALSE)
  workers <- startWorkers(localSession(), list(), needs, settings, 1, dir)
  isRunning <- TRUE
  withr::defer(envir = frame, {
    isRunning <- FALSE
    workers$pool$close()
  })
  urlFile <- file.path(dir, "url")
  errorFile <- file.path(dir, "error")
  job <- list(urlFile = urlFile, errorFile = errorFile, resources = shiny::resourcePaths())
  job <- c(job, workers$figures[[1]])
  queue <- newQueue(list(request(runApp, job)))
  for (process in workers$pool$advance(queue)) {
    # It would otherwise outlive an R that is killed.
    process$supervise(TRUE)
  }
  while (!file.exists(urlFile)) {
    Sys.sleep(0.05)
    workers$pool$advance(queue)
    if (queue$count()[1] > 0 || secondsNow() > deadline) {
      cause <- unlist(lapply(queue$replies(), `[[`, "error"))
      stop(paste(c("The Shiny app did not start.", cause), collapse = " "), call. = FALSE)
    }
  }
  # An app whose output is not read would stop once the pipe is full.
  readOutput <- function() {
    if (isRunning && length(workers$pool$advance(queue)) > 0) later::later(readOutput, 0.1)
  }
  readOutput()
  list(url = readLines(urlFile), errorFile = errorFile)
}

# The page learns only that it was disconnected.
lastAppError <- function(shot) {
  if (!is.null(shot$errorFile) && file.exists(shot$errorFile)) {
    paste("the app said:", toString(readLines(shot$errorFile)))
  }
}

utils::globalVariables("unpack")

# Runs among the functions of inst/worker/.
runApp <- function(job, setup) {
  app <- unpack(job)$figure
  for (prefix in names(job$resources)) {
    try(shiny::addResourcePath(prefix, job$resources[[prefix]]), silent = TRUE)
  }
  findServer <- app$serverFuncSource
  # It is called for each session, so each starts from the seed.
  app$serverFuncSource <- function() {
    set.seed(setup$seed)
    findServer()
  }
  set.seed(setup$seed)
  announce <- function(url) {
    writeLines(url, draft <- paste0(job$urlFile, ".new"))
    file.rename(draft, job$urlFile)
  }
  withCallingHandlers(
    shiny::runApp(app, port = NULL, host = "127.0.0.1", quiet = TRUE, launch.browser = announce),
    # This is how Shiny logs an error in the server.
    warning = function(warning) {
      text <- conditionMessage(warning)
      if (startsWith(text, "Error")) writeLines(text, job$errorFile)
    }
  )
}
