# Hidden, or visible in a directory that a package ships: see docs/formats.md.
sessionFiles <- c(".gdiffSession", "gdiff-session.rds")

# sessionInfo() takes longer than a simple plot, so it is kept until it could change.
describeThisSession <- function() {
  state <- list(
    loadedNamespaces(),
    search(),
    Sys.getlocale(),
    RNGkind(),
    lapply(loadedNamespaces(), asNamespace)
  )
  if (!identical(the$sessionState, state)) {
    the$sessionInfo <- worker$describeSession(NULL)
    state[c(1, 5)] <- list(loadedNamespaces(), lapply(loadedNamespaces(), asNamespace))
    the$sessionState <- state
  }
  the$sessionInfo
}

# The description only informs, so one that cannot be read does not stop a comparison.
readSessionInfo <- function(dir) {
  paths <- file.path(dir, sessionFiles)
  path <- paths[file.exists(paths)][1]
  if (!is.na(path)) tryCatch(suppressWarnings(readRDS(path)), error = function(error) NULL)
}

# What differs between the sessions of a comparison: `what`, `control` and `test`.
sessionDifferences <- function(x) {
  facts <- lapply(list(x$controlInfo, x$testInfo), function(side) sessionFacts(side[[1]]$info))
  # A package that only one side loaded is mostly gdiff's own, and says nothing.
  what <- intersect(names(facts[[1]]), names(facts[[2]]))
  what <- what[facts[[1]][what] != facts[[2]][what]]
  data.frame(
    what = as.character(what),
    control = as.character(facts[[1]][what]),
    test = as.character(facts[[2]][what])
  )
}

sessionFacts <- function(info) {
  if (!is.list(info)) {
    return(character())
  }
  packages <- Filter(
    function(package) is.list(package) && !identical(package$Priority, "base"),
    c(info$otherPkgs, info$loadedOnly)
  )
  facts <- c(
    R = paste(info$R.version$major, info$R.version$minor, sep = "."),
    platform = info$R.version$platform,
    system = info$running,
    info$graphics[intersect(c("cairo", "pango"), names(info$graphics))],
    browser = info$browser,
    stats::setNames(field(packages, "Version"), names(packages))
  )
  facts[!is.na(facts) & nzchar(facts)]
}

# R looks past a library that lacks a package, so both sides may have used the same copy.
warnOfIdleLibraries <- function(sides, drawn) {
  libraries <- lapply(sides, function(side) if (isLocalSession(side$session)) side$session$libPaths)
  if (length(sides) < 2 || identical(libraries$control, libraries$test)) {
    return()
  }
  for (role in sideNames[lengths(libraries) > 0]) {
    info <- drawn[[role]]$info
    files <- as.character(unlist(lapply(c(info$otherPkgs, info$loadedOnly), attr, "file")))
    if (!any(dirname(dirname(dirname(files))) %in% libraries[[role]])) {
      warn(
        "idle_library",
        sprintf("The %s side loaded no package from '%s'. ", role, toString(libraries[[role]])),
        "Check that the version to compare is installed there."
      )
    }
  }
}
