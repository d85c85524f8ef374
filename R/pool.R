# A *pool* is the workers of one session. Its shape is the same for every kind:
#   size            how many workers there are in other processes
#   advance(queue)  moves a queue of requests on, and returns the processes that it waits for
#   close()         stops the workers
# `setup` is what they all start from: see inst/worker/requests.R.
startPool <- function(session, setup, size, stage) UseMethod("startPool")

newPool <- function(session, size, advance, close = function() NULL) {
  list(session = session, size = size, advance = advance, close = close)
}

closeAll <- function(pools) lapply(pools, function(pool) pool$close())

#' @export
startPool.gdiffThisProcess <- function(session, setup, size, stage) {
  setup <- worker$prepareDevices(setup)
  newPool(session, 0, function(queue) {
    request <- queue$take()
    # A calling handler keeps the failing frames for traceback() and the debugger.
    value <- withCallingHandlers(
      if (request$isJob) worker$callHandler(request, setup) else describeThisSession(),
      error = function(error) {
        queue$answer(request, list(error = conditionMessage(error), condition = error))
      }
    )
    queue$answer(request, list(value = value))
  })
}

# Has a worker call `handler(argument, setup)`. The reply has its `value` and `warnings`, or an
# `error`. A job is isolated and timed. `onReply()` sees the reply as soon as it comes, and returns
# it, perhaps with `followUps`: more requests for the same pool. The `group` is a package to
# attach first, which a worker does once for all the requests of that group that it takes in a row.
request <- function(handler, argument = NULL, isJob = TRUE, group = NULL, onReply = identity) {
  sent <- list(handler = asHandler(handler), argument = argument, isJob = isJob, group = group)
  c(sent, onReply = onReply)
}

# The name of a function of inst/worker/, or a function that will be run among those.
asHandler <- function(x) if (is.function(x)) standalone(formals(x), body(x)) else x

# Each pool's replies to its own requests, in their order. All the pools work at once.
ask <- function(pools, requests, activity = NULL) {
  bar <- progressBar(activity)
  on.exit(bar$done())
  queues <- lapply(requests, newQueue)
  repeat {
    counts <- vapply(queues, function(queue) queue$count(), c(done = 0, total = 0))
    bar$update(sum(counts["done", ]), sum(counts["total", ]))
    open <- which(counts["done", ] < counts["total", ])
    if (length(open) == 0) {
      return(lapply(queues, function(queue) queue$replies()))
    }
    busy <- lapply(open, function(i) pools[[i]]$advance(queues[[i]]))
    if (all(lengths(busy) > 0)) processx::poll(unlist(busy), 200)
  }
}

newQueue <- function(requests) {
  replies <- list()
  done <- 0
  # The group of each request that is waiting, and NA for one that has been taken.
  waiting <- field(requests, "group", "")
  list(
    # The next request as a worker gets it, of this `group` if there is one. NULL if none waits.
    take = function(group = NULL) {
      id <- match(group %||% "", waiting, nomatch = match(FALSE, is.na(waiting)))
      if (!is.na(id)) {
        waiting[id] <<- NA
        c(requests[[id]][c("handler", "argument", "isJob", "group")], id = id)
      }
    },
    answer = function(request, reply) {
      reply <- requests[[request$id]]$onReply(reply)
      if (length(reply$followUps) > 0) {
        requests <<- c(requests, reply$followUps)
        waiting <<- c(waiting, field(reply$followUps, "group", ""))
      }
      replies[[request$id]] <<- reply[names(reply) != "followUps"]
      done <<- done + 1
      NULL
    },
    count = function() c(done, length(requests)),
    replies = function() replies
  )
}

# For requests that must succeed. Returns each pool's values.
askOrStop <- function(pools, requests) {
  Map(ask(pools, requests), pools, f = function(replies, pool) {
    lapply(replies, function(reply) {
      if (is.null(reply$error)) reply$value else sessionFailed(pool$session, reply$error)
    })
  })
}

# Waits for every worker to have its setup, so that a fault in that is not taken for a job's.
checkReady <- function(pools) {
  pools <- pools[field(pools, "size", 0) > 0]
  if (length(pools) == 0) {
    return()
  }
  greeting <- list(request("rVersion", isJob = FALSE))
  for (versions in askOrStop(pools, lapply(pools, function(pool) rep(greeting, pool$size)))) {
    if (length(versions <- unique(versions)) > 1) {
      warn(
        "mixed_versions",
        sprintf("The nodes run different R versions (%s), ", toString(versions)),
        "so a page depends on which node draws it."
      )
    }
  }
}
