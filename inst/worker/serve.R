# Answers requests from `input` until it ends. Replies share the standard output
# with whatever jobs print, so each of their lines starts with the `marker`.
serve <- function(input, source, marker) {
  say <- function(lines) {
    writeLines(c("", paste0(marker, lines)))
    flush(stdout())
  }
  receive <- function() tryCatch(unserialize(input), error = function(error) NULL)
  reply <- function(value) say(c(base64Lines(serialize(value, NULL, version = 2)), "."))
  # Compiling this file would cost more than running it.
  compilerLevel <- compiler::enableJIT(0)
  setup <- c(receive(), compilerLevel = compilerLevel)
  prepared <- tryCatch(prepare(setup), error = function(error) {
    reply(list(error = conditionMessage(error)))
    quit("no")
  })
  forks <- setup$isolates && canFork()
  if (forks && setup$hasManyJobs) {
    warmUp(prepared$devices)
  }
  # Writing to a caller that has gone is an error, which ends the job too.
  heartbeat <- function() say("")
  answerAndReceive <- function(request) {
    reply(
      if (!setup$isolates || !request$isJob) {
        handle(request, prepared)
      } else if (forks) {
        isolate(request, prepared, inFork, heartbeat)
      } else {
        isolate(request, setup, inRscript, source)
      }
    )
    receive()
  }
  request <- receive()
  while (!is.null(request)) {
    request <- if (forks && !is.null(request$group)) {
      serveGroup(request, setup, answerAndReceive, heartbeat, fail = function(message) {
        reply(list(error = message))
        receive()
      })
    } else {
      answerAndReceive(request)
    }
  }
}

# Answers the requests of one group in a fork, which attaches the group's package once for them all
# and keeps it from every other group. Returns the first request that is not the group's.
serveGroup <- function(request, setup, answerAndReceive, heartbeat, fail) {
  group <- request$group
  hasAttached <- tempfile("gdiff-group", dirname(tempdir(check = TRUE)))
  on.exit(unlink(hasAttached))
  child <- parallel::mcparallel(mc.set.seed = FALSE, {
    attachPackages(group)
    file.create(hasAttached)
    while (identical(request$group, group)) {
      request <- answerAndReceive(request)
    }
    list(request)
  })
  isLate <- function(seconds) seconds > setup$timeout && !file.exists(hasAttached)
  outcome <- awaitFork(child, isLate, function() if (!file.exists(hasAttached)) heartbeat())
  if (is.list(outcome[[1]])) {
    outcome[[1]][[1]]
  } else if (file.exists(hasAttached)) {
    stop("the process that served ", group, " has stopped")
  } else if (is.null(outcome)) {
    fail(sprintf("loading it timed out after %s seconds", setup$timeout))
  } else if (is.null(outcome[[1]])) {
    fail("R quit or crashed while loading it")
  } else {
    fail(conditionMessage(attr(outcome[[1]], "condition")))
  }
}

# Answers one request on a node of a cluster, and leaves the node as it was.
visit <- function(request, setup, source) {
  hasDrawn <- any(c("cairo", "R_X11", "systemfonts") %in% names(getLoadedDLLs()))
  # A fork shares the node's font threads and temporary files, and may wreck either.
  if (setup$mayFork && canFork() && !hasDrawn && length(temporaryFiles()) == 0) {
    isolate(request, setup, inFork, heartbeat = function() NULL)
  } else {
    setup$libPaths <- c(setup$libPaths, .libPaths())
    isolate(request, setup, inRscript, source)
  }
}

base64Lines <- function(bytes) {
  alphabet <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))
  bytes <- c(bytes, raw(-length(bytes) %% 3))
  vapply(seq(1, length(bytes), by = 30000), FUN.VALUE = "", function(start) {
    triples <- matrix(as.integer(bytes[start:min(start + 29999, length(bytes))]), 3)
    n <- triples[1, ] * 65536L + triples[2, ] * 256L + triples[3, ]
    rawToChar(alphabet[rbind(n %/% 262144L, n %/% 4096L, n %/% 64L, n) %% 64L + 1L])
  })
}
