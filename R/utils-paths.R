isAbsolute <- function(path) grepl("^([/\\\\~]|[A-Za-z]:)", path)

# The one true name of a path, even if its last parts do not exist yet.
resolvePath <- function(path, links = 0) {
  path <- path.expand(path)
  if (file.exists(path) || dirname(path) == path) {
    return(normalizePath(path, "/", mustWork = FALSE))
  }
  parent <- resolvePath(dirname(path), links)
  name <- basename(path)
  path <- switch(name, . = parent, .. = dirname(parent), file.path(sub("/$", "", parent), name))
  target <- Sys.readlink(path)
  if (is.na(target) || !nzchar(target) || links > 40) {
    return(path)
  }
  resolvePath(if (isAbsolute(target)) target else file.path(parent, target), links + 1)
}

# Directories by role, each as its real `path` and as the user `shown` it. Sharing one
# would compare a file with itself, or overwrite an input.
resolveDirectories <- function(...) {
  given <- list(...)
  roles <- rep(names(given), lengths(given))
  shown <- unlist(given, use.names = FALSE)
  paths <- vapply(shown, resolvePath, "", USE.NAMES = FALSE)
  keys <- if (startsWith(R.version$os, "linux")) paths else tolower(paths)
  if (second <- anyDuplicated(keys)) {
    first <- match(keys[second], keys)
    abort(
      "same_directory",
      sprintf(
        "The %s directory '%s' and the %s directory '%s' are the same directory.",
        roles[first],
        shown[first],
        roles[second],
        shown[second]
      ),
      hint = "Give each its own."
    )
  }
  isFile <- file.exists(paths) & !dir.exists(paths)
  if (any(isFile)) {
    abort("directory", "'", shown[isFile][1], "' is a file, not a directory.")
  }
  directories <- records(path = paths, shown = shown)
  given[] <- lapply(names(given), function(role) directories[roles == role])
  given
}

checkDirectoriesExist <- function(directories, role) {
  for (directory in directories) {
    if (!dir.exists(directory$path)) {
      abort(
        "directory",
        "The ",
        role,
        " directory '",
        directory$shown,
        "' does not exist.",
        hint = "Check the path, or draw it first with gdiffOutput()."
      )
    }
  }
}

# A new, empty directory in the session's temporary one.
scratchDirectory <- function(pattern = "gdiff") {
  path <- tempfile(pattern, tempdir(check = TRUE))
  dir.create(path)
  path
}

removeDirectory <- function(path) {
  # Forcing changes the mode of every file first, and is seldom needed.
  remove <- function(force) unlink(path, recursive = TRUE, force = force, expand = FALSE) == 0
  invisible(remove(force = FALSE) || remove(force = TRUE))
}
