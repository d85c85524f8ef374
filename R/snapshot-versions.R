# A snapshot notes the versions of R and of the plotting packages that drew it, as in
# "R 4.5.1, ggplot2 4.0.0". `info` describes the session that drew.

versionNote <- function(info) {
  versions <- plottingVersions(info)
  toString(paste(names(versions), versions))
}

# The package under test is left out: its own new version must not excuse a change.
plottingVersions <- function(info) {
  systems <- c("graphics", "grid", "lattice", "ggplot2", "scales")
  draws <- function(package) {
    needs <- unlist(strsplit(c("", package$Depends, package$Imports), "[^[:alnum:].]+"))
    !identical(package$Priority, "base") && any(c(package$Package, needs) %in% systems)
  }
  packages <- Filter(draws, Filter(is.list, c(info$otherPkgs, info$loadedOnly)))
  names <- setdiff(names(packages), c("gdiff", "withr", packageUnderTest()))
  c(sessionFacts(info)["R"], vapply(packages[sort(names, method = "radix")], `[[`, "", "Version"))
}

# Those that a figure's snapshots note and that have changed, as in "ggplot2 3.5.2 -> 4.0.0".
changedVersions <- function(snapshots, figure) {
  notes <- lapply(file.path(snapshots$dir, snapshots$existing), function(path) {
    tryCatch(engine("notedVersions", path), gdiff_error = function(error) NULL)
  })
  noted <- unique(unlist(strsplit(as.character(unlist(notes)), ", ", fixed = TRUE)))
  before <- sub("^[^ ]* ", "", noted)
  now <- plottingVersions(figure$finish()$info)[sub(" .*", "", noted)]
  paste(noted, "->", now)[!is.na(now) & now != before]
}
