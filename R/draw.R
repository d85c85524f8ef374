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
  usesWorkers <- function(side) inherits(side$source, "jobSource") && isBuiltInSession(side$session)
  byWorkers <- vapply(sides, usesWorkers, NA)
  if (all(byWorkers)) {
    return(drawWithWorkers(sides, settings))
  }
  settings$browser <- localBrowser()
  lapply(sides, function(side) {
    if (usesWorkers(side)) {
      return(drawWithWorkers(sides[side$role], settings)[[1]])
    }
    dir.create(side$stage)
    drawSide(side$source, side, settings)
  })
}

drawWithWorkers <- function(sides, settings) {
  needs <- lapply(sides, function(side) workerNeeds(side$source))
  # Jobs that are not isolated may share files in the working directory, so the control's go first.
  together <- settings$ncpu > 1 && needs[[1]]$isolated
  share <- if (together) ceiling(settings$ncpu / length(sides)) else settings$ncpu
  pools <- requests <- replies <- list()
  on.exit(closeAll(pools))
  for (role in names(sides)) {
    side <- sides[[role]]
    workers <- startWorkers(side$session, side$devices, needs[[role]], settings, share, side$stage)
    pools[[role]] <- workers$pool
    requests[[role]] <- jobRequests(firstJobs(side$source, side$session), side, workers$figures)
  }
  checkReady(pools)
  for (roles in if (together) list(names(sides)) else names(sides)) {
    replies[roles] <- ask(pools[roles], requests[roles], activity = "Drawing")
  }
  infos <- askOrStop(
    pools,
    lapply(replies, function(replies) {
      loaded <- unique(unlist(lapply(replies, function(reply) reply$value$packages)))
      list(request("describeSession", loaded, isJob = FALSE))
    })
  )
  collectSides(sides, replies, infos)
}

# `figures` are the fields that bring a job its figure, by the job's name.
jobRequests <- function(jobs, side, figures = list()) {
  lapply(Filter(function(job) isWanted(job, side$only), jobs), function(job) {
    job$run <- asHandler(job$run %||% "drawOne")
    # What the device sees must be a name in any locale.
    stem <- substr(c(job$names, "page")[1], 1, 100)
    job$stem <- gsub("^[.]|[^A-Za-z0-9._-]", "_", stem, perl = TRUE, useBytes = TRUE)
    prefix <- tempfile(basename(side$stage), dirname(side$stage))
    sharesFiles <- isLocalSession(side$session)
    sent <- c(
      job,
      if (length(figures) > 0) figures[[job$name]],
      if (sharesFiles) list(prefix = prefix)
    )
    request("runJob", sent, group = job$group, onReply = function(reply) {
      checkReply(side$source, reply, job, side)
      if (!is.null(reply$error)) {
        reply$value$failures <- list(list(job = job$name, message = reply$error))
      } else if (!sharesFiles) {
        reply$value$figures <- lapply(reply$value$figures, saveFiles, prefix)
      }
      reply$group <- job$group
      reply$followUps <- jobRequests(reply$value$jobs, side)
      reply
    })
  })
}

# Whether a job is one of those named in `only`, or leads to one. NULL wants them all.
isWanted <- function(job, only) {
  is.null(only) || is.null(job$name) || any(startsWith(paste0(only, "/"), paste0(job$name, "/")))
}

# Writes out the files that came back as bytes, as if they had been drawn here.
saveFiles <- function(figure, dir) {
  figure$openings <- lapply(figure$openings, lapply, function(opening) {
    opening$dir <- tempfile("opening", dir)
    opening$files <- basename(opening$files)
    Map(replaceFile, opening$bytes, file.path(opening$dir, opening$files))
    opening[names(opening) != "bytes"]
  })
  figure
}
