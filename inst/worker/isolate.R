# Handles a request in a process of its own, so that nothing it does reaches the next.
isolate <- function(request, setup, run, ...) {
  # Beside the temporary directory, which a forked job removes if it quits or crashes.
  dir.create(dir <- tempfile("gdiff-job", dirname(tempdir(check = TRUE))), mode = "0700")
  on.exit(unlink(dir, recursive = TRUE))
  replyFile <- file.path(dir, "reply")
  if (!run(request, setup, replyFile, ...)) {
    return(list(error = sprintf("timed out after %s seconds", setup$timeout)))
  }
  tryCatch(suppressWarnings(readRDS(replyFile)), error = function(error) {
    list(error = "R crashed or was killed")
  })
}

temporaryFiles <- function() list.files(tempdir(), all.files = TRUE, full.names = TRUE, no.. = TRUE)

replyInFile <- function(request, setup, file) {
  save <- function(reply) saveRDS(reply, file, compress = FALSE)
  sentinel <- new.env()
  reg.finalizer(sentinel, onexit = TRUE, function(sentinel) {
    if (!file.exists(file)) save(list(error = "the code called quit()"))
  })
  save(handle(request, setup))
}

# macOS's graphics libraries abort in a forked process. The variable lets Linux test that path.
canFork <- function() {
  Sys.info()[["sysname"]] == "Linux" && !nzchar(Sys.getenv("GDIFF_TEST_NO_FORK"))
}

# Both return whether the process ended in time.
inFork <- function(request, setup, replyFile, heartbeat) {
  before <- temporaryFiles()
  on.exit(unlink(setdiff(temporaryFiles(), before), recursive = TRUE))
  child <- parallel::mcparallel(
    replyInFile(request, setup, replyFile),
    mc.set.seed = FALSE,
    silent = TRUE
  )
  !is.null(awaitFork(child, function(seconds) seconds > setup$timeout, heartbeat))
}

# A list of the fork's value, or NULL if it was killed for being late.
awaitFork <- function(child, isLate, heartbeat) {
  collect <- function(seconds) {
    suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = seconds))
  }
  outcome <- NULL
  on.exit(if (is.null(outcome) && tools::pskill(child$pid, tools::SIGKILL)) collect(1))
  started <- proc.time()[["elapsed"]]
  while (is.null(outcome <- collect(0.5)) && !isLate(proc.time()[["elapsed"]] - started)) {
    heartbeat()
  }
  outcome
}

inRscript <- function(request, setup, replyFile, source) {
  script <- file.path(dirname(replyFile), "worker.R")
  call <- file.path(dirname(replyFile), "call")
  setup$Rpath <- file.path(R.home("bin"), "Rscript")
  job <- list(source = source, request = request, setup = setup, replyFile = replyFile)
  saveRDS(job, call, compress = FALSE)
  # The source is not in the script, where R would parse it from the start again at every line.
  main <- quote({
    job <- readRDS(commandArgs(TRUE))
    job$setup$compilerLevel <- compiler::enableJIT(0)
    functions <- new.env(parent = baseenv())
    eval(parse(text = job$source, keep.source = FALSE), functions)
    functions$replyInFile(job$request, job$setup, job$replyFile)
  })
  writeLines(deparse(bquote(local(.(main), new.env(parent = baseenv())))), script)
  status <- suppressWarnings(system2(
    setup$Rpath,
    c("--no-init-file", shQuote(c(script, call))),
    stdout = FALSE,
    stderr = FALSE,
    timeout = ceiling(min(setup$timeout, 1e6))
  ))
  status != 124
}

# From Pango 1.52 a thread stays once fonts are loaded, and a forked job would wait on it for ever.
hasSafePango <- function() {
  pango <- package_version(grDevices::grSoftVersion()["pango"], strict = FALSE)
  isTRUE(pango >= "1.50" && pango < "1.52") && capabilities("cairo")
}

# Loads once what every forked job would.
warmUp <- function(devices) {
  threads <- function() length(list.files("/proc/self/task"))
  before <- threads()
  mayUseCairo <- !vapply(devices, `[[`, "", "name") %in% c("portable", "pdf", "postscript")
  if (any(mayUseCairo) && hasSafePango()) {
    grDevices::png(tempfile(), 200, 200, type = "cairo")
  } else {
    grDevices::pdf(NULL)
  }
  graphics::plot(1, main = "Warm", xlab = expression(italic(x)^alpha))
  grDevices::dev.off()
  for (wait in 1:200) {
    if (threads() > before) Sys.sleep(0.005)
  }
  compiler::cmpfun(newCanvas)
  for (package in c("graphics", "grDevices")) {
    eapply(asNamespace(package), is.null)
  }
  loadNamespace("parallel")
  placesOfGrDevices()
  invisible(gc())
}
