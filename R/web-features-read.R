findFeatureFiles <- function(path) {
  files <- lapply(path.expand(checkStrings(path)), function(path) {
    found <- if (dir.exists(path)) {
      list.files(path, "[.]feature$", recursive = TRUE, full.names = TRUE, ignore.case = TRUE)
    } else {
      path[file.exists(path)]
    }
    if (length(found) == 0) {
      abort("feature", "There is no feature file at '", path, "'.")
    }
    found
  })
  files <- unlist(files)
  files[!duplicated(normalizePath(files))]
}

# Every scenario, with its `job` and whether it is `selected`. Those that are also have `shots`
# and `isReference`.
readScenarios <- function(files, tags) {
  scenarios <- do.call(c, lapply(files, readFeature, tags))
  if (!any(field(scenarios, "selected", NA))) {
    abort("feature", "No scenario has the tags ", tags, ".")
  }
  jobs <- field(scenarios, "job")
  if (second <- anyDuplicated(jobs)) {
    first <- scenarios[[match(jobs[second], jobs)]]
    featureError(
      scenarios[[second]]$file,
      scenarios[[second]]$line,
      sprintf("'%s' is also the name of the scenario at %s:%d.", first$job, first$file, first$line),
      hint = "Baselines go by name, so give each scenario its own."
    )
  }
  # Over all scenarios, so that a file's name does not depend on `tags`.
  stems <- pageKey(jobs)
  shared <- isShared(tolower(stems))
  stems[shared] <- paste0(stems[shared], "-", vapply(jobs[shared], shortHash, ""))
  Map(scenarios, stems, f = function(scenario, stem) {
    if (scenario$selected) c(scenario, interpretScenario(scenario, stem)) else scenario
  })
}

readFeature <- function(file, tags) {
  feature <- engine("feature", file, tags)
  for (line in feature$prose) {
    # Gherkin takes any line under a heading for a description, unless it starts with a keyword.
    isStep <- !is.null(findPhrase(line$text) %||% findPhrase(sub("^\\S+\\s+", "", line$text)))
    if (isStep) {
      featureError(
        file,
        line$line,
        paste0("'", line$text, "' is not read as a step."),
        hint = "A step starts with Given, When, Then, And or But, under \"Scenario:\"."
      )
    }
  }
  if (length(feature$scenarios) == 0) {
    abort("feature", "'", file, "' has no scenarios.")
  }
  lapply(feature$scenarios, function(scenario) {
    c(scenario, file = file, feature = feature$name, job = jobName(feature$name, scenario$name))
  })
}

jobName <- function(feature, scenario) paste0(feature, ": ", scenario)

featureError <- function(file, line, problem, hint = NULL) {
  abort("feature", file, ":", line, ": ", problem, hint = hint)
}

interpretScenario <- function(scenario, stem) {
  plan <- list(base = dirname(scenario$file), page = list(), isReference = FALSE)
  for (step in scenario$steps) {
    plan <- tryCatch(followStep(plan, step), gdiff_error = function(error) {
      featureError(scenario$file, step$line, conditionMessage(error))
    })
  }
  if (length(plan$checks) == 0 || !identical(plan$page, plan$checked)) {
    featureError(
      scenario$file,
      scenario$line,
      "The scenario does not end by taking a picture.",
      hint = "End it with: Then I check \"all\""
    )
  }
  shots <- do.call(c, Map(planShots, plan$checks, stem, seq_along(plan$checks)))
  list(
    shots = lapply(shots, replace, c("job", "label"), scenario$job),
    isReference = plan$isReference
  )
}
