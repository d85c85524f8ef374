# Runs the first object on the standard input. It has no space or newline for Rscript to mangle.
bootstrap <- c(
  "--no-init-file",
  "-e",
  '(function(input)eval(unserialize(input)))(file("stdin","rb"))'
)

# The seconds that a worker may take to start, or to answer beyond a job's own limit.
patience <- 60

# A *link* is a worker process and the pipes to it. Requests go down its standard input and
# replies come up its standard output, so one protocol serves Rscript, ssh and Docker, and
# nothing connects back to this machine.
newLink <- function(command, session) {
  process <- startProcess(command, session)
  marker <- paste0(basename(tempfile("gdiff")), ":")
  pieces <- list()
  complaints <- character()
  setup <- NULL
  pending <- NULL
  deadline <- Inf

  fail <- function(problem) sessionFailed(session, problem, command$host)
  write <- function(object) {
    bytes <- serialize(object, NULL, version = 2)
    # In slices, because the part that does not fit in the pipe is copied on each try.
    for (start in seq(1, length(bytes), by = 2^16)) {
      left <- bytes[start:min(start + 2^16 - 1, length(bytes))]
      while (length(left) > 0 && isLive()) {
        # If the process has gone, receive() reports why.
        left <- tryCatch(process$write_input(left), error = function(error) raw())
        if (length(left) > 0) Sys.sleep(0.001)
      }
    }
  }
  isLive <- function() process$is_alive() && proc.time()[["elapsed"]] < deadline
  readComplaints <- function() {
    lines <- process$read_error_lines()
    complaints <<- utils::tail(c(complaints, lines[nzchar(trimws(lines))]), 8)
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
    isTimedOut <- process$is_alive()
    cause <- paste(complaints, collapse = "\n")
    if (pending == "draw" && !setup$isolates) {
      list(
        error = if (isTimedOut) {
          sprintf("timed out after %s seconds", setup$timeout)
        } else {
          trimws(paste("R quit, crashed or was killed.", cause))
        }
      )
    } else if (isTimedOut) {
      fail(trimws(paste("it does not answer.", cause)))
    } else {
      fail(trimws(paste0(
        if (pending == "ready") "it did not start" else "it stopped in mid-run",
        " (exit status ",
        process$get_exit_status(),
        ").\n",
        cause
      )))
    }
  }

  list(
    process = process,
    begin = function(runSetup) {
      setup <<- runSetup
      deadline <<- proc.time()[["elapsed"]] + patience
      write(bquote(.(workerCall())$serve(input, .(workerSource), .(marker))))
      write(setup)
    },
    send = function(request) {
      pending <<- request$handler
      isOwnLimit <- pending == "draw" && !setup$isolates
      deadline <<- proc.time()[["elapsed"]] + setup$timeout + if (isOwnLimit) 0 else patience
      write(request)
    },
    # The reply, or NULL if it has not come yet.
    receive = function() {
      wasLive <- isLive()
      readComplaints()
      reply <- readReply()
      if (is.null(reply) && !wasLive) {
        return(giveUp())
      }
      if (!is.null(reply)) {
        pending <<- NULL
      }
      reply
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
          command$cleanUp(isStarting = identical(pending %||% "", "ready"))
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
      abort(
        "session",
        "Cannot run '",
        command$program,
        "': it does not exist, or is not a program.",
        hint = hint
      )
    }
  )
}
