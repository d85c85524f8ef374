# Installs a source directory or tarball for a session's R, in a library that lasts as long as this
# process, since gdiffExplain() may draw from it again. Returns the `package`, the `library`
# and a copy of the `source`.
installPackage <- function(path, session) {
  if (!isLocalSession(session)) {
    abort(
      "argument",
      "A source directory can be drawn only in a session on this machine.",
      hint = "Install the package where the session runs, and give its name."
    )
  }
  home <- scratchDirectory("gdiff-package")
  library <- file.path(home, "library")
  source <- file.path(home, "source")
  dir.create(library)
  if (isTarball(path)) {
    suppressWarnings(utils::untar(path, exdir = source))
    source <- c(list.dirs(source, recursive = FALSE), source)[1]
  } else {
    copySource(path, source)
  }

  env <- localEnvironment(session)
  env["R_LIBS"] <- paste(
    c(session$libPaths, if (isThisR(session)) .libPaths()),
    collapse = .Platform$path.sep
  )
  script <- file.path(home, "install.R")
  writeLines('quit(status = tools::Rcmd(c("INSTALL", shQuote(commandArgs(TRUE)))))', script)
  options <- c("--preclean", "--no-byte-compile", paste0("--library=", library))
  command <- list(
    program = session$Rpath,
    arguments = c("--no-init-file", script, options, source),
    env = env
  )
  process <- startProcess(command, session)
  on.exit(process$kill_tree())
  log <- character()
  while (process$is_incomplete_error()) {
    process$poll_io(200)
    log <- utils::tail(c(log, process$read_output_lines(), process$read_error_lines()), 15)
  }
  package <- list.files(library)
  process$wait()
  if (process$get_exit_status() != 0 || length(package) != 1) {
    abort("install", "Cannot install the package in '", path, "':\n", paste(log, collapse = "\n"))
  }
  list(package = package, library = library, source = source)
}

isTarball <- function(path) endsWith(path, ".tar.gz") && utils::file_test("-f", path)

# A package is installed from a copy, because installing compiles in place.
copySource <- function(path, to) {
  dir.create(to)
  contents <- setdiff(list.files(path, all.files = TRUE, no.. = TRUE), c(".git", "renv"))
  file.copy(file.path(path, contents), to, recursive = TRUE)
}
