#' Record a package's examples as calls to test
#'
#' Runs the examples, vignettes or demos of a package from its source, and returns their calls to
#' its functions. The package need not be installed. [gdiffPrune()] then keeps the few calls that
#' matter, and [gdiffWriteTests()] writes them as testthat files.
#'
#' Each help topic or script runs in a process and a scratch directory of its own, without
#' `\donttest` and `\dontrun`. One that fails is recorded as far as it got, and listed with its
#' error.
#'
#' The unit of a test is the picture: the statements that drew one page, after those that made
#' its variables and settings. So a layer, a theme or a panel function is tested through the plot
#' that uses it, and a call that adds to a plot with the calls that began it. A statement that
#' draws nothing is tested for its value and for what it says.
#'
#' testthat lets no expectation see lifecycle's deprecation warnings. So, in a package that imports
#' lifecycle, a test that meets none makes any new one an error.
#'
#' Every test is replayed before it is kept. [gdiffRecord()] lists the reasons to leave one out. A
#' test starts from the example's last `set.seed()`, or else from seed 1, so its random numbers may
#' be others than the example had at that point. A setting that a package keeps for itself, and
#' that an example changes and never puts back, reaches the tests that follow.
#'
#' @param path The source directory of a package.
#' @param what Any of `"examples"`, `"vignettes"` and `"demos"`.
#' @param ... `ncpu`, and the `timeout` for one topic: see [gdiffArguments].
#' @inherit gdiffRecord return
#' @examples
#' \dontrun{
#' calls <- gdiffRecordPackage()
#' calls <- gdiffPrune(calls)
#' gdiffWriteTests(calls, "tests/testthat")
#' }
#' @export
gdiffRecordPackage <- function(path = ".", what = "examples", ...) {
  what <- unique(checkChoice(what, c("examples", "vignettes", "demos"), several = TRUE))
  settings <- replaySettings(...)
  origin <- sourceOrigin(checkString(path))
  origin$path <- normalizePath(path, "/")
  replayer <- newReplayer(origin, settings)
  on.exit(replayer$close())

  query <- list(package = origin$tested, what = what, source = origin$path, tangle = TRUE)
  jobs <- listTopics(query, replayer)
  replayer$prepare("prepareHooks")
  # The longest first, so that no worker is left with one at the end.
  turns <- order(-lengths(lapply(jobs, `[[`, "code")))
  replies <- replayer$ask("recordJob", jobs[turns], "Recording")[order(turns)]

  pages <- finishedPages(lapply(replies, function(reply) reply$value$openings), settings)
  seen <- Map(pages, replies, f = function(pages, reply) {
    list(pages = tools::md5sum(pages), text = reply$value$text)
  })
  topics <- make.unique(field(jobs, "name"), "-")
  cases <- Map(topics, replies, f = function(topic, reply) {
    cases <- reply$value$cases %||%
      list(failedExample(topic, topic, reply$error))[!is.null(reply$error)]
    lapply(cases, c, topic = topic)
  })
  known <- list(isExact = FALSE, seen = stats::setNames(seen, topics))
  cases <- settleCases(unlist(unname(cases), FALSE), known, replayer$replay, settings)
  casesAsCalls(cases, origin["path"])
}

listTopics <- function(query, replayer) {
  reply <- replayer$ask("listScripts", list(list(query = query)))[[1]]
  what <- paste(query$what, collapse = " or ")
  if (!is.null(reply$error)) {
    abort("no_examples", "Cannot read the ", what, " of ", query$package, ": ", reply$error)
  }
  if (length(reply$value) == 0) {
    abort("no_examples", "The package ", query$package, " has no ", what, ".")
  }
  reply$value
}

failedExample <- function(topic, label, error) {
  reason <- paste("its example stopped there:", gsub("\\s+", " ", error))
  list(id = topic, label = label, reason = reason)
}

# The rest runs in the workers.

listScripts <- function(job, setup) {
  if (!dir.exists(file.path(job$query$source, "man"))) {
    job$query$what <- setdiff(job$query$what, "examples")
  }
  worker$listPackage(job, setup)$jobs
}

# Once for a worker, to spare each of the processes that it forks.
prepareHooks <- function(job, setup) {
  targets <- packageTargets(job$package)
  hooked <- lapply(targets, function(target) withHook(target$home[[target$name]], target$id))
  the$hooked <- stats::setNames(hooked, field(targets, "id"))
  NULL
}

# Runs a job's `code`. Returns its `cases`, with the `openings` and the `text` that it gave.
recordJob <- function(job, setup) {
  setup <- localTestSession(job$package, setup)
  recorded <- NULL
  openings <- drawInStage(stage = job$stage, setup = setup, function() {
    worker$enterScratch(job$files)
    recorder <- beginRecording(paste0("package:", job$package), globalenv(), isExact = FALSE)
    on.exit(endRecording(recorder))
    recorder$package <- job$package
    recorder$files <- list.files(recursive = TRUE, include.dirs = TRUE)
    failure <- tryCatch(
      runLines(job$code, recorder),
      error = function(error) {
        list(failedExample(
          job$name,
          shortText(recorder$code %||% job$name),
          conditionMessage(error)
        ))
      }
    )
    endRecording(recorder)
    cases <- lapply(planCases(recorder), asText)
    recorded <<- list(
      cases = c(
        if (usesLifecycle(job$package)) lapply(cases, refusingDeprecation) else cases,
        failure
      ),
      text = unique(unlist(lapply(recorder$steps, `[[`, "said"), use.names = FALSE))
    )
    invisible()
  })
  c(recorded, list(openings = openings))
}

# A case without the package's objects, since reading those would load it in the user's session.
asText <- function(case) {
  case[c("capture", "context", "needs")] <- NULL
  case$instead <- lapply(case$instead, asText)
  case
}

usesLifecycle <- function(package) {
  fields <- read.dcf(file.path(find.package(package), "DESCRIPTION"), c("Depends", "Imports"))
  any(grepl("\\blifecycle\\b", fields))
}

refusingDeprecation <- function(case) {
  if (!is.null(case$script)) {
    case$script$setup <- c(case$script$setup, noDeprecation)
  }
  case
}
