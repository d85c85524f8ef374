# A *step* is one statement of the recorded code, with what it did:
#   code, core    the statement, and the same without an assignment or print() around it
#   reads, sets   the variables that it may read, and those that it replaced
#   changes       those that it may have changed in place
#   inputs        the values that it read
#   calls         its calls to targets: see describeCall()
#   result        what it gave: see describeValue()
#   isVisible, isPrinted  whether that was visible, and printed for being so
#   said          what it printed, warned and messaged, where that is known
#   drew, startsPage
#   isSetting     whether it changed par(), the options or the like
#   seed          the random state before it, if it `isRandom`
#   packages      those attached since the recording began
#   obstacle      why it cannot be run again

# Evaluates `value`, which is the statement `code`, as a step. With `prints`, as the console does.
runStep <- function(recorder, code, value, prints = FALSE) {
  if (recorder$isExact) {
    hookTargets(recorder)
  }
  beginStep(recorder, code)
  run <- function() {
    result <<- withVisible(value)
    if (prints && result$visible) {
      recorder$isPrinting <- TRUE
      on.exit(recorder$isPrinting <- FALSE)
      if (isS4(result$value)) methods::show(result$value) else print(result$value)
    }
  }
  result <- said <- NULL
  if (recorder$isExact) {
    run()
  } else {
    said <- listenTo(run())
  }
  endStep(recorder, code, result, prints, said)
  if (result$visible) result$value else invisible(result$value)
}

beginStep <- function(recorder, code = NULL) {
  recorder$code <- code
  recorder$core <- coreOf(code)
  recorder$captured <- 0
  recorder$passed <- list()
  recorder$before <- recorder$after %||% sessionNow(recorder)
  recorder$before$calls <- length(recorder$calls)
}

coreOf <- function(code) {
  if (isCallTo(code, c("<-", "=")) && is.name(code[[2]])) {
    coreOf(code[[3]])
  } else if (isCallTo(code, c("(", "print", "invisible")) && length(code) == 2) {
    if (is.call(code[[2]])) coreOf(code[[2]]) else code
  } else {
    code
  }
}

sessionNow <- function(recorder) {
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  env <- recorder$env
  names <- ls(env, sorted = FALSE)
  isLazy <- rlang::env_binding_are_lazy(env, names) | rlang::env_binding_are_active(env, names)
  hasDevice <- grDevices::dev.cur() > 1
  list(
    variables = mget(names[!isLazy], env),
    lazy = names[isLazy],
    seed = randomState(),
    device = grDevices::dev.cur(),
    marks = if (hasDevice) marksOnPage() else 0,
    par = if (hasDevice) graphics::par(no.readonly = TRUE),
    plots = length(recorder$plots),
    # Not the time that has passed, which at the console includes the typing.
    time = sum(proc.time(), -proc.time()[["elapsed"]], na.rm = TRUE)
  )
}

# The length of the display list, which a file device keeps only when asked.
marksOnPage <- function() {
  count <- length(grDevices::recordPlot()[[1]])
  if (count == 0) {
    grDevices::dev.control("enable")
  }
  count
}

# Notes, for each plot that begins, whether it starts a page.
watchPlots <- function(recorder) {
  note <- function(startsPage) recorder$plots <- c(recorder$plots, startsPage)
  recorder$plotHooks <- list(
    before.plot.new = function() note(graphics::par("page")),
    before.grid.newpage = function() note(TRUE)
  )
  recorder$attached <- .packages()
  Map(setHook, names(recorder$plotHooks), recorder$plotHooks)
}

unwatchPlots <- function(recorder) {
  for (name in names(recorder$plotHooks)) {
    isOurs <- vapply(getHook(name), identical, NA, recorder$plotHooks[[name]])
    setHook(name, getHook(name)[!isOurs], "replace")
  }
}

endStep <- function(recorder, code, result, prints, said = NULL) {
  closeCall(recorder)
  before <- recorder$before
  after <- sessionNow(recorder)
  # Between the steps of a session, functions may be hooked and time may pass.
  recorder$after <- if (!recorder$isExact) after
  recorder$isBusy <- TRUE
  on.exit(recorder$isBusy <- FALSE)
  step <- list(code = code, core = coreOf(code), said = said)
  step$isVisible <- result$visible
  step$isPrinted <- prints && result$visible
  step$calls <- recorder$calls[seq_along(recorder$calls) > before$calls]
  recorder$calls <- recorder$calls[seq_len(before$calls)]
  step$result <- describeValue(result$value)
  step$isRandom <- !identical(before$seed, after$seed)
  step$seed <- if (step$isRandom) before$seed
  step$packages <- rev(setdiff(.packages(), recorder$attached))
  step$seconds <- after$time - before$time
  step <- c(step, drawingOf(step$core, recorder$plots, before, after))
  step <- c(step, variablesOf(step, recorder, before, after))
  if (any(step$reads %in% before$lazy) || step$isRandom && is.null(step$seed)) {
    step$obstacle <- "it depends on the state of the session"
  }
  recorder$steps[[length(recorder$steps) + 1]] <- step
  recorder$core <- NULL
}

drawingOf <- function(core, plots, before, after) {
  plots <- plots[seq_along(plots) > before$plots]
  isKnownSetting <- calledName(core) %in% c(drawingSettings, otherSettings)
  isSameDevice <- identical(before$device, after$device)
  setsPar <- length(plots) == 0 && isSameDevice && !identical(before$par, after$par)
  isSetting <- length(plots) == 0 && (isKnownSetting || setsPar)
  list(
    drew = length(plots) > 0 || !isSetting && after$marks > before$marks * isSameDevice,
    startsPage = isTRUE(plots[1]),
    isSetting = isSetting
  )
}

drawingSettings <- c(
  "par",
  "layout",
  "split.screen",
  "screen",
  "close.screen",
  "theme_set",
  "theme_update",
  "theme_replace",
  "update_geom_defaults",
  "update_stat_defaults",
  "trellis.par.set",
  "lattice.options"
)

otherSettings <- c("options", "palette", "set.seed", "RNGkind", "RNGversion")

variablesOf <- function(step, recorder, before, after) {
  isSame <- function(name) {
    name %in%
      names(before$variables) &&
      identical(before$variables[[name]], after$variables[[name]])
  }
  isWhole <- isCallTo(step$code, c("<-", "=")) && is.name(step$code[[2]])
  sets <- union(Filter(Negate(isSame), names(after$variables)), assignedName(step$code)[isWhole])
  reads <- namesRead(step$code, recorder, before$variables)
  inputs <- before$variables[intersect(reads, names(before$variables))]
  changes <- if (!step$drew) names(Filter(isMutable, inputs))
  # A formula, a function or a plot may read its variables long after it was made.
  for (name in intersect(sets, names(after$variables))) {
    value <- after$variables[[name]]
    isData <- is.atomic(value) || is.data.frame(value)
    recorder$laterReads[[name]] <- if (!isData) setdiff(reads, name)
  }
  list(reads = reads, sets = sets, changes = changes, inputs = inputs)
}

# The names that `code` reads, itself or through the `variables` that it reads.
namesRead <- function(code, recorder, variables) {
  direct <- function(code) {
    used <- codeNames(code)
    named <- variables[intersect(used$strings, names(variables))]
    getsByName <- any(c("get", "get0", "mget", "exists") %in% used$called)
    c(used$free, names(if (getsByName) named else Filter(is.function, named)))
  }
  through <- function(name) {
    value <- variables[[name]]
    isOwnCode <- (is.function(value) || is.call(value)) &&
      identical(environment(value), recorder$env)
    if (isOwnCode) direct(definitionOf(value)) else recorder$laterReads[[name]]
  }
  reads <- fresh <- direct(code)
  while (length(fresh) > 0) {
    fresh <- setdiff(unlist(lapply(intersect(fresh, names(variables)), through)), reads)
    reads <- c(reads, fresh)
  }
  unique(reads)
}
