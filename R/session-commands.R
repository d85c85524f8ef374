# The commands that start `count` workers: `program`, `arguments`, and perhaps `env`, `cleanUp()`
# and a narrower `session` to name in errors.
workerCommands <- function(session, count, stage) UseMethod("workerCommands")

#' @export
workerCommands.gdiffLocalSession <- function(session, count, stage) {
  # A killed worker cannot remove its temporary directory, so it lives in ours.
  env <- localEnvironment(session)
  dir.create(stage, showWarnings = FALSE)
  env["TMPDIR"] <- stage
  rep(list(list(program = session$Rpath, arguments = bootstrap, env = env)), count)
}

#' @export
workerCommands.gdiffDockerSession <- function(session, count, stage) {
  replicate(count, dockerCommand(session), simplify = FALSE)
}

#' @export
workerCommands.gdiffRemoteSession <- function(session, count, stage) {
  # sshd turns logins away when more than ten are starting.
  lapply(rep(session$hosts, min(count, 4)), sshCommand, session = session)
}

# An Rscript holds the path of its R, so a copy of this one is this R too.
isThisR <- function(session) {
  if (!isLocalSession(session)) {
    return(FALSE)
  }
  path <- if (file.exists(session$Rpath)) session$Rpath else Sys.which(session$Rpath)
  identical(path, thisRscript()) ||
    isTRUE(utils::file_test("-f", path) && tools::md5sum(path) == tools::md5sum(thisRscript()))
}

# This process's environment, less what ties it to this R or to a check in progress.
localEnvironment <- function(session) {
  env <- c(unclass(Sys.getenv()))
  env <- env[!names(env) %in% c("R_TESTS", "R_DEFAULT_PACKAGES", "RHOME")]
  # An Rscript that was moved with its R would start the R that it was built for.
  env <- c(env, RHOME = worker$homeAround(session$Rpath))
  if (isThisR(session)) {
    return(env)
  }
  tied <- paste0(
    "^(R_(HOME|ARCH|PLATFORM|LIBS.*|ENVIRON.*|PROFILE.*|(SHARE|INCLUDE|DOC)_DIR)|",
    "(R_|DY)?LD_(FALLBACK_)?LIBRARY_PATH)$"
  )
  # A user's .Renviron could name this R's libraries again.
  c(env[!grepl(tied, names(env))], R_ENVIRON_USER = nullfile())
}

sshCommand <- function(host, session) {
  arguments <- c(
    # ssh takes the first value that it is given, so the user can override all but this.
    "-T",
    "-o",
    "BatchMode=yes",
    session$sshArgs,
    "-o",
    "ConnectTimeout=8",
    "-o",
    "ServerAliveInterval=5",
    "-o",
    "ServerAliveCountMax=4",
    if (!is.null(session$user)) c("-l", session$user),
    if (!is.null(session$port)) c("-p", as.integer(session$port)),
    "--",
    host,
    remoteCommandLine(session$Rpath)
  )
  list(program = "ssh", arguments = arguments, session = replace(session, "hosts", host))
}

# ssh hands this to the user's login shell, which may be sh, csh, fish, cmd or PowerShell. They all
# read a plain word alike, and double quotes around text that has no `$`, `%` or `!`.
remoteCommandLine <- function(rscript) {
  isPlain <- grepl("^[[:alnum:]_./:~+-]+$|^[A-Za-z]:[[:alnum:]_./~\\\\-]+$", rscript)
  program <- if (isPlain) {
    rscript
  } else if (grepl("^[A-Za-z]:[/\\\\]", rscript)) {
    paste0('"', rscript, '"')
  } else {
    # Quotes would keep the shell from expanding a leading tilde.
    sub("^'~/", "~/'", shQuote(rscript, "sh"))
  }
  paste(program, bootstrap[1], bootstrap[2], paste0('"', bootstrap[3], '"'))
}
