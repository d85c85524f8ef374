# A *task* is a tab at work. It ends with an `outcome`: what its work gave, or an `error`.

# Runs `work(tab)` for each shot, a few at a time, and returns the outcomes.
runShots <- function(browser, shots, settings, stage, work) {
  shots <- lapply(shots, function(shot) {
    state <- if (!is.null(shot$login)) logIn(browser, shot$login, settings, stage)
    c(shot, list(loginState = state))
  })
  outcomes <- lapply(shots, function(shot) if (!is.null(shot$loginState$error)) shot$loginState)
  bar <- progressBar("Capturing")
  on.exit(bar$done())
  run <- function(indexes, mostTabs) {
    start <- function(connection, i) {
      startTask(newTab(connection, shots[[i]], settings), stage, work)
    }
    runTasks(browser$connect(), indexes, mostTabs, start, function(i, outcome) {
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
runTasks <- function(connection, indexes, mostTabs, start, finish) {
  running <- list()
  on.exit(lapply(running, function(task) closeTab(task$tab)))
  while (length(indexes) + length(running) > 0) {
    if (length(indexes) > 0 && length(running) < mostTabs) {
      task <- start(connection, indexes[1])
      task$index <- indexes[1]
      running <- c(running, task)
      indexes <- indexes[-1]
    }
    # R's main event loop, so that a server in this very process can answer the browser.
    later::run_now(0.05)
    if (!connection$is_active()) {
      return(field(running, "index", 0L))
    }
    isOver <- vapply(running, hasEnded, NA)
    for (task in running[isOver]) {
      closeTab(task$tab)
      finish(task$index, task$outcome)
    }
    running <- running[!isOver]
  }
  integer()
}

startTask <- function(tab, stage, work) {
  tab$stage <- stage
  task <- list2env(list(tab = tab))
  then(
    andThen(resolved(), work(tab)),
    function(outcome) task$outcome <- outcome,
    function(error) task$error <- error
  )
  task
}

hasEnded <- function(task) {
  tab <- task$tab
  # Such as a full disk, which is no fault of the page.
  if (inherits(task$error, "gdiff_error_io")) {
    stop(task$error)
  }
  error <- if (!is.null(task$error)) {
    conditionMessage(task$error)
  } else if (tab$crashed) {
    "the page crashed"
  } else if (secondsNow() > tab$deadline) {
    sprintf("timed out after %g seconds, waiting for %s", tab$timeout, tab$waitingFor)
  }
  if (is.null(task$outcome) && !is.null(error)) {
    task$outcome <- list(error = describeFailure(tab, error))
  }
  !is.null(task$outcome)
}
