# A *pool* is the workers of one side:
#   size           how many there are in other processes
#   drawRequest()  a job as a request to them
#   answer()       the replies to some requests, or
#   links          processes that take requests one at a time
#   close()        stops them
newPool <- function(side, settings, ncpu) {
  session <- side$session
  figures <- side$source$figures
  notesSizes <- canNoteSizes(side$devices, session)
  if (notesSizes) {
    side$devices <- lapply(side$devices, withExactSizes)
  }
  setup <- list(seed = settings$seed, timeout = settings$timeout)
  if (inherits(session, "gdiffCurrentSession") && is.null(session$libPaths) && !is.null(figures)) {
    return(poolHere(side, setup))
  }
  links <- list()
  on.exit(
    for (link in links) {
      link$close()
    }
  )
  if (!inherits(session, "gdiffClusterSession")) {
    isSingle <- !is.null(figures) || !is.null(side$source$query$topic)
    # They start up while the luggage is packed.
    for (command in workerCommands(session, if (isSingle) 1 else ncpu, side$stage)) {
      links[[length(links) + 1]] <- newLink(command, session)
    }
  }
  luggage <- pack(side$devices, figures)
  setup <- c(
    setup,
    workerLibraries(session, luggage, side$source$query),
    list(
      toLoad = c(side$source$query$load, if (notesSizes) "gdiff"),
      packed = luggage$devices,
      # A figure has a local process to itself, which the caller can time and kill.
      isolates = is.null(figures) || !isLocalSession(session)
    )
  )
  pool <- if (length(links) > 0) poolOfLinks(links, setup) else poolOfNodes(session, setup)
  pool$drawRequest <- function(job) {
    if (!is.null(job$figure)) {
      job$packed <- luggage$figures[[job$name]]
    }
    job$figure <- NULL
    if (isLocalSession(session)) {
      request("draw", job)
    } else {
      c(request("draw", job[names(job) != "prefix"]), saveTo = job$prefix)
    }
  }
  on.exit()
  pool
}

poolHere <- function(side, setup) {
  setup$devices <- side$devices
  answer <- function(request) {
    if (request$handler == "describe") {
      return(list(value = describeThisSession()))
    }
    job <- request$argument
    # A calling handler keeps the failing frames for traceback() and the debugger.
    list(
      value = withCallingHandlers(worker$drawJob(job, setup), error = function(error) {
        figureFailed(job$name, side$role, conditionMessage(error), error)
      })
    )
  }
  list(
    size = 0,
    drawRequest = function(job) request("draw", job),
    answer = function(requests, tick) lapply(requests, answer),
    close = function() NULL
  )
}

poolOfLinks <- function(links, setup) {
  for (link in links) {
    link$begin(setup)
  }
  list(size = length(links), links = links, close = function() {
    for (link in links) {
      link$close()
    }
  })
}

# Each pool's replies to its own requests. Processes of all pools work at once.
ask <- function(pools, requests, activity = NULL) {
  bar <- progressBar(activity)
  on.exit(bar$done())
  done <- 0
  tick <- function(count) bar$update(done <<- done + count, sum(lengths(requests)))
  replies <- lapply(requests, function(requests) vector("list", length(requests)))
  hasLinks <- vapply(pools, function(pool) !is.null(pool$links), NA)
  for (role in names(pools)[!hasLinks]) {
    replies[[role]] <- as.list(pools[[role]]$answer(requests[[role]], tick))
  }
  if (any(hasLinks)) askLinks(pools, requests, replies, tick) else replies
}

# Gives each request to whichever of its pool's links is free, and fills in `replies`.
askLinks <- function(pools, requests, replies, tick) {
  links <- unlist(lapply(pools, `[[`, "links"), recursive = FALSE)
  roles <- rep(names(pools), vapply(pools, function(pool) length(pool$links), 0))
  sent <- lapply(requests, function(requests) 0)
  # The number of the request that each link is working on.
  working <- rep(NA, length(links))
  repeat {
    for (i in which(is.na(working))) {
      if (sent[[roles[i]]] < length(requests[[roles[i]]])) {
        working[i] <- sent[[roles[i]]] <- sent[[roles[i]]] + 1
        links[[i]]$send(requests[[roles[i]]][[working[i]]])
      }
    }
    busy <- which(!is.na(working))
    if (length(busy) == 0) {
      return(replies)
    }
    processx::poll(lapply(links[busy], `[[`, "process"), 200)
    for (i in busy) {
      reply <- links[[i]]$receive()
      tick(!is.null(reply))
      if (!is.null(reply)) {
        replies[[roles[i]]][[working[i]]] <- saveFiles(reply, requests[[roles[i]]][[working[i]]])
        working[i] <- NA
      }
    }
  }
}

# Writes out the files that came back in a reply, as if they had been drawn here.
saveFiles <- function(reply, request) {
  if (is.null(request$saveTo) || !is.null(reply$error)) {
    return(reply)
  }
  dir.create(request$saveTo)
  reply$value$openings <- lapply(reply$value$openings, lapply, function(opening) {
    dir.create(opening$dir <- tempfile("opening", request$saveTo))
    opening$files <- basename(opening$files)
    Map(replaceFile, opening$bytes, file.path(opening$dir, opening$files))
    opening[names(opening) != "bytes"]
  })
  reply
}
