#' R sessions to draw in
#'
#' Pass one as `session`, or two as `list(control = , test = )`. Another session needs R 3.5
#' or later and nothing else: not gdiff, and not Rust. A function's global variables and helper
#' functions go with it, and the attached packages that it uses are attached there.
#' `vignette("sessions")` has examples.
#'
#' * `currentSession()` draws functions in this process. With `libPaths`, and for examples and
#'   whole packages, it uses fresh processes of this R, so that what is already loaded here
#'   neither matters nor changes.
#' * `localSession()` runs another Rscript on this machine, in your working directory. This R
#'   sees your libraries, and packages loaded with `pkgload::load_all()` from their source. A
#'   different R sees only its own libraries and `libPaths`.
#' * `remoteSession()` runs R through your `ssh` command, which must log in without a prompt, or
#'   on the nodes of a cluster. Jobs go to whichever host or node is free.
#' * `dockerSession()` runs R in containers, through your `docker` command, and removes them.
#'   That command may be Podman.
#'
#' @param libPaths Libraries to search first, as paths where the session runs.
#' @param Rpath The Rscript to run. For `localSession()` the default is this R's. It is an error if
#'   it starts another R than its own, as on macOS it may start whichever version is current.
#' @param ... Not used.
#' @param remote Host names, or a cluster from [parallel::makeCluster()] or the like.
#' @param user,port,sshArgs The login name, the port, and further arguments for `ssh`.
#' @param image An image that has R, and is already pulled or built.
#' @param volumes Directories to mount, as `"host:container"` or `"host:container:ro"`. With
#'   any, R runs as your user, so that what it writes there is yours.
#' @param env Environment variables, as `c(NAME = "value")` or `"NAME=value"`.
#' @param network The container's network.
#' @return An object of class `gdiffSession`.
#' @seealso [gdiffSession()] to add a kind of session.
#' @examples
#' f <- function() plot(1)
#' gdiffOutput(f, tempfile(), session = currentSession())
#' gdiffOutput(f, tempfile(), session = localSession())
#'
#' \dontrun{
#' gdiff(f, session = list(
#'   control = remoteSession("build.example.org", user = "ci"),
#'   test = dockerSession("r-base:4.5.0")
#' ))
#' }
#' @export
currentSession <- function(libPaths = NULL) {
  session <- localSession(libPaths)
  structure(session, class = c("gdiffCurrentSession", class(session)))
}

#' @rdname currentSession
#' @export
localSession <- function(libPaths = NULL, Rpath, ...) {
  checkArgumentNames(list(...), c("libPaths", "Rpath"))
  Rpath <- if (missing(Rpath)) thisRscript() else path.expand(checkString(Rpath))
  if (!isAbsolute(Rpath) && basename(Rpath) != Rpath) {
    Rpath <- file.path(getwd(), Rpath)
  }
  gdiffSession("gdiffLocalSession", libPaths = localLibraries(libPaths), Rpath = Rpath)
}

#' @rdname currentSession
#' @export
remoteSession <- function(
  remote,
  libPaths = NULL,
  Rpath = "Rscript",
  user = NULL,
  port = NULL,
  sshArgs = NULL
) {
  checkStrings(libPaths, allowNull = TRUE)
  if (inherits(remote, "cluster")) {
    return(gdiffSession("gdiffClusterSession", cluster = remote, libPaths = libPaths))
  }
  if (!isStrings(remote) || any(startsWith(remote, "-"))) {
    badArgument("remote", "host names or a cluster", remote)
  }
  gdiffSession(
    "gdiffRemoteSession",
    hosts = remote,
    libPaths = libPaths,
    Rpath = checkString(Rpath),
    user = checkString(user, allowNull = TRUE),
    port = if (!is.null(port)) checkNumber(port, 1, 65535, whole = TRUE),
    sshArgs = checkStrings(sshArgs, allowNull = TRUE)
  )
}

#' @rdname currentSession
#' @export
dockerSession <- function(
  image,
  volumes = NULL,
  env = NULL,
  network = "bridge",
  libPaths = NULL,
  Rpath = "Rscript"
) {
  if (startsWith(checkString(image), "-")) {
    badArgument("image", "an image's name", image)
  }
  if (!is.null(env) && (!is.character(env) || anyNA(env))) {
    badArgument("env", "strings", env)
  }
  isNamed <- nzchar(names(env) %||% character(length(env)))
  env[isNamed] <- paste0(names(env)[isNamed], "=", env[isNamed])
  gdiffSession(
    "gdiffDockerSession",
    image = image,
    volumes = vapply(checkStrings(volumes, allowNull = TRUE), dockerVolume, ""),
    env = unname(env),
    network = checkString(network),
    libPaths = checkStrings(libPaths, allowNull = TRUE),
    Rpath = checkString(Rpath)
  )
}

thisRscript <- function() {
  file.path(R.home("bin"), if (.Platform$OS.type == "windows") "Rscript.exe" else "Rscript")
}

# R skips a library that does not exist, and would then compare a version with itself.
localLibraries <- function(libPaths) {
  checkStrings(libPaths, allowNull = TRUE)
  absent <- libPaths[!dir.exists(as.character(libPaths))]
  if (length(absent) > 0) {
    abort("argument", "The library '", absent[1], "' in `libPaths` does not exist.")
  }
  if (!is.null(libPaths)) normalizePath(libPaths, "/")
}

checkSession <- function(x) {
  if (inherits(x, "gdiffSession")) {
    x
  } else {
    badArgument("session", "a session, such as localSession()", x)
  }
}

isLocalSession <- function(session) inherits(session, "gdiffLocalSession")

isBuiltInSession <- function(session) {
  class(session)[1] %in%
    paste0("gdiff", c("Current", "Local", "Remote", "Cluster", "Docker"), "Session")
}

sessionFailed <- function(session, problem) {
  where <- switch(
    class(session)[1],
    gdiffRemoteSession = paste("on", toString(session$hosts)),
    gdiffClusterSession = "on the cluster",
    gdiffDockerSession = paste("in the image", session$image),
    paste("of", session$Rpath)
  )
  hint <- if (grepl("no package called", problem, fixed = TRUE)) {
    "Install it for that R, or name its library in `libPaths`."
  } else if (grepl("No such image|image not known", problem)) {
    paste0("Check its name, or run `docker pull ", session$image, "`.")
  } else if (grepl("Permission denied \\(|Host key verification", problem)) {
    "gdiff cannot answer prompts. Set up a key, and log in once with ssh yourself."
  } else if (grepl("not its own in", problem, fixed = TRUE)) {
    c(
      "Unset the variable RHOME there.",
      "On macOS, run `rig system make-orthogonal`, so that each version of R can be started."
    )
  } else if (grepl("Unexpected token|ParserError", problem)) {
    "PowerShell cannot start a path with spaces. Put Rscript on the PATH there."
  } else if (grepl("not found|No such file|not recognized|Unknown command", problem)) {
    "Check `Rpath`."
  }
  abort("session", "The R session ", where, " failed: ", problem, hint = hint)
}
