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
  if (forks) {
    warmUp(prepared$devices)
  }
  while (!is.null(request <- receive())) {
    reply(
      if (!setup$isolates || !request$isJob) {
        handle(request, prepared)
      } else if (forks) {
        # Writing to a caller that has gone is an error, which ends the job too.
        isolate(request, prepared, inFork, heartbeat = function() say(""))
      } else {
        isolate(request, setup, inRscript, source)
      }
    )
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
