# Turns a recording's captures into the calls that can be tests. On the way each is a *case*:
# its `capture`, which arguments are `pinned` to their values, its `script`, and either the
# `outcome` of replaying it or the `reason` to leave it out.
replayRecording <- function(recorder, settings) {
  plain <- Filter(function(target) is.null(target$package), recorder$targets)
  definitions <- lapply(plain, plainDefinition, recorder$targets)
  cases <- lapply(recorder$captures, newCase, definitions)
  packages <- unique(unlist(lapply(recorder$captures, `[[`, "package")))
  libraries <- loadedLibraries(recorder$targets)
  isOpen <- function() is.na(field(cases, "reason"))
  if (any(isOpen())) {
    replayer <- newReplayer(packages, libraries, settings, sum(isOpen()))
    on.exit(replayer$close())
    for (step in list(pinChangedArguments, replayTwice, dropIdleLabels)) {
      cases[isOpen()] <- step(cases[isOpen()], replayer)
    }
  }
  newCalls(lapply(cases[isOpen()], acceptedCall, libraries), lapply(cases[!isOpen()], leftOutCall))
}

newCase <- function(capture, definitions) {
  case <- list(capture = capture, pinned = initialPins(capture), allDefinitions = definitions)
  case <- withScript(case)
  obstacles <- c(
    if (isTRUE(capture$result$failed)) "it failed when it was recorded",
    capture$obstacle,
    case$script$needs$obstacle,
    unlist(lapply(case$script$definitions, `[[`, "obstacle"))
  )
  case$reason <- unname(obstacles[1])
  case
}

withScript <- function(case, labelled = TRUE) {
  script <- composeScript(case$capture, case$pinned, labelled)
  script$definitions <- definitionsUsed(script$needs$plain, case$allDefinitions)
  case$script <- script
  case
}

# Evaluated arguments whose code cannot stay: there is none, it reaches outside R, or its
# variables cannot be kept.
initialPins <- function(capture) {
  arguments <- capture$arguments
  isEvaluated <- !vapply(arguments, function(argument) is.null(argument[["value"]]), NA)
  needs <- Reduce(mergeNeeds, lapply(arguments[!isEvaluated], `[[`, "needs"), capture$needs)
  pinned <- isEvaluated
  for (i in which(isEvaluated)) {
    argument <- arguments[[i]]
    if (is.null(argument$code) || !isRepeatable(argument)) {
      next
    }
    merged <- mergeNeeds(needs, writtenNeeds(argument))
    if (length(merged$obstacle) == 0) {
      needs <- merged
      pinned[i] <- FALSE
    }
  }
  pinned
}

isRepeatable <- function(argument) {
  code <- readCode(argument$code)
  if (!is.call(code)) {
    return(is.name(code) && !grepl("^([.][.][0-9]+|[*]tmp[*])$", as.character(code)))
  }
  # Code that makes a path or a connection could touch the user's files again.
  if (!is.null(argument$value$obstacle) && !isCallTo(code, "system.file")) {
    return(FALSE)
  }
  texts <- c(argument$code, itemTexts(argument$needs$variables))
  outside <- paste0(
    "^(<<-|Sys[.].*|date|proc[.]time|system2?|shell|file.*|dir([.].*)?|list[.]files|unlink|",
    "temp(file|dir)|[gs]etwd|read.*|write.*|save.*|load|scan|source|url|download.*|cat|getOption)$"
  )
  called <- unlist(lapply(texts[!is.na(texts)], function(text) calledNames(readCode(text))))
  # A function is only handed over here, and would be the same code if it were pinned.
  isCallTo(code, "function") || nchar(argument$code) < 2000 && !any(grepl(outside, called))
}

# Evaluates the remaining code of arguments in a clean process, and pins what gives other values.
pinChangedArguments <- function(cases, replayer) {
  toCheck <- lapply(cases, function(case) {
    isComputed <- vapply(case$capture$arguments, FUN.VALUE = NA, function(argument) {
      "data" %in% names(argument[["value"]]) && is.call(readCode(argument$code))
    })
    which(isComputed & !case$pinned)
  })
  asked <- which(lengths(toCheck) > 0)
  jobs <- lapply(asked, function(i) {
    job <- withScript(cases[[i]], labelled = FALSE)$script
    job$arguments <- lapply(cases[[i]]$capture$arguments[toCheck[[i]]], function(argument) {
      c(argument["code"], argument$value)
    })
    c(job, isPerturbed = TRUE)
  })
  outcomes <- replayer$run(jobs, "Checking arguments")
  cases[asked] <- Map(cases[asked], toCheck[asked], outcomes, f = function(case, checked, outcome) {
    changed <- checked[!(outcome$holds %||% FALSE)]
    if (length(changed) > 0) {
      case$pinned[changed] <- TRUE
      case <- withScript(case)
      case$reason <- case$script$needs$obstacle[1]
    }
    case
  })
  cases
}

replayTwice <- function(cases, replayer) {
  scripts <- lapply(cases, `[[`, "script")
  outcomes <- replayer$run(scripts, "Replaying")
  ran <- which(is.na(field(outcomes, "error")))
  again <- vector("list", length(cases))
  again[ran] <- replayer$run(lapply(scripts[ran], c, isPerturbed = TRUE), "Replaying again")
  Map(cases, outcomes, again, f = function(case, outcome, again) {
    case$reason <- reasonToLeaveOut(outcome, again, case$capture$result)
    case$outcome <- c(outcome, usesDevice = isTRUE(again$reopened))
    case
  })
}

reasonToLeaveOut <- function(outcome, again, recorded) {
  error <- outcome$error %||% again$error
  noPlotYet <- gettext("plot.new has not been called yet", domain = "R")
  isValue <- length(outcome$pages) == 0
  if (!is.null(error) && grepl(noPlotYet, error, fixed = TRUE)) {
    "it adds to an earlier plot"
  } else if (!is.null(error)) {
    paste("it fails in a clean process:", gsub("\\s+", " ", error))
  } else if (length(outcome$files) > 0) {
    paste("it writes the file", encodeString(basename(outcome$files[1]), quote = "'"))
  } else if (isValue && length(outcome$changes) > 0) {
    # expect_gdiff() would undo it, but expect_equal() leaves it to the tests that follow.
    paste("it draws nothing, and changes", outcome$changes[1])
  } else if (isValue && !is.null(obstacle <- inspectValue(outcome$value)$obstacle)) {
    sub("^it uses", "it returns", obstacle)
  } else if (isValue && (is.function(outcome$value) || is.environment(outcome$value))) {
    "it draws nothing, and returns a function or an environment"
  } else if (!sameOutcome(outcome, again)) {
    "two replays differ, as when a call reads the clock"
  } else if (isValue && !is.null(recorded) && !sameValue(outcome$value, recorded$value)) {
    "it returns another value in a clean process"
  }
}

sameOutcome <- function(a, b) {
  identical(a$pages, b$pages) && (length(a$pages) > 0 || sameValue(a$value, b$value))
}

# As the test will judge it, which takes waldo where there are environments.
sameValue <- function(a, b) {
  if (identical(a, b)) {
    return(TRUE)
  }
  inspectValue(a)$holdsCode &&
    requireNamespace("waldo", quietly = TRUE) &&
    length(waldo::compare(a, b, ignore_function_env = TRUE, ignore_formula_env = TRUE)) == 0
}

# A test reads better without the stand-ins that keep labels, so they go where nothing shows them.
dropIdleLabels <- function(cases, replayer) {
  asked <- which(vapply(cases, function(case) case$script$hasStandIns, NA))
  plainer <- lapply(cases[asked], withScript, labelled = FALSE)
  outcomes <- replayer$run(lapply(plainer, `[[`, "script"), "Simplifying")
  cases[asked] <- Map(cases[asked], plainer, outcomes, f = function(case, plainer, outcome) {
    if (is.null(outcome$error) && sameOutcome(case$outcome, outcome)) plainer else case
  })
  cases
}

acceptedCall <- function(case, libraries) {
  outcome <- case$outcome
  script <- case$script
  call <- c(
    case$capture[c("id", "name")],
    list(package = case$capture$package, libraries = libraries, label = writtenCall(case$capture)),
    script[c("setup", "prelude", "call", "fixtures", "definitions", "names", "isRandom")],
    outcome[c("hasWarned", "hidesPlot", "usesDevice")],
    status = if (length(outcome$pages) > 0) "plot" else "value"
  )
  if (call$status == "value") {
    item <- dataItem(outcome$value)
    expected <- itemCode(item, "expected")
    call$expected <- expected$code
    call$expectsCode <- item$holdsCode
    call$fixtures <- c(call$fixtures, expected$fixtures)
  }
  call
}

leftOutCall <- function(case) {
  list(id = case$capture$id, label = writtenCall(case$capture), reason = case$reason)
}

# The call on one short line, much as the user wrote it.
writtenCall <- function(capture) {
  texts <- vapply(capture$arguments, FUN.VALUE = "", function(argument) {
    argument$code %||% argument$value$code %||% inlineCode(argument$value) %||% "<value>"
  })
  text <- callText(capture$head, field(capture$arguments, "name"), texts)
  text <- gsub("\n *", " ", gsub("(?<=[(])\n *|\n(?=[)]$)", "", text, perl = TRUE))
  if (nchar(text) > 70) paste0(substr(text, 1, 67), "...") else text
}
