# Runs the first object on the standard input. It has no space or newline for Rscript to mangle.
bootstrap <- c(
  "--no-init-file",
  "-e",
  "(function(input)eval(unserialize(input)))(file('stdin','rb'))"
)

# The seconds that a worker may take to start, or to answer beyond a job's own limit.
graceSeconds <- 60

#' @export
startPool.default <- function(session, setup, size, stage) {
  links <- list()
  on.exit(closeAll(links))
  for (command in workerCommands(session, size, stage)) {
    links[[length(links) + 1]] <- newLink(command, command$session %||% session)
  }
  # `setup` is first used here, so the processes start up while it is being made.
  setup$Rpath <- session$Rpath
  lapply(links, function(link) link$begin(setup))
  on.exit()
  advance <- function(queue) unlist(lapply(links, function(link) link$advance(queue)))
  newPool(session, as.numeric(length(links)), advance, function() closeAll(links))
}

# A *link* is a worker process and the pipes to it. Requests go down its standard input and
# replies come up its standard output, so one protocol serves Rscript, ssh and Docker, and
# nothing connects back to this machine.
newLink <- function(command, session) {
  process <- startProcess(command, session)
  marker <- paste0(basename(tempfile("gdiff")), ":")
  pieces <- list()
  errorLines <- character()
  setup <- NULL
  pending <- group <- NULL
  hasAnswered <- FALSE
  deadline <- Inf

  fail <- function(...) sessionFailed(session, trimws(paste0(...)))
  # A job that is not isolated takes its worker down with it.
  runsJobItself <- function() pending$isJob && !setup$isolates
  write <- function(object) {
    bytes <- serialize(object, NULL, version = 2)
    # A worker that has answered has emptied its pipe.
    if (writesBlock() && (!hasAnswered || length(bytes) > pipeBytes)) {
      withWatchdog(process, deadline - proc.time()[["elapsed"]], writeBytes(bytes))
    } else {
      writeBytes(bytes)
    }
  }
  writeBytes <- function(bytes) {
    # In slices, because the part that does not fit in the pipe is copied on each try.
    for (start in seq(1, length(bytes), by = 2^16)) {
      left <- bytes[start:min(start + 2^16 - 1, length(bytes))]
      while (length(left) > 0 && isLive()) {
        # If the process has gone, giveUp() reports why.
        left <- tryCatch(process$write_input(left), error = function(error) raw())
        if (length(left) > 0) Sys.sleep(0.001)
      }
    }
  }
  isLive <- function() process$is_alive() && proc.time()[["elapsed"]] < deadline
  readErrors <- function() {
    lines <- process$read_error_lines()
    errorLines <<- utils::tail(c(errorLines, lines[nzchar(trimws(lines))]), 8)
  }
  readReply <- function() {
    while (length(lines <- process$read_output_lines()) > 0) {
      lines <- substring(lines[startsWith(lines, marker)], nchar(marker) + 1)
      pieces <<- c(pieces, lapply(lines[nchar(lines) > 1], processx::base64_decode))
      if ("." %in% lines) {
        on.exit(pieces <<- list())
        return(unserialize(unlist(pieces)))
      }
    }
  }
  # What to make of a worker that has gone quiet for good.
  giveUp <- function() {
    isTimedOut <- process$is_alive() || writesBlock() && proc.time()[["elapsed"]] >= deadline
    cause <- paste(errorLines, collapse = "\n")
    if (runsJobItself() && isTimedOut) {
      list(error = sprintf("timed out after %s seconds", setup$timeout))
    } else if (runsJobItself()) {
      list(error = trimws(paste("R quit, crashed or was killed.", cause)))
    } else if (isTimedOut) {
      fail("it does not answer. ", cause)
    } else {
      what <- if (hasAnswered) "it stopped in mid-run" else "it did not start"
      fail(what, " (exit status ", process$get_exit_status(), ").\n", cause)
    }
  }
  receive <- function() {
    wasLive <- isLive()
    readErrors()
    readReply() %||% if (!wasLive) giveUp()
  }

  list(
    begin = function(runSetup) {
      setup <<- runSetup
      deadline <<- proc.time()[["elapsed"]] + graceSeconds
      write(bquote(.(workerCall())$serve(input, .(workerSource), .(marker))))
      write(setup)
    },
    # Hands in the reply if it has come, and takes the next request. Returns the process if busy.
    advance = function(queue) {
      if (!is.null(pending) && !is.null(reply <- receive())) {
        hasAnswered <<- TRUE
        queue$answer(pending, reply)
        pending <<- NULL
      }
      if (is.null(pending) && !is.null(pending <<- queue$take(group))) {
        group <<- pending$group
        # Attaching a group's package may take as long as a job.
        limit <- setup$timeout * (1 + length(group)) + if (runsJobItself()) 0 else graceSeconds
        deadline <<- proc.time()[["elapsed"]] + limit
        write(pending)
      }
      if (!is.null(pending)) process
    },
    close = function() {
      suspendInterrupts({
        # With its input closed, an idle worker at the far end leaves by itself.
        try(close(process$get_input_connection()), silent = TRUE)
        if (is.null(pending)) {
          process$kill()
        } else {
          process$kill_tree()
        }
        if (!is.null(command$cleanUp)) {
          command$cleanUp(isStarting = !hasAnswered)
        }
      })
    }
  )
}

startProcess <- function(command, session) {
  tryCatch(
    processx::process$new(
      command$program,
      command$arguments,
      stdin = "|",
      stdout = "|",
      stderr = "|",
      env = command$env,
      poll_connection = FALSE
    ),
    error = function(error) {
      hint <- if (isLocalSession(session)) {
        "Set `Rpath` to the path of an Rscript."
      } else {
        "Install it, and put it on the PATH."
      }
      problem <- "': it does not exist, or is not a program."
      abort("session", "Cannot run '", command$program, problem, hint = hint)
    }
  )
}
