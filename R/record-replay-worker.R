# These functions run in the worker, where gdiff is not loaded. They may use each other, the
# functions that replayFigure() sends with them, and base R.

# A figure that does `job` and saves what it finds in `job$report`.
replayFigure <- function(job) {
  names <- c(
    "runReplay",
    "replayScript",
    "checkArguments",
    "isPlotObject",
    "watchSession",
    "moveClock",
    "countCoverage",
    "replaceFunctions",
    "registeredMethods"
  )
  shipped <- list2env(list(job = job), parent = baseenv())
  functions <- c(mget(names, environment(replayFigure)), drawFigure = worker$drawFigure)
  for (name in names(functions)) {
    fun <- utils::removeSource(functions[[name]])
    shipped[[name]] <- as.function(c(formals(fun), body(fun)), shipped)
  }
  as.function(list(quote(runReplay(job, drawFigure))), shipped)
}

runReplay <- function(job, draw) {
  # Deep enough that what the code writes to "../" is still ours.
  dir.create(scratch <- file.path(tempfile("replay"), "tests", "testthat"), recursive = TRUE)
  setwd(scratch)
  testEnvironment <- new.env(parent = globalenv())
  testEnvironment$test_path <- function(...) file.path(job$stage, ...)
  if (isTRUE(job$isPerturbed)) {
    moveClock()
    # If the code needs a device, the worker will be seen to open a second one.
    grDevices::dev.off()
  }
  eval(parse(text = job$definitions, keep.source = FALSE, encoding = "UTF-8"), testEnvironment)
  # In the workspace, where the tests will find the user's own.
  list2env(as.list(testEnvironment, all.names = TRUE), globalenv())
  for (name in job$plain) {
    rm(list = name, envir = testEnvironment)
  }
  covered <- if (job$measuresCoverage) countCoverage(job$instrumented)
  if (identical(job$status, "value")) {
    # Its test will not print the value, so no print method may count as covered.
    draw <- function(figure) figure()
  }

  # As a function, since withr undoes its changes when one returns.
  inTest <- function(code, last) {
    statements <- as.list(parse(
      text = c(character(), code),
      keep.source = FALSE,
      encoding = "UTF-8"
    ))
    as.function(list(as.call(c(quote(`{`), statements, last))), testEnvironment)()
  }
  report <- inTest(
    job$setup,
    as.call(list(function() {
      env <- parent.frame()
      if (is.null(job$arguments)) replayScript(job, env, draw) else checkArguments(job, env)
    }))
  )
  report$files <- list.files(dirname(dirname(scratch)), all.files = TRUE, recursive = TRUE)
  if (job$measuresCoverage) {
    report <- list(covered = covered())
  }
  saveRDS(report, job$report, compress = FALSE)
  invisible()
}

replayScript <- function(job, env, draw) {
  code <- parse(text = c(job$prelude, job$call), keep.source = FALSE, encoding = "UTF-8")
  figure <- as.function(list(as.call(c(as.name("{"), as.list(code)))), env)
  report <- list(hasWarned = FALSE)
  hasPage <- FALSE
  for (hook in c("plot.new", "grid.newpage")) {
    setHook(hook, function() hasPage <<- TRUE)
  }
  draw(function() {
    changes <- watchSession()
    result <- withCallingHandlers(withVisible(figure()), warning = function(warning) {
      report$hasWarned <<- TRUE
    })
    report$changes <<- changes()
    isPlot <- isPlotObject(result$value)
    report$hidesPlot <<- isPlot && !result$visible && !hasPage
    report["value"] <<- list(if (!isPlot) result$value)
    if (result$visible || report$hidesPlot) result$value else invisible()
  })
  report
}

# Returns a function that names the parts of the session that have changed since now.
watchSession <- function() {
  # Only those that are set already, since a package that loads adds its own.
  options <- names(options())
  state <- function() {
    list(
      "the sink" = sink.number(),
      "the working directory" = getwd(),
      "the options" = options()[options],
      "the palette" = grDevices::palette(),
      "the workspace" = setdiff(ls(globalenv(), all.names = TRUE), ".Random.seed")
    )
  }
  before <- state()
  function() names(before)[!mapply(identical, before, state())]
}

isPlotObject <- function(x) inherits(x, c("ggplot", "trellis", "grob", "gList", "recordedplot"))

# Whether the code of each argument still gives the value that it gave.
checkArguments <- function(job, env) {
  eval(parse(text = c(character(), job$prelude), keep.source = FALSE), env)
  holds <- vapply(job$arguments, FUN.VALUE = NA, function(argument) {
    tryCatch(error = function(error) FALSE, {
      value <- eval(parse(text = argument$code, keep.source = FALSE, encoding = "UTF-8"), env)
      # No two plot objects are equal: they hold environments and counters.
      identical(value, argument$data) ||
        isPlotObject(value) && identical(class(value), class(argument$data)) ||
        argument$holdsCode &&
          isTRUE(all.equal(value, argument$data, tolerance = 0, check.environment = FALSE))
    })
  })
  list(holds = holds)
}

# Moves on by over a year, so that every field of a date or a time changes.
moveClock <- function() {
  now <- Sys.time
  later <- function() now() + ((400 * 24 + 13) * 60 + 7) * 60 + 11
  clocks <- list(
    Sys.time = later,
    Sys.Date = function() as.Date(as.POSIXlt(later())),
    date = function() format(later(), "%a %b %e %H:%M:%S %Y")
  )
  replaceFunctions(mget(names(clocks), baseenv()), clocks, baseenv())
}

# Returns a function that gives the keys of covr's counters that have moved since now.
# `instrumented` are bodies for functions that were not installed with counters.
countCoverage <- function(instrumented) {
  counters <- asNamespace("covr")$.counters
  for (one in instrumented) {
    home <- if (is.null(one$package)) globalenv() else asNamespace(one$package)
    old <- mget(one$name, home)
    new <- lapply(old, function(fun) {
      `attributes<-`(as.function(c(formals(fun), one$body), environment(fun)), attributes(fun))
    })
    replaceFunctions(old, new, home)
    for (key in one$keys) {
      counters[[key]] <- list(value = 0)
    }
  }
  counts <- function() unlist(eapply(counters, `[[`, "value", all.names = TRUE))
  before <- counts()
  function() {
    after <- counts()[names(before)]
    names(before)[after > before]
  }
}
