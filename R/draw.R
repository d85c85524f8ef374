# Draws each side under `stage`. Returns, for each:
#   files     what the devices wrote: see stageFiles()
#   pages     pages that are ready as they are: `path`, `name`, `job`, `label`, `source`
#   failures  `job` and `message`
#   info      the session's description
drawSides <- function(sides, settings, stage) {
  for (role in names(sides)) {
    sides[[role]]$stage <- file.path(stage, role)
    sides[[role]]$role <- role
  }
  settings$browser <- localBrowser()
  drawers <- lapply(sides, sideDrawer)
  byWorker <- vapply(drawers, is.null, NA)
  if (all(byWorker)) {
    return(drawWithWorkers(sides, settings))
  }
  sapply(names(sides), simplify = FALSE, function(role) {
    if (byWorker[[role]]) {
      drawWithWorkers(sides[role], settings)[[1]]
    } else {
      dir.create(sides[[role]]$stage)
      drawers[[role]](sides[[role]], settings)
    }
  })
}

# The function that draws a side, if the worker does not.
sideDrawer <- function(side) {
  if (!is.null(side$source$shots)) {
    function(side, settings) drawSide(side$source, side, settings)
  } else if (!isBuiltInSession(side$session)) {
    drawInCustomSession
  }
}

drawWithWorkers <- function(sides, settings) {
  # Figures may share files in the working directory, so the control's go first.
  together <- length(sides) > 1 && settings$ncpu > 1 && is.null(sides[[1]]$source$figures)
  share <- if (together) ceiling(settings$ncpu / length(sides)) else settings$ncpu
  pools <- list()
  on.exit(
    for (pool in pools) {
      pool$close()
    }
  )
  for (role in names(sides)) {
    pools[[role]] <- newPool(sides[[role]], settings, share)
  }
  checkReady(pools, sides)

  jobs <- findJobs(pools, sides)
  requests <- Map(function(pool, jobs) lapply(jobs, pool$drawRequest), pools, jobs)
  replies <- list()
  for (roles in if (together) list(names(sides)) else names(sides)) {
    replies[roles] <- ask(pools[roles], requests[roles], activity = "Drawing")
    for (role in roles) {
      raiseFigureErrors(replies[[role]], jobs[[role]], sides[[role]])
    }
  }
  loaded <- lapply(replies, function(replies) {
    list(request("describe", unique(unlist(lapply(replies, function(reply) reply$value$packages)))))
  })
  infos <- askOrStop(pools, loaded, sides)
  Map(collectReplies, replies, jobs, sides, infos)
}

request <- function(handler, argument = NULL) list(handler = handler, argument = argument)

# For requests that must succeed. Returns each pool's values.
askOrStop <- function(pools, requests, sides) {
  if (all(lengths(requests) == 0)) {
    return(requests)
  }
  Map(ask(pools, requests), sides, f = function(replies, side) {
    lapply(replies, function(reply) {
      if (is.null(reply$error)) reply$value else sessionFailed(side$session, reply$error)
    })
  })
}

checkReady <- function(pools, sides) {
  greetings <- lapply(pools, function(pool) rep(list(request("ready")), pool$size))
  for (versions in lapply(askOrStop(pools, greetings, sides), unlist)) {
    if (any(versions != versions[1])) {
      warn(
        "mixed_versions",
        "The nodes run different R versions (",
        toString(unique(versions)),
        "), so a page depends on which node draws it."
      )
    }
  }
}

# Each side's jobs, with the `stems` of their file names and the `prefix` of their directories.
findJobs <- function(pools, sides) {
  queries <- lapply(sides, function(side) {
    if (!is.null(side$source$query)) list(request("list", side$source$query))
  })
  jobs <- Map(askOrStop(pools, queries, sides), sides, f = function(listed, side) {
    figures <- side$source$figures
    if (is.null(figures)) {
      listed[[1]]
    } else {
      records(name = names(figures), names = names(figures), figure = figures)
    }
  })
  if (all(lengths(jobs) == 0)) {
    nothingToRun(sides[[1]]$source$query)
  }
  # Over both sides at once, so that a name has one stem on both.
  names <- unique(unlist(lapply(jobs, lapply, `[[`, "names")))
  stems <- list2env(as.list(stats::setNames(fileStems(names), names)))
  Map(jobs, sides, f = function(jobs, side) {
    if (!is.null(side$only)) {
      jobs <- jobs[field(jobs, "name") %in% side$only]
    }
    Map(jobs, seq_along(jobs), f = function(job, i) {
      job$stems <- unlist(mget(job$names, stems), use.names = FALSE)
      # What the device sees must be a name in any locale.
      job$stem <- gsub("[^A-Za-z0-9._-]", "_", job$stems[1], useBytes = TRUE)
      job$prefix <- paste0(side$stage, i)
      job
    })
  })
}

# A figure is all that its call draws, so its failure is the call's.
raiseFigureErrors <- function(replies, jobs, side) {
  if (is.null(side$source$figures)) {
    return()
  }
  for (i in seq_along(replies)) {
    for (message in replies[[i]]$warnings) {
      warning(message, call. = FALSE)
    }
    if (!is.null(replies[[i]]$error)) figureFailed(jobs[[i]]$name, side$role, replies[[i]]$error)
  }
}

figureFailed <- function(name, role, message, parent = NULL) {
  abort(
    "figure",
    "Drawing '",
    name,
    "'",
    if (role %in% sideNames) paste(" for the", role, "output"),
    " failed: ",
    message,
    data = list(parent = parent)
  )
}

collectReplies <- function(replies, jobs, side, info) {
  failed <- !is.na(field(replies, "error"))
  files <- Map(
    stageFiles,
    lapply(replies[!failed], function(reply) reply$value$openings),
    jobs[!failed],
    list(side)
  )
  list(
    files = unlist(files, recursive = FALSE),
    failures = records(
      job = field(jobs[failed], "name"),
      message = field(replies[failed], "error")
    ),
    info = info[[1]],
    required = if (!isTRUE(side$source$mayBeBlank)) names(side$source$figures)
  )
}
