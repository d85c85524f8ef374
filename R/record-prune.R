#' Keep the recorded calls that matter
#'
#' Replays each call with counters in the code, and keeps a small set that does all that the calls
#' do together. It prints what it kept each for, and the share of lines covered before and after.
#'
#' Together, the calls that are kept:
#'
#' * run every line, and take every arm of every `if` and `switch()`, also within one line;
#' * give every argument that some call gives, and leave out every one that some call leaves out;
#' * choose every option that some call chooses. An option is a word, `TRUE`, `FALSE`, `NULL`, or a
#'   single number for an argument that is named or has a default.
#'
#' Code that shows in a picture, in a value or in text stays covered by a test of each of those.
#' Only R code is measured, and each statement counts as a line. A call that cannot be measured is
#' kept: one that fails now, with a warning, or one to a function from outside the package.
#'
#' @param calls The result of [gdiffRecordPackage()], [gdiffRecord()] or [stopRecording()].
#' @param path The source directory of a package, to measure all of its code. For the calls of
#'   [gdiffRecordPackage()], the default is the directory that they came from. For others, only the
#'   bodies of the functions that were recorded are measured without it, and not their helpers.
#' @inheritParams gdiffRecord
#' @return The calls that were kept. Their attribute `coverage` holds the percentages `before`
#'   and `after`.
#' @examples
#' parity <- function(x) if (x %% 2 == 0) "even" else "odd"
#' if (requireNamespace("testthat", quietly = TRUE)) {
#'   gdiffPrune(gdiffRecord(for (i in 1:4) parity(i), "parity"))
#' }
#' @export
gdiffPrune <- function(calls, path = NULL, ...) {
  checkCalls(calls)
  checkString(path, allowNull = TRUE)
  settings <- replaySettings(...)
  path <- path %||% if (length(calls) > 0) calls[[1]]$source
  package <- if (!is.null(path)) packageNameIn(path)
  if (length(calls) == 0) {
    message("There are no calls to prune.")
    return(calls)
  }
  isMeasured <- is.null(path) | field(calls, "package") %in% package
  if (!any(isMeasured)) {
    abort(
      "argument",
      paste0("None of the calls is to a function of ", package, ", the package in '", path, "'."),
      hint = "Leave out `path` to measure the functions that were called."
    )
  }
  measured <- measureCalls(unclass(calls)[isMeasured], path, settings)
  ran <- vector("list", length(calls))
  ran[isMeasured] <- measured$ran
  traits <- Map(traitsOf, calls, ran)
  chosen <- smallCover(traits)

  reasons <- rep("not being measurable", length(calls))
  for (i in seq_along(chosen)) {
    fresh <- setdiff(traits[[chosen[i]]], unlist(traits[chosen[seq_len(i - 1)]]))
    reasons[chosen[i]] <- describeTraits(fresh, measured$sites)
  }
  isKept <- vapply(ran, is.null, NA) | seq_along(calls) %in% chosen
  calls[] <- Map(function(call, reason) replace(call, "keptFor", reason), calls, reasons)
  isLine <- field(measured$sites, "isLine", NA)
  percent <- function(ran) 100 * sum(isLine[unique(unlist(ran))]) / max(1, sum(isLine))
  coverage <- c(before = percent(ran), after = percent(ran[isKept]))
  writeLines(c(
    sprintf("Kept %s\n  for %s", field(calls, "label"), reasons)[isKept],
    sprintf(
      "Coverage %s pruning: %.1f%% of lines, from %s",
      names(coverage),
      coverage,
      counted(c(length(calls), sum(isKept)), "call")
    )
  ))
  structure(calls[isKept], coverage = coverage)
}

# The counters' `sites`, and those that each call `ran`, or NULL if that is not known.
measureCalls <- function(calls, path, settings) {
  ofAll <- function(name) unique(unlist(lapply(calls, `[[`, name)))
  if (is.null(path)) {
    counters <- countFunctions(calls)
    origin <- list(packages = ofAll("package"), libraries = ofAll("libraries"))
  } else {
    stage <- scratchDirectory()
    on.exit(removeDirectory(stage))
    counters <- list(sites = countPackage(path, file.path(stage, "source")))
    origin <- sourceOrigin(file.path(stage, "source"), ofAll("libraries"))
  }
  replayer <- newReplayer(origin, settings, length(calls))
  on.exit(replayer$close(), add = TRUE, after = FALSE)
  outcomes <- replayer$replay(
    lapply(calls, function(call) {
      c(call[c("setup", "body", "definitions")], list(fixtures = call$fixtures, draws = TRUE))
    }),
    batch = ifelse(field(calls, "isFromTopic", NA), field(calls, "topic"), NA),
    activity = "Measuring",
    isMeasured = TRUE,
    counted = counters$counted
  )
  errors <- field(outcomes, "error")
  if (any(failed <- !is.na(errors))) {
    warn(
      "unmeasured",
      paste0("Kept ", counted(sum(failed), "call"), " that failed while being measured: "),
      listed(paste0(field(calls, "label"), " (", errors, ")")[failed])
    )
  }
  list(sites = counters$sites, ran = lapply(outcomes, `[[`, "ran"))
}

# What tells a call from others: each site that it ran, for each thing that its test checks, and
# the arguments that it uses.
traitsOf <- function(call, ran) {
  if (is.null(ran)) {
    return(character())
  }
  hasValue <- any(field(call$values, "code") != "NULL")
  checks <- c("picture", "value", "text")[c(
    call$status == "plot",
    hasValue,
    length(unlist(call$said)) > 0
  )]
  sites <- outer(c(checks, "value"[length(checks) == 0]), ran, paste)
  c(sites, sprintf("use %s", call$uses), paste("call", call$id))
}

describeTraits <- function(traits, sites) {
  kinds <- sub(" .*", "", traits)
  details <- sub("^[^ ]* ", "", traits)
  sites <- sites[unique(as.integer(details[!kinds %in% c("use", "call")]))]
  labels <- split(field(sites, "label"), factor(field(sites, "kind"), c("line", "arm", "default")))
  uses <- details[kinds == "use"]
  # An option says that its argument is given, too.
  uses <- setdiff(uses, sub(" = .*", ")", uses[grepl(" = ", uses)]))
  parts <- c(
    if (length(labels$line) > 0) counted(length(labels$line), "line"),
    if (length(labels$arm) > 0) paste("the arm", listed(labels$arm, 2)),
    if (length(uses) > 0) listed(uses),
    if (length(labels$default) > 0) paste("the default of", listed(labels$default, 2))
  )
  if (length(parts) > 0) paste(parts, collapse = "; ") else paste0("calling ", details[1], "()")
}

# The positions of a few of `sets` that hold every element: always the one that adds most, and
# then without those that later ones have made needless.
smallCover <- function(sets) {
  elements <- unique(unlist(sets))
  sets <- lapply(sets, match, elements)
  holders <- integer(length(elements))
  chosen <- integer()
  while (any(holders == 0)) {
    best <- which.max(vapply(sets, function(set) sum(holders[set] == 0), 0))
    holders[sets[[best]]] <- holders[sets[[best]]] + 1
    chosen <- c(chosen, best)
  }
  for (i in rev(chosen)) {
    if (all(holders[sets[[i]]] > 1)) {
      holders[sets[[i]]] <- holders[sets[[i]]] - 1
      chosen <- setdiff(chosen, i)
    }
  }
  chosen
}
