#' Run visual tests that are written in Gherkin
#'
#' Each scenario describes a [webPage()], and each `Then I check` takes its picture on each
#' device. A *reference* scenario records its pictures in `controlDir` as its baseline, and
#' leaves the baselines of other scenarios as they are. Any other scenario is compared with its
#' baseline, and does not pass without one.
#'
#' `Background`, `Rule`, `Scenario Outline` and tags work as in Cucumber. Baselines go by the
#' names of the feature and the scenario. The result leaves out the baselines of scenarios that
#' `tags` excludes and, unless `path` is a directory, those of other features.
#'
#' @section Steps:
#' | Step | Meaning |
#' |---|---|
#' | `I have my app "<URL or file>"` | The page. A path is relative to the feature file |
#' | `I have "<selector>" class` | The element that the next step acts on |
#' | `I have some devices` | The viewports: a table with columns `label`, `width` and `height` |
#' | `I run reference` | Record the baseline |
#' | `I "hover"`, `I "click"`, `I "drag"` | A drag goes 60 pixels right and 40 down |
#' | `I drag by <right>, <down>` | A drag of that many pixels |
#' | `I type "<text>"`, `I "scroll"` | See [webType()] and [webScroll()] |
#' | `I wait for "<selector>"` | See [webWait()] |
#' | `I wait <seconds> seconds` | The same, with `seconds` |
#' | `I hide "<selector>"`, `I remove "<selector>"` | Leave elements out of the picture |
#' | `I allow "<pattern>"` | Accept a file or a script that fails: see `allow` in [webPage()] |
#' | `I look at "<selector>"` | Crop the picture; `"html"` is the whole document |
#' | `I check "<anything>"` | Take the picture. The text is for the reader: every pixel counts |
#'
#' @param path Feature files, or directories to search for `.feature` files.
#' @param ... See [gdiffArguments]. `device` and `session` do not apply.
#' @param tags A tag expression that selects scenarios, such as `"@smoke and not @slow"`.
#' @param reference `TRUE` runs every scenario as if it had the step `I run reference`.
#' @return A [gdiffComparison] of the scenarios that were not reference scenarios. If there are
#'   none, or with `compare = FALSE`, the paths of the pictures, invisibly.
#' @examples
#' \donttest{
#' if (requireNamespace("chromote", quietly = TRUE) && !is.null(chromote::find_chrome())) {
#'   home <- setwd(tempdir())
#'   writeLines("<style>h1:hover { color: red }</style><h1>Title</h1>", "title.html")
#'   writeLines(con = "title.feature", c(
#'     "Feature: Title",
#'     "  Scenario: Hover the title",
#'     '    Given I have my app "title.html"',
#'     '    And I have "h1" class',
#'     '    When I "hover"',
#'     '    Then I check "color"'
#'   ))
#'   gdiffFeatures("title.feature", reference = TRUE)
#'   print(gdiffFeatures("title.feature"))
#'   setwd(home)
#' }
#' }
#' @export
gdiffFeatures <- function(path, ..., tags = NULL, reference = FALSE) {
  settings <- readSettings(list(...), setdiff(argumentNames$all, c("device", "session")))
  settings$session <- perSide(currentSession(), "session")
  checkFlag(reference)
  scenarios <- readScenarios(findFeatureFiles(path), checkString(tags, allowNull = TRUE))
  selected <- Filter(function(scenario) scenario$selected, scenarios)
  roles <- ifelse(reference | field(selected, "isReference", NA), "control", "test")
  directories <- resolveDirectories(
    control = settings$controlDir,
    test = settings$testDir,
    compare = settings$compareDir
  )
  isCompared <- settings$compare && "test" %in% roles
  if (isCompared) {
    checkReadyToCompare(directories, roles, settings)
  }

  sides <- sapply(unique(roles), simplify = FALSE, function(role) {
    directory <- directories[[role]][[1]]
    shots <- do.call(c, lapply(selected[roles == role], `[[`, "shots"))
    source <- newSource("webSource", shots = shots)
    side <- newSide(role, source, directory, settings)
    # The baselines of other scenarios stay.
    side$replaces <- if (role == "control") as.list(field(shots, "job"))
    side
  })
  drawn <- writeSides(sides, settings)
  paths <- unlist(Map(reportRecorded, sides, drawn, names(sides), isCompared), use.names = FALSE)
  if (!isCompared) {
    return(invisible(paths))
  }
  x <- compareDirectories(directories, settings)
  isDropped <- isOfSkipped(x$rows, scenarios, field(selected[roles == "test"], "job"))
  if (!any(dir.exists(path))) {
    isDropped <- isDropped | isOfOtherFeature(x$rows, scenarios)
  }
  withoutBaselines(x, isDropped & is.na(x$rows$test))
}

# A reference scenario that has just failed is not skipped, so that the run does not pass.
isOfSkipped <- function(rows, scenarios, tested) {
  jobs <- field(scenarios, "job")
  hasFailed <- rows$status == "failed" & rows$job %in% jobs[field(scenarios, "selected", NA)]
  rows$job %in% setdiff(jobs, tested) & !hasFailed
}

isOfOtherFeature <- function(rows, scenarios) {
  prefixes <- unique(jobName(field(scenarios, "feature"), ""))
  vapply(rows$job, function(job) !is.na(job) && !any(startsWith(job, prefixes)), NA)
}

checkReadyToCompare <- function(directories, roles, settings) {
  control <- directories$control[[1]]
  if (!"control" %in% roles && !dir.exists(control$path)) {
    abort(
      "directory",
      "There is no baseline: the control directory '",
      control$shown,
      "' does not exist.",
      hint = "Record one with `reference = TRUE`, or with the step \"I run reference\"."
    )
  }
  if (!settings$clean$compare) engine("checkUnused", directories$compare[[1]]$path)
}

# Says what no comparison is going to, and returns the paths of the side's new pictures.
reportRecorded <- function(side, drawn, role, isCompared) {
  isNew <- function(record) isTRUE(record$job %in% field(side$source$shots, "job"))
  pages <- Filter(isNew, drawn$pages)
  if (role == "control") {
    message("Recorded ", counted(length(pages), "baseline"), " in '", side$directory$shown, "'.")
  }
  if (!isCompared) {
    warnOfFailures(Filter(isNew, drawn$failures), "scenario")
  }
  pagePaths(side$directory$shown, pages)
}

# Drops rows that only the control has: those of scenarios that were not run.
withoutBaselines <- function(x, isDropped) {
  isKept <- !x$controlFiles %in% x$rows$control[isDropped]
  x$controlFiles <- x$controlFiles[isKept]
  x$controlInTest <- x$controlInTest[isKept]
  x$controlInfo[[1]]$count <- sum(isKept)
  x$rows <- lapply(x$rows, `[`, !isDropped)
  x
}
