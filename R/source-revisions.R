#' @rdname gdiffExamples
#' @export
gdiffRevisions <- function(control = "HEAD", test = NULL, path = ".", ...) {
  checkString(control, allowNull = TRUE)
  checkString(test, allowNull = TRUE)
  if (!file.exists(file.path(checkString(path), "DESCRIPTION"))) {
    badArgument("path", "a package's directory, with a DESCRIPTION", path)
  }
  given <- list(...)
  what <- given[["what"]] %||% "examples"
  given$what <- NULL
  settings <- readSettings(given, argumentNames$all)
  checkouts <- scratchDirectory()
  on.exit(removeDirectory(checkouts))
  revisions <- list(control = control, test = test)
  comparePackages(
    Map(exportRevision, revisions, path.expand(path), file.path(checkouts, sideNames)),
    what,
    settings
  )
}

# Copies a revision, or the work tree without what git ignores, to `dir`.
exportRevision <- function(revision, path, dir) {
  dir.create(dir)
  output <- paste0(dir, ".out")
  if (is.null(revision)) {
    git(path, "ls-files", "-z", "--cached", "--others", "--exclude-standard", output = output)
    bytes <- readBytes(output)
    files <- readBin(bytes, "character", sum(bytes == 0))
    files <- files[file.exists(file.path(path, files))]
    for (folder in unique(dirname(files))) {
      dir.create(file.path(dir, folder), showWarnings = FALSE, recursive = TRUE)
      file.copy(
        file.path(path, files[dirname(files) == folder]),
        file.path(dir, folder),
        recursive = TRUE
      )
    }
  } else {
    git(path, "archive", "--format=tar", "--end-of-options", revision, output = output)
    utils::untar(output, exdir = dir)
  }
  dir
}

git <- function(path, ..., output) {
  if (!nzchar(Sys.which("git"))) {
    abort("git", "gdiffRevisions() needs git.", hint = "Install it, and put it on the PATH.")
  }
  run <- processx::run("git", c("-C", path, ...), stdout = output, error_on_status = FALSE)
  if (run$status != 0) abort("git", "git failed in '", path, "': ", trimws(run$stderr))
}
