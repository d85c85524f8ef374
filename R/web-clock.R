# Moves the clocks of a tab's frames and workers together: see inst/web/clock.js. A clock stands
# still while the page waits for something that takes real time, such as a request.

# The seconds that pass after the page has loaded, and again after the last step.
longMove <- 30

# Those between steps, and after scrolling to a tile.
shortMove <- 2

# The real seconds for which the clock stands still, and for which optional work is waited for.
briefWait <- 2

# The milliseconds of timers that run before the network is looked at again.
clockSlice <- 500

# Gives TRUE as soon as the promise from `until()` does, and otherwise FALSE at the end.
passTime <- function(tab, seconds, until = NULL) {
  move <- list2env(list(
    length = 1000 * seconds,
    left = 1000 * seconds,
    url = tab$url,
    mayRun = FALSE,
    quietRounds = 0
  ))
  keepTrying(function() {
    changes <- tab$changes
    advanceScopes(tab, move$mayRun) |>
      then(function(report) {
        if (is.null(until) && move$mayRun) {
          tab$waitingFor <- "the page's timers to run"
        }
        then(if (is.null(until)) resolved(FALSE) else until(), function(isMet) {
          if (isMet) TRUE else planNextRound(tab, move, report, tab$changes > changes)
        })
      })
  })
}

# Gives FALSE if the move is over, and otherwise NULL once the next round may begin.
planNextRound <- function(tab, move, report, hasChanged) {
  move$mayRun <- FALSE
  if (!identical(tab$url, move$url)) {
    move$url <- tab$url
    move$left <- move$length
  }
  work <- awaitedWork(tab, report$work)
  move$quietRounds <- if (is.null(work) && !hasChanged) move$quietRounds + 1 else 0
  if (!is.null(work)) {
    tab$waitingFor <- substr(work, 1, 200)
    return(waitForWork(tab, move))
  }
  if (length(tab$images) > 0) {
    return(checkImages(tab) |> andThen(NULL))
  }
  # One frame or worker may have written to another that had already reported.
  if (move$quietRounds <= min(1, length(tab$scopes))) {
    return(NULL)
  }
  untilTimer <- report$nextTimer - tab$time
  if (move$left == 0 && untilTimer > 0) {
    stopIfNotWhole(tab)
    return(FALSE)
  }
  step <- if (untilTimer > 0) min(move$left, untilTimer + clockSlice) else 0
  tab$time <- tab$time + step
  list2env(list(left = move$left - step, mayRun = TRUE, quietRounds = 0), move)
  NULL
}

# The work may itself be waiting for a timer, so after a while the clock follows real time. Some
# of the move is kept for what follows the work.
waitForWork <- function(tab, move) {
  if (secondsNow() - tab$busySince < briefWait) {
    return(after(0.02))
  }
  tab$time <- tab$time + 100
  move$left <- max(move$left - 100, min(move$left, 1000 * shortMove))
  move$mayRun <- TRUE
  after(0.1)
}

# What the clock must wait for, or NULL. The kinds of work are in inst/web/work.js.
awaitedWork <- function(tab, work) {
  isAwaited <- field(tab$requests, "isAwaited", NA) & !field(tab$requests, "url") %in% tab$beacons
  isNeeded <- field(work, "kind") %in% c("needed", if (!tab$isReady) "open")
  needed <- c(
    sprintf("an answer from %s", field(tab$requests[isAwaited], "url")),
    field(work[isNeeded], "what")
  )
  hasOnlyOptional <- length(needed) == 0 && length(work) > 0
  tab$optionalSince <- if (hasOnlyOptional) tab$optionalSince %||% secondsNow()
  isOptionalAwaited <- hasOnlyOptional && secondsNow() - tab$optionalSince < briefWait
  awaited <- if (isOptionalAwaited) {
    work[[1]]$what
  } else if (length(needed) > 0) {
    needed[1]
  }
  tab$busySince <- if (!is.null(awaited)) tab$busySince %||% secondsNow()
  awaited
}

# Brings every clock to the tab's time, and gives the unfinished `work` and the `nextTimer`.
advanceScopes <- function(tab, mayRun) {
  advance <- function(scope = NULL) callScript(tab, "advance", tab$time, mayRun, scope = scope)
  inner <- lapply(tab$scopes, function(scope) {
    # One that is busy for good must not hold up the rest, nor be asked twice.
    scope$question <- scope$question %||%
      then(ignoreFailure(advance(scope)), function(answer) {
        scope$question <- NULL
        noteReport(tab, answer$value)
      })
    busy <- list(work = list(list(what = "a worker or a frame", kind = "open")))
    promises::promise_race(scope$question, after(0.5) |> andThen(busy))
  })
  main <- then(advance(), function(answer) {
    if (is.null(answer$value)) {
      return(list(work = list(list(what = "the page to load", kind = "needed"))))
    }
    tab$unmatched <- unlist(answer$value$unmatched)
    tab$isInert <- answer$value$isInert
    noteReport(tab, answer$value)
  })
  promises::promise_all(.list = c(list(main), inner)) |>
    then(function(reports) {
      all <- function(name) do.call(c, lapply(reports, `[[`, name))
      tab$currentProblems <- all("currentProblems")
      tab$outsideTimers <- sum(all("outsideTimers"))
      list(work = all("work"), nextTimer = min(all("nextTimer"), Inf))
    })
}

noteReport <- function(tab, report) {
  tab$beacons <- union(tab$beacons, unlist(report$beacons))
  for (problem in report$newProblems) {
    addProblem(tab, problem$text, problem$url)
  }
  report
}

# Lets time pass until one of the page script's functions is waiting for nothing: quickly at
# first, and then in real time, for at most `seconds`.
waitUntil <- function(tab, name, argument, seconds = Inf) {
  isMet <- function() {
    then(callScript(tab, name, argument), function(answer) {
      tab$waitingFor <- answer$waitingFor %||% tab$waitingFor
      is.null(answer$waitingFor)
    })
  }
  inRealTime <- function() {
    end <- secondsNow() + seconds
    keepTrying(function() {
      after(0.1) |>
        andThen(passTime(tab, 0.1, isMet)) |>
        then(function(isDone) if (isDone || secondsNow() > end) TRUE)
    })
  }
  isMet() |>
    then(function(isDone) if (isDone) TRUE else passTime(tab, longMove, isMet)) |>
    then(function(isDone) if (!isDone) inRealTime())
}

# If it never shows, whatever needs it says so.
waitForElement <- function(tab, selector) waitUntil(tab, "shown", selector, seconds = 3)
