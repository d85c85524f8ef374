# What a worker does to replay scripts. It has gdiff loaded, and a process for each batch.

# The outcome of each of the batch's `scripts`:
#   openings    what the device wrote
#   values      see expectedValue()
#   said        see listenTo(). Of its kinds, those in `varies` are not the same each time.
#   files       those that it wrote
#   changes     what it left changed in the session
#   isRandom, usesDevice
#   ran         the counters that it passed, if the batch `isMeasured`
# or else its `error`, or the positions of the `wrongArguments` that no longer give their values.
replayBatch <- function(batch, setup) {
  setup <- localTestSession(batch$package, setup)
  if (isTRUE(batch$isClockMoved)) {
    moveClock()
  }
  seenTwice <- varies <- character()
  outcomes <- lapply(batch$scripts, function(script) {
    tryCatch(error = function(error) list(error = conditionMessage(error)), {
      outcome <- replayScript(script, batch, setup)
      # Some things are said only once in a session, so that the order of tests would matter.
      notices <- gsub(
        "[0-9]+",
        "",
        unlist(outcome$said[c("warnings", "messages")]),
        useBytes = TRUE
      )
      if (!all(notices %in% seenTwice) && !isTRUE(batch$isMeasured)) {
        again <- replayScript(script, batch, setup)
        varies <<- union(varies, differingKinds(outcome$said, again$said))
        seenTwice <<- c(seenTwice, notices)
      }
      outcome
    })
  })
  lapply(outcomes, function(outcome) {
    c(outcome, list(varies = union(varies, names(Filter(namesThisProcess, outcome$said)))))
  })
}

# Loads, once for a worker, what each process that it forks would load for its first plot.
warmWorker <- function(job, setup) {
  if (isNamespaceLoaded("ggplot2")) {
    withr::local_pdf(NULL)
    mapping <- do.call(ggplot2::aes, lapply(list(x = "n", y = "n", colour = "kind"), as.name))
    print(ggplot2::ggplot(data.frame(n = 1:2, kind = "a"), mapping) + ggplot2::geom_point())
    ggplot2::set_last_plot(NULL)
  }
  listenTo(NULL)
  NULL
}

differingKinds <- function(a, b) Filter(function(kind) !identical(a[[kind]], b[[kind]]), names(a))

# Makes this process say things as a test run would, until the caller returns. Returns `setup`.
localTestSession <- function(package, setup, env = parent.frame()) {
  testthat::local_reproducible_output(.env = env)
  withr::local_envvar(TESTTHAT = "true", TESTTHAT_PKG = package %||% NA, .local_envir = env)
  # testthat keeps these warnings from a test's expectations, and they are slow to make.
  withr::local_options(lifecycle_verbosity = "quiet", .local_envir = env)
  # Each function runs only a few times here, so compiling it would cost more than it saves.
  compiler::enableJIT(0)
  setup[names(setup) != "compilerLevel"]
}

# Draws `figure` as any job is drawn, and returns what the device wrote.
drawInStage <- function(figure, stage, setup) {
  job <- list(figure = figure, prefix = tempfile("job", stage), stem = "page")
  worker$drawJob(job, setup)$openings
}

replayScript <- function(script, batch, setup) {
  # Deep enough that what the code writes to "../" is still ours.
  dir.create(scratch <- file.path(tempfile("replay"), "tests", "testthat"), recursive = TRUE)
  withr::local_dir(scratch)
  file <- testFileEnvironment(script, batch)
  counters <- if (isTRUE(batch$isMeasured)) localCounters(batch$counted)
  outcome <- NULL
  openings <- drawInStage(stage = batch$stage, setup = setup, function() {
    # If the code needs a device after all, a second one will be seen to open.
    if (!script$draws) {
      grDevices::dev.off()
    }
    outcome <<- runScript(script, file)
    invisible()
  })
  outcome$files <- list.files(dirname(dirname(scratch)), all.files = TRUE, recursive = TRUE)
  outcome$usesDevice <- script$draws || length(openings[[1]]) > 1
  if (is.null(counters)) c(outcome, list(openings = openings)) else list(ran = which(counters$ran))
}

# What a test's own environment will inherit from.
testFileEnvironment <- function(script, batch) {
  file <- new.env(parent = if (is.null(batch$package)) globalenv() else asNamespace(batch$package))
  file$test_path <- function(...) file.path(batch$stage, ...)
  file$expect_invisible <- function(value) value
  # Functions with no package go into the workspace, where the tests will find the user's own.
  defined <- new.env(parent = file)
  eval(parseCode(unlist(lapply(script$definitions, `[[`, "code"))), defined)
  list2env(as.list(defined, all.names = TRUE), globalenv())
  rm(list = as.character(names(script$definitions)), envir = defined)
  file
}

runScript <- function(script, file) {
  # As a function, since withr undoes its changes when one returns.
  inTest <- function(code, finish) {
    body <- c(as.list(parseCode(script$setup)), code, as.call(list(finish, quote(environment()))))
    as.function(list(as.call(c(quote(`{`), body))), file)()
  }
  seed <- randomState()
  if (length(script$checks) > 0) {
    wrong <- inTest(as.list(parseCode(script$lead)), function(env) {
      wrongArguments(script$checks, env)
    })
    if (length(wrong) > 0) {
      return(list(wrongArguments = wrong))
    }
    assign(".Random.seed", seed, globalenv())
  }
  changes <- watchSession()
  said <- NULL
  listen <- function(code) said <<- listenTo(code)
  body <- as.call(c(quote(`{`), as.list(parseCode(script$body))))
  values <- inTest(as.call(list(listen, body)), function(env) {
    lapply(script$values, function(name) expectedValue(env[[name]], script$name))
  })
  list(
    values = values,
    said = said,
    changes = changes(),
    isRandom = !identical(randomState(), seed)
  )
}

wrongArguments <- function(checks, env) {
  holds <- vapply(checks, FUN.VALUE = NA, function(argument) {
    tryCatch(error = function(error) FALSE, {
      value <- eval(parseCode(argument$code), env)
      # No two plot objects are equal: they hold environments and counters.
      identical(value, argument$data) ||
        !is.null(describeValue(value)$drawnBy) && identical(class(value), class(argument$data)) ||
        argument$holdsCode &&
          isTRUE(all.equal(value, argument$data, tolerance = 0, check.environment = FALSE))
    })
  })
  field(checks[!holds], "position", 0)
}

# Returns a function that names the parts of the session that have changed since now.
watchSession <- function() {
  # Only those that are set already, since a package that loads adds its own.
  options <- names(options())
  hasThemes <- isNamespaceLoaded("ggplot2")
  state <- function() {
    list(
      "the sink" = sink.number(),
      "the working directory" = getwd(),
      "the options" = options()[options],
      "the palette" = grDevices::palette(),
      "the theme" = if (hasThemes) ggplot2::theme_get(),
      "the search path" = grep("^package:", search(), invert = TRUE, value = TRUE),
      "the workspace" = ls(globalenv())
    )
  }
  before <- state()
  function() names(before)[!mapply(identical, before, state())]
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
