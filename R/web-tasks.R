# Runs `work(tab)` for each shot, a few at a time. Returns for each what that gave, or an `error`.
runShots <- function(browser, shots, settings, stage, work) {
  shots <- lapply(shots, function(shot) {
    state <- if (!is.null(shot$login)) logIn(browser, shot$login, settings, stage)
    c(shot, list(loginState = state))
  })
  outcomes <- lapply(shots, function(shot) if (!is.null(shot$loginState$error)) shot$loginState)
  bar <- progressBar("Capturing")
  on.exit(bar$done())
  run <- function(indexes, mostTabs) {
    start <- function(connection, i, earlier) {
      if (!is.null(earlier) && canReuseTab(earlier, shots[[i]])) {
        return(startWork(reuseTab(earlier, shots[[i]]), work))
      }
      if (!is.null(earlier)) {
        closeTab(earlier)
      }
      startWork(newTab(connection, shots[[i]], settings, stage), work)
    }
    runTabs(browser$connect(), indexes, mostTabs, start, function(i, outcome) {
      outcomes[[i]] <<- outcome
      bar$update(sum(lengths(outcomes) > 0), length(shots))
    })
  }
  # A tab spends much of its time waiting. An app's sessions would share its random numbers.
  mostTabs <- if (isShinyApp(shots[[1]]$object)) 1 else min(2 * settings$ncpu - 1, 8)
  while (any(lengths(outcomes) == 0)) {
    # Any one of the pages that were open may have ended the connection, so each tries alone.
    lost <- run(which(lengths(outcomes) == 0), mostTabs)
    for (i in lost) {
      if (length(run(i, 1)) > 0) {
        outcomes[[i]] <- list(error = "the browser stopped, or sent more than 32 MB in one message")
      }
    }
  }
  outcomes
}

# Stops if the connection is lost, and then returns the indexes that were in progress.
runTabs <- function(connection, indexes, mostTabs, start, finish) {
  running <- done <- list()
  on.exit(lapply(c(running, done), closeTab))
  while (length(indexes) + length(running) > 0) {
    if (length(indexes) > 0 && length(running) < mostTabs) {
      tab <- start(connection, indexes[1], if (length(done) > 0) done[[1]])
      done <- done[-1]
      tab$index <- indexes[1]
      running <- c(running, tab)
      indexes <- indexes[-1]
    }
    # R's main event loop, so that a server in this very process can answer the browser.
    later::run_now(0.05)
    if (!connection$is_active()) {
      return(field(running, "index", 0L))
    }
    outcomes <- lapply(running, outcomeOf)
    isOver <- lengths(outcomes) > 0
    for (i in which(isOver)) {
      if (is.null(outcomes[[i]]$error) && length(indexes) > length(done)) {
        done <- c(done, running[[i]])
      } else {
        closeTab(running[[i]])
      }
      finish(running[[i]]$index, outcomes[[i]])
    }
    running <- running[!isOver]
  }
  integer()
}

startWork <- function(tab, work) {
  then(
    andThen(resolved(), work(tab)),
    function(outcome) tab$outcome <- outcome,
    function(error) tab$error <- tab$error %||% error
  )
  tab
}

# NULL while it is still at work.
outcomeOf <- function(tab) {
  # Such as a full disk, which is no fault of the page.
  if (inherits(tab$error, "gdiff_error_io")) {
    stop(tab$error)
  }
  error <- if (!is.null(tab$error)) {
    conditionMessage(tab$error)
  } else if (is.null(tab$outcome) && secondsNow() > tab$deadline) {
    sprintf("timed out after %g seconds, waiting for %s", tab$timeout, tab$waitingFor)
  }
  if (is.null(error)) tab$outcome else list(error = describeFailure(tab, error))
}
