# On Windows, a write to a full pipe blocks until the worker reads, and R can do nothing meanwhile.
writesBlock <- function() .Platform$OS.type == "windows"

# A pipe takes this many bytes even if nothing reads them.
pipeBytes <- 4096

# Runs `code` while another process waits to kill `process` after `seconds`, which ends the write.
withWatchdog <- function(process, seconds, code) {
  kill <- if (.Platform$OS.type == "windows") {
    # Rscript.exe has a child, which holds the pipe too.
    "system2('taskkill',c('/F','/T','/PID',%d))"
  } else {
    "tools::pskill(%d,tools::SIGKILL)"
  }
  script <- sprintf(paste0("Sys.sleep(%f);", kill), max(0, min(seconds, 1e6)), process$get_pid())
  watchdog <- processx::process$new(
    thisRscript(),
    c("--vanilla", "--default-packages=NULL", "-e", script),
    env = localEnvironment(localSession()),
    cleanup_tree = TRUE
  )
  on.exit(watchdog$kill_tree())
  code
}
