# Brings the portable device's recorder (inst/recorder/recorder.c) to whichever R draws.

#' @export
deviceForSession.gdiffPortableDevice <- function(device, session) {
  loadRecorderHere()
  if (!inherits(session, "gdiffThisProcess")) {
    recorder <- the$recorder
    recorder$bytes <- bytesIfAny(recorder$path)
    if (!isThisR(session)) {
      recorder$path <- ""
    }
    load <- standalone(formals(loadRecorder), body(loadRecorder))
    device$prepare <- standalone(NULL, quote(load(recorder)))
    environment(device$prepare) <- list2env(list(load = load, recorder = recorder), NULL, baseenv())
  }
  device
}

loadRecorderHere <- function() {
  if (is.null(the$recorder)) {
    library <- paste0("gdiffrecorder", .Platform$dynlib.ext)
    recorder <- list(
      path = system.file("libs", .Platform$r_arch, library, package = "gdiff"),
      platform = R.version$platform,
      source = readBytes(system.file("recorder", "recorder.c", package = "gdiff", mustWork = TRUE)),
      metrics = engine("fontMetrics")
    )
    withCallingHandlers(loadRecorder(recorder), error = function(error) {
      abort("device", "The portable device cannot start: ", conditionMessage(error))
    })
    the$recorder <- recorder
  }
}

# Loads the built recorder, from its `path` or its `bytes`, if it fits this R. Otherwise it builds
# the `source`. This runs in other sessions, so it is base R for R 3.5.
loadRecorder <- function(recorder) {
  fits <- function(path) {
    library <- try(dyn.load(path), silent = TRUE)
    if (inherits(library, "try-error")) {
      return(FALSE)
    }
    start <- getNativeSymbolInfo("gdiff_start_recorder", library)
    isFit <- do.call(".Call", list(start, recorder$metrics))
    if (!isFit) {
      dyn.unload(path)
    }
    isFit
  }
  if (file.exists(recorder$path) && fits(recorder$path)) {
    return(invisible())
  }
  dir.create(dir <- tempfile("recorder"))
  home <- setwd(dir)
  # A check's start-up file is named relative to its own directory.
  variables <- Sys.getenv(c("PATH", "R_TESTS"))
  on.exit({
    do.call(Sys.setenv, as.list(variables))
    setwd(home)
    unlink(dir, recursive = TRUE)
  })
  library <- paste0("gdiffrecorder", .Platform$dynlib.ext)
  if (!is.null(recorder$bytes) && recorder$platform == R.version$platform) {
    dir.create("sent")
    writeBin(recorder$bytes, file.path("sent", library))
    if (fits(file.path(dir, "sent", library))) {
      return(invisible())
    }
  }
  writeBin(recorder$source, "recorder.c")
  # conda keeps R's compiler beside its own programs, which need not be on the PATH.
  programs <- c(variables[["PATH"]], file.path(dirname(dirname(R.home())), "bin"))
  Sys.setenv(PATH = paste(programs, collapse = .Platform$path.sep), R_TESTS = "")
  arguments <- c("CMD", "SHLIB", "-o", library, "recorder.c")
  system2(file.path(R.home("bin"), "R"), arguments, stdout = "log", stderr = "log")
  if (!fits(file.path(dir, library))) {
    stop(
      call. = FALSE,
      "the portable device has to be built for this R (",
      paste0(getRversion(), ", ", R.version$platform, "), and that failed:\n"),
      paste(utils::tail(readLines("log"), 4), collapse = "\n"),
      "\nInstall make and a C compiler there (r-base-dev on Debian, Rtools on Windows, ",
      "`xcode-select --install` on macOS), or call gdiff from an R of that version and platform, ",
      "or draw on pdfDevice()."
    )
  }
}
