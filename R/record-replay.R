# Replays cases (see record-plan.R) until each has an `outcome` to make a test of, or a `reason`
# to be left out.

# The calls of a recording that was made in this session.
replayRecording <- function(recorder, settings) {
  plain <- Filter(function(target) is.null(target$package), recorder$targets)
  cases <- planCases(recorder)
  origin <- list(
    packages = unique(unlist(lapply(cases, `[[`, "package"))),
    libraries = loadedLibraries(recorder$targets)
  )
  known <- list(definitions = lapply(plain, plainDefinition, recorder$targets), isExact = TRUE)
  replayer <- NULL
  on.exit(if (!is.null(replayer)) replayer$close())
  replay <- function(...) {
    replayer <<- replayer %||% newReplayer(origin, settings, length(cases))
    replayer$replay(...)
  }
  casesAsCalls(settleCases(cases, known, replay, settings), origin)
}

# `known` has the plain functions' `definitions`, whether the recording `isExact` and, by topic,
# the digests of the `pages` and the lines of `text` that were recorded.
settleCases <- function(cases, known, replay, settings) {
  key <- function(case) paste(c(case$id, case$script$setup, case$script$body), collapse = "\n")
  isRepeat <- duplicated(vapply(cases, key, "")) & is.na(field(cases, "reason"))
  cases <- cases[!isRepeat]
  repeat {
    cases <- c(list(), unlist(lapply(cases, nextTry, known$definitions), recursive = FALSE))
    isOpen <- is.na(field(cases, "reason")) & !field(cases, "isSettled", FALSE)
    if (!any(isOpen)) {
      return(cases)
    }
    # The clock is moved for a first replay, so that it can confirm the recording alone.
    isFirst <- vapply(cases, function(case) is.null(case$outcome), NA)
    isMoved <- any(isOpen & isFirst)
    now <- which(isOpen & isFirst == isMoved)
    outcomes <- replay(
      lapply(cases[now], `[[`, "script"),
      batch = field(cases[now], "topic"),
      activity = "Replaying",
      isClockMoved = isMoved
    )
    outcomes <- withPages(outcomes, lapply(cases[now], `[[`, "outcome"), settings)
    cases[now] <- Map(judgeOutcome, cases[now], outcomes, list(known))
  }
}

# The case, ready to replay, or the cases that take its place since it has failed.
nextTry <- function(case, definitions) {
  if (is.null(case$reason) && !isTRUE(case$isSettled)) {
    used <- definitionsUsed(case$script$plain, definitions)
    case$script[c("definitions", "name", "draws")] <- list(used, case$name, case$draws)
    case$reason <- unname(c(case$script$obstacle, unlist(lapply(used, `[[`, "obstacle")))[1])
  }
  if (is.null(case$reason) || length(case$instead) == 0) {
    return(list(case))
  }
  others <- lapply(case$instead, function(other) {
    other[c("topic", "isExtra")] <- list(case$topic, case$isExtra)
    if (isTRUE(other$isRetry)) {
      other$firstReason <- case$firstReason %||% case$reason
      other$isHopeless <- case$isHopeless
      other$reason <- if (isTRUE(case$isHopeless)) case$reason
    }
    nextTry(other, definitions)
  })
  unlist(others, recursive = FALSE)
}

# Adds each outcome's `pages`, and whether they are the `samePages` as its `earlier` one's.
withPages <- function(outcomes, earlier, settings) {
  pages <- finishedPages(lapply(outcomes, `[[`, "openings"), settings)
  before <- lapply(earlier, function(outcome) as.character(outcome$pages))
  isSame <- lengths(pages) == lengths(before)
  owners <- rep(which(isSame), lengths(pages)[isSame])
  if (length(owners) > 0) {
    names <- paste("page", seq_along(owners))
    pairs <- Map(filePair, names, unlist(before[isSame]), unlist(pages[isSame]))
    settings$metric <- snapshotMetric()
    statuses <- comparePairs(pairs, settings)$rows$status
    isSame[owners[!statuses %in% c("identical", "tolerated")]] <- FALSE
  }
  Map(function(outcome, ...) c(outcome, list(...)), outcomes, pages = pages, samePages = isSame)
}

judgeOutcome <- function(case, outcome, known) {
  earlier <- case$outcome
  case$outcome <- NULL
  if (!is.null(outcome$wrongArguments)) {
    return(withPins(case, replace(case$pinned, outcome$wrongArguments, TRUE)))
  }
  if (!is.null(outcome$error) && !isTRUE(outcome$isLost) && noDeprecation %in% case$script$setup) {
    case$script$setup <- setdiff(case$script$setup, noDeprecation)
    return(case)
  }
  isValue <- is.null(outcome$error) && length(outcome$pages) == 0
  if (isValue && outcome$usesDevice && !nullDevice %in% case$script$setup) {
    case$script$setup <- c(case$script$setup, nullDevice)
    return(case)
  }
  if (!is.null(earlier)) {
    outcome <- withoutVarying(outcome, earlier)
  }
  case$reason <- faultOf(outcome)
  case$isHopeless <- isTRUE(outcome$isLost) || isTRUE(outcome$isUnsteady)
  isAsRecorded <- length(case$recorded) == length(outcome$values) &&
    all(unlist(Map(sameExpectation, case$recorded, outcome$values)))
  if (
    is.null(case$reason) && isValue && known$isExact && length(case$recorded) > 0 && !isAsRecorded
  ) {
    # A second replay tells a value that is another each time from one that needs the session.
    case$reason <- if (!is.null(earlier)) "it returns another value in a clean process"
  }
  case$outcome <- outcome
  case$isSettled <- is.null(case$reason) &&
    (!is.null(earlier) || isAsRecorded && wasSeen(outcome, case$topic, known))
  if (case$isSettled && isTRUE(case$script$hasStandIns)) withoutStandIns(case) else withTwin(case)
}

# A test that measures text must not draw on the user's device.
nullDevice <- "withr::local_pdf(NULL, width = 7, height = 5)"

# testthat keeps lifecycle's warnings from expectations, so a new one shows only as an error.
noDeprecation <- 'withr::local_options(lifecycle_verbosity = "error")'

wasSeen <- function(outcome, topic, known) {
  seen <- if (!is.null(topic)) known$seen[[topic]]
  all(tools::md5sum(outcome$pages) %in% seen$pages, unlist(outcome$said) %in% seen$text)
}

# Leaves out of an outcome what an earlier one had otherwise. It `isUnsteady` if that is its point.
withoutVarying <- function(outcome, earlier) {
  if (!is.null(outcome$error)) {
    return(outcome)
  }
  isSame <- as.logical(Map(sameExpectation, outcome$values, earlier$values))
  outcome$values[!isSame] <- list(list(obstacle = "it returns another value each time"))
  outcome$varies <- c(outcome$varies, earlier$varies, differingKinds(outcome$said, earlier$said))
  outcome$isUnsteady <- !outcome$samePages || length(outcome$pages) == 0 && !all(isSame)
  outcome
}

# Why an outcome cannot be that of a test, or NULL.
faultOf <- function(outcome) {
  noPlotYet <- c(
    "plot.new has not been called yet",
    gettext("plot.new has not been called yet", domain = "R")
  )
  obstacles <- field(outcome$values, "obstacle")
  isValue <- length(outcome$pages) == 0
  if (isTRUE(outcome$error %in% noPlotYet)) {
    "it adds to an earlier plot"
  } else if (!is.null(outcome$error)) {
    paste("it fails in a clean process:", gsub("\\s+", " ", outcome$error))
  } else if (length(outcome$files) > 0) {
    paste("it writes the file", encodeString(basename(outcome$files[1]), quote = "'"))
  } else if (isValue && length(outcome$changes) > 0) {
    # expect_gdiff() would undo it, but any other test leaves it to those that follow.
    paste("it draws nothing, and changes", outcome$changes[1])
  } else if (isTRUE(outcome$isUnsteady)) {
    "two replays differ, as when a call reads the clock"
  } else if (isValue && !anyNA(obstacles) && length(unlist(steadyText(outcome))) == 0) {
    c(obstacles, "it draws, returns and says nothing that a test could check")[1]
  }
}

steadyText <- function(outcome) outcome$said[setdiff(names(outcome$said), outcome$varies)]

# A test reads better without the stand-ins that keep labels. So the case is tried once more
# without them, against the same outcome, and goes back to its `twin` if that shows.
withoutStandIns <- function(case) {
  plainer <- withPins(case, case$pinned, labelled = FALSE)
  plainer$script$setup <- union(plainer$script$setup, intersect(case$script$setup, nullDevice))
  plainer$isSettled <- FALSE
  c(plainer, list(twin = case))
}

withTwin <- function(case) {
  checks <- function(outcome) list(outcome$values, steadyText(outcome), length(outcome$pages))
  isAsGood <- is.null(case$twin) ||
    is.null(case$reason) && identical(checks(case$outcome), checks(case$twin$outcome))
  if (isAsGood) case else case$twin
}

# `origin` says where the functions are: see newReplayer().
casesAsCalls <- function(cases, origin) {
  isKept <- is.na(field(cases, "reason"))
  draws <- vapply(cases, function(case) length(case$outcome$pages) > 0, NA)
  # The picture that an extra call is part of has a test already.
  isNeedless <- field(cases, "isExtra", FALSE) & (!isKept | draws)
  calls <- lapply(cases[isKept & !isNeedless], acceptedCall, origin)
  calls <- calls[!duplicated(vapply(calls, callKey, ""))]
  topics <- field(calls, "topic")
  numbers <- stats::ave(seq_along(topics), topics, FUN = seq_along)
  leftOut <- lapply(cases[!isKept & !isNeedless], function(case) {
    list(id = case$id, label = case$label, reason = case$firstReason %||% case$reason)
  })
  newCalls(Map(function(call, number) c(call, number = number), calls, numbers), leftOut)
}

acceptedCall <- function(case, origin) {
  outcome <- case$outcome
  values <- stats::setNames(outcome$values, case$script$values)
  call <- c(
    case[c("id", "name", "label")],
    case$script[c("setup", "body", "definitions")],
    list(package = case$package, libraries = origin$libraries, source = origin$path),
    list(topic = case$topic %||% case$name, isFromTopic = !is.null(case$topic), uses = case$uses),
    list(said = steadyText(outcome), isRandom = outcome$isRandom)
  )
  call$status <- if (length(outcome$pages) > 0) "plot" else "value"
  call$values <- Filter(function(value) is.null(value$obstacle), values)
  call$fixtures <- c(case$script$fixtures, do.call(c, unname(lapply(values, `[[`, "fixtures"))))
  call
}
