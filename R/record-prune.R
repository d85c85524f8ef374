#' Keep the recorded calls that matter
#'
#' Replays each call with covr's counters in the code, and keeps a small set that runs all the
#' lines that the calls run together. It prints the share of lines covered before and after.
#'
#' Code that a drawing call runs stays covered by a drawing call. Only R code is measured, and
#' covr does not tell the branches within a statement apart, as in `x <- if (a) b else c`. A call
#' that cannot be measured is kept: one that fails now, with a warning, or one to a function from
#' outside the package in `path`.
#'
#' @param calls The result of [gdiffRecord()] or [stopRecording()].
#' @param path The source directory of a package, to measure all of its code. A copy is
#'   installed once, in a temporary library. Without it, only the bodies of the functions that
#'   were called are measured, and not their helpers.
#' @inheritParams gdiffRecord
#' @return The calls that were kept. Their attribute `coverage` holds the percentages `before`
#'   and `after`.
#' @examples
#' parity <- function(x) if (x %% 2 == 0) "even" else "odd"
#' calls <- gdiffRecord(for (i in 1:4) parity(i), "parity")
#' if (requireNamespace("covr", quietly = TRUE)) gdiffPrune(calls)
#' @export
gdiffPrune <- function(calls, path = NULL, ...) {
  checkCalls(calls)
  checkString(path, allowNull = TRUE)
  settings <- replaySettings(...)
  checkInstalled("covr", "for gdiffPrune()")
  if (!is.null(path) && !file.exists(file.path(path, "DESCRIPTION"))) {
    abort("argument", "'", path, "' is not the source of a package: it has no DESCRIPTION.")
  }
  if (length(calls) == 0) {
    message("There are no calls to prune.")
    return(calls)
  }
  stage <- scratchDirectory()
  on.exit(removeDirectory(stage))
  subject <- if (is.null(path)) {
    instrumentFunctions(calls)
  } else {
    instrumentPackage(path, calls, stage)
  }
  covered <- measureCalls(calls, subject, settings)

  isPlot <- field(calls, "status") == "plot"
  isKept <- vapply(covered, is.null, NA)
  isKept[isPlot][smallCover(covered[isPlot])] <- TRUE
  remaining <- lapply(covered[!isPlot], setdiff, unlist(covered[isPlot]))
  isKept[!isPlot][smallCover(remaining)] <- TRUE

  coverage <- c(
    before = percentCovered(subject$counters, unlist(covered)),
    after = percentCovered(subject$counters, unlist(covered[isKept]))
  )
  counts <- counted(c(length(calls), sum(isKept)), "call")
  writeLines(sprintf(
    "Coverage %s pruning: %.1f%% of lines, from %s",
    names(coverage),
    coverage,
    counts
  ))
  structure(calls[isKept], coverage = coverage)
}

# The two ways to instrument code return covr's `counters` and which calls they can `measure`,
# with the `library` or the instrumented `functions` that a replay needs.
instrumentPackage <- function(path, calls, stage) {
  package <- read.dcf(file.path(path, "DESCRIPTION"), "Package")[[1]]
  measure <- field(calls, "package") %in% package
  if (!any(measure)) {
    abort(
      "argument",
      paste0("None of the calls is to a function of ", package, ", the package in '", path, "'."),
      hint = "Leave out `path` to measure the functions that were called."
    )
  }
  copySource(path, source <- file.path(stage, package))
  library <- file.path(stage, "instrumented-library")
  withr::local_libpaths(as.character(librariesOf(calls)), "prefix")
  withr::local_envvar(R_TESTS = NA)
  failed <- function(condition) {
    abort(
      "install",
      paste0("covr cannot install the package in '", path, "': ", conditionMessage(condition)),
      hint = "Run R CMD INSTALL on it to see why."
    )
  }
  counters <- tryCatch(
    suppressWarnings(covr::package_coverage(
      source,
      type = "none",
      code = sprintf("loadNamespace(%s)", codeText(package)),
      clean = FALSE,
      install_path = library
    )),
    error = failed
  )
  isR <- grepl("[.][RrSsq]$", covr::display_name(counters))
  list(counters = unclass(counters)[isR], measure = measure, library = library)
}

instrumentFunctions <- function(calls) {
  withr::local_options(keep.parse.data = TRUE)
  functions <- lapply(unclass(calls)[!duplicated(field(calls, "id"))], function(call) {
    source <- if (is.null(call$package)) {
      call$definitions[[call$id]]$source
    } else {
      fun <- loadNamespace(call$package, c(call$libraries, .libPaths()))[[call$name]]
      codeText(call("function", formals(fun), body(fun)))
    }
    # covr tells counters apart by their place in a file, so each function gets a file.
    lines <- strsplit(source, "\n", fixed = TRUE)[[1]]
    file <- srcfilecopy(paste0(shortHash(call$id), ".R"), lines)
    env <- new.env()
    env$fun <- eval(parse(text = lines, srcfile = file, keep.source = TRUE), env)
    counters <- covr::function_coverage("fun", quote(traced <- body(fun)), env, env)
    c(
      call[c("name", "package")],
      list(body = env$traced, keys = names(counters), counters = counters)
    )
  })
  list(
    counters = do.call(c, lapply(functions, function(one) unclass(one$counters))),
    measure = rep(TRUE, length(calls)),
    functions = lapply(functions, `[`, c("name", "package", "body", "keys"))
  )
}

librariesOf <- function(calls) unique(unlist(lapply(calls, `[[`, "libraries")))

# The keys of the counters that each call moves, or NULL if that is not known.
measureCalls <- function(calls, subject, settings) {
  measured <- unclass(calls)[subject$measure]
  packages <- unique(unlist(lapply(measured, `[[`, "package")))
  libraries <- c(subject$library, librariesOf(calls))
  replayer <- newReplayer(packages, libraries, settings, length(measured), tools = "covr")
  on.exit(replayer$close())
  jobs <- lapply(measured, function(call) {
    isThere <- function(one) !is.null(one$package) || one$name %in% names(call$definitions)
    c(call, list(measuresCoverage = TRUE, instrumented = Filter(isThere, subject$functions)))
  })
  outcomes <- replayer$run(jobs, "Measuring")
  errors <- field(outcomes, "error")
  if (any(failed <- !is.na(errors))) {
    warn(
      "unmeasured",
      paste0("Kept ", counted(sum(failed), "call"), " that failed while being measured: "),
      listed(paste0(field(measured, "label"), " (", errors, ")")[failed])
    )
  }
  covered <- vector("list", length(calls))
  covered[which(subject$measure)[!failed]] <- lapply(outcomes[!failed], function(outcome) {
    as.character(outcome$covered)
  })
  covered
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

percentCovered <- function(counters, keys) {
  if (length(counters) == 0) {
    return(0)
  }
  counters <- Map(counters, names(counters) %in% keys, f = function(counter, isCovered) {
    counter$value <- as.numeric(isCovered)
    counter
  })
  covr::percent_coverage(structure(counters, class = "coverage"))
}
