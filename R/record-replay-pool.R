replaySettings <- function(...) {
  readSettings(list(...), c("ncpu", "timeout"))
}

# Starts workers that have `packages` attached and `tools` loaded. Returns `run()`, which does each
# of some jobs in a process of its own, and `close()`. A job is a script, with the `definitions`
# that it calls.
newReplayer <- function(packages, libraries, settings, jobCount, tools = NULL) {
  stage <- scratchDirectory()
  dir.create(file.path(stage, "fixtures"))
  needs <- newWorkerNeeds(packages, c("rlang", "withr", tools), mostWorkers = max(1, jobCount))
  session <- localSession(libPaths = libraries)
  workers <- startWorkers(session, list(portableDevice()), needs, settings, settings$ncpu, stage)
  pools <- list(replay = workers$pool)
  close <- function() {
    pools$replay$close()
    removeDirectory(stage)
  }
  on.exit(if (is.null(returnValue())) close())
  checkReady(pools)

  asRequest <- function(job) {
    definitions <- job$definitions
    fixtures <- c(job$fixtures, do.call(c, unname(lapply(definitions, `[[`, "fixtures"))))
    paths <- file.path(stage, "fixtures", names(fixtures))
    Map(replaceFile, fixtures[!file.exists(paths)], paths[!file.exists(paths)])
    job$fixtures <- NULL
    job$plain <- names(definitions)
    job$definitions <- as.character(unlist(lapply(definitions, `[[`, "code")))
    job$measuresCoverage <- isTRUE(job$measuresCoverage)
    job$stage <- stage
    prefix <- tempfile("job", stage)
    job$report <- paste0(prefix, ".rds")
    packed <- asBytes(list(objects = list(figure = replayFigure(job)), globals = list()))
    request("drawJob", list(packed = packed, prefix = prefix, stem = "page"))
  }
  run <- function(jobs, activity) {
    requests <- unname(lapply(jobs, asRequest))
    Map(readOutcome, ask(pools, list(replay = requests), activity)$replay, requests)
  }
  list(run = run, close = close)
}

# A job's report, with a digest of each of its `pages` and whether it `reopened` a device.
# Or its `error`.
readOutcome <- function(reply, request) {
  report <- paste0(request$argument$prefix, ".rds")
  openings <- reply$value$openings[[1]]
  on.exit(removeDirectory(c(field(openings, "dir"), report)))
  if (!is.null(reply$error)) {
    return(list(error = reply$error))
  }
  paths <- unlist(lapply(openings, function(opening) file.path(opening$dir, opening$files)))
  pages <- as.character(unlist(lapply(paths, pageDigest)))
  c(readRDS(report), list(pages = pages, reopened = length(openings) > 1))
}

# NULL for a page with nothing on it but its background, such as measuring text leaves in grid.
pageDigest <- function(pdf) {
  lines <- readLines(pdf, warn = FALSE, skipNul = TRUE)
  paints <- grepl("(^| )(S|f[*]?|B[*]?|Tj|TJ|Do|sh)( n)?$", lines, useBytes = TRUE)
  if (sum(paints) > 1) rlang::hash(lines[!grepl("^/(Creation|Mod)Date ", lines, useBytes = TRUE)])
}

# The libraries that `targets` and other loaded packages came from. Naming a library puts it
# first, so those where R would find the package anyway are not named.
loadedLibraries <- function(targets) {
  homes <- Filter(isNamespace, unique(lapply(targets, `[[`, "home")))
  others <- lapply(setdiff(loadedNamespaces(), "gdiff"), asNamespace)
  unlist(unique(lapply(c(homes, others), function(namespace) {
    if (isBaseNamespace(namespace) || !is.null(namespace$.__DEVTOOLS__)) {
      return(NULL)
    }
    path <- normalizePath(getNamespaceInfo(namespace, "path"), mustWork = FALSE)
    found <- normalizePath(find.package(environmentName(namespace), .libPaths(), quiet = TRUE))
    if (dir.exists(path) && !identical(found, path)) dirname(path)
  })))
}
