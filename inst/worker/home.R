# An Rscript may start another R than its own: it prefers the variable RHOME, and on macOS it starts
# whichever version of the framework is current. Both sides could then be the same R, and pass.

# The R home that an Rscript lies in. NULL for one that lies elsewhere, as /usr/bin/Rscript does.
homeAround <- function(rscript) {
  path <- path.expand(rscript)
  if (basename(path) == path) {
    folders <- strsplit(Sys.getenv("PATH"), .Platform$path.sep, fixed = TRUE)[[1]]
    path <- file.path(folders, path)
  }
  bin <- dirname(normalizePath(utils::head(path[file.exists(path)], 1), "/"))
  # On Windows it may be in bin/x64.
  homes <- c(dirname(bin), dirname(dirname(bin)))[basename(c(bin, dirname(bin))) == "bin"]
  Find(function(home) dir.exists(file.path(home, "library", "base")), homes)
}

# Stops unless this process is the R that `rscript` stands for.
checkHome <- function(rscript) {
  home <- homeAround(rscript)
  if (nzchar(Sys.getenv("RHOME"))) {
    if (is.null(home)) {
      Sys.unsetenv("RHOME")
      home <- system2(rscript, c("--vanilla", "-e", shQuote("cat(R.home())")), stdout = TRUE)
    }
    # For the Rscripts that this one starts.
    Sys.setenv(RHOME = R.home())
  }
  homes <- normalizePath(c(utils::tail(home, 1), R.home()), "/", mustWork = FALSE)
  if (length(unique(homes)) > 1) {
    stop(rscript, " started the R in ", homes[2], ", not its own in ", homes[1], call. = FALSE)
  }
}
