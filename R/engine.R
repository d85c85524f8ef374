# Calls the engine's function `name` (see src/rust/src/calls.rs) and waits for it.
# Arguments are nested lists of scalars: unnamed for arrays, named for structures.
engine <- function(name, ..., threads = 1L, activity = NULL) {
  task <- .Call(gdiff_start, name, list(...), as.integer(threads))
  bar <- NULL
  on.exit({
    .Call(gdiff_cancel, task)
    if (!is.null(bar)) bar$done()
  })
  while (!is.null((state <- .Call(gdiff_poll, task))$total)) {
    bar <- bar %||% progressBar(activity, environment())
    bar$update(state$done, state$total)
    # R looks for Ctrl-C only now and then, but always here.
    Sys.sleep(0)
  }
  if (!is.null(state$error)) {
    abort(state$class, state$error)
  }
  state$value
}

# A bar that appears, and loads cli, only once the work has proved long.
progressBar <- function(activity, owner = parent.frame()) {
  force(owner)
  started <- proc.time()[["elapsed"]]
  id <- NULL
  list(
    update = function(done, total) {
      if (is.null(activity) || total == 0 || proc.time()[["elapsed"]] - started < 1) {
        return()
      }
      id <<- id %||%
        cli::cli_progress_bar(
          activity,
          total = total,
          current = FALSE,
          auto_terminate = FALSE,
          .auto_close = FALSE,
          .envir = owner
        )
      cli::cli_progress_update(id = id, set = done, total = total, .envir = owner)
    },
    done = function() if (!is.null(id)) cli::cli_progress_done(id)
  )
}

# How the engine turns vector files into pixels.
rendering <- function(dpi = 72) {
  command <- Sys.getenv("R_GSCMD")
  if (!nzchar(command)) {
    command <- if (.Platform$OS.type == "windows") "gswin64c" else "gs"
  }
  list(dpi = dpi, ghostscript = path.expand(command))
}

defaultCores <- function() {
  the$cores <- the$cores %||% engine("cores")
  limit <- tolower(Sys.getenv(c("_R_CHECK_LIMIT_CORES_", "_R_CHECK_PACKAGE_NAME_")))
  if (all(limit %in% c("", "false"))) the$cores else min(the$cores, 2)
}
