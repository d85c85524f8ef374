#' Compare the figures of examples and whole packages
#'
#' `gdiffExamples()` draws the examples on one help page, and `gdiffPackage()` those on all of
#' a package's. The `Output` forms only draw. `gdiffRevisions()` installs two git revisions of
#' a package in temporary libraries and compares them, leaving the work tree alone.
#'
#' Examples come from the help of the session that draws them, without `\donttest` and
#' `\dontrun`. Each topic runs once, and its pages are filed under every exported function that
#' it documents, or else under its own name. Other scripts are filed as `test-<file>`,
#' `vignette-<file>` and `demo-<file>`.
#'
#' Every job runs in a process and a scratch directory of its own, so none affects another or
#' your session. One that errors, hangs, asks for input or crashes R becomes a "failed" row.
#' Its earlier pages stay in the directory, but count as failed until it succeeds again.
#'
#' @param fun A function, or the name of a help topic.
#' @param name What the files' names start with. The default is the name of `fun`.
#' @param package The package of `fun`. By default it is looked up in this session.
#' @param pkg The name of an installed package or, for sessions on this machine, the path of a
#'   source directory.
#' @param what Any of `"examples"`, `"tests"`, `"vignettes"` and `"demos"`.
#' @param control,test Git revisions. `NULL` is the work tree.
#' @param path The package's directory.
#' @inheritParams gdiff
#' @param ... See [gdiffArguments]. `gdiffRevisions()` also takes `what`.
#' @return A [gdiffComparison]. The `Output` forms return the paths of the files, with a
#'   warning if any job failed.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' gdiffExamples("axis")
#' gdiffExamplesOutput(barplot, "Bars")
#' \donttest{
#' print(gdiffPackage("splines"), detail = FALSE)
#' gdiffPackageOutput("splines", "Splines")
#' }
#' \dontrun{
#' gdiffRevisions("v1.0.0", path = "mypackage", what = c("examples", "vignettes"))
#' }
#' \dontshow{setwd(home)}
#' @export
gdiffExamples <- function(fun, name, ..., package) {
  source <- exampleSource(
    fun,
    substitute(fun),
    if (!missing(name)) name,
    if (!missing(package)) package
  )
  drawAndCompare(list(control = source, test = source), readSettings(list(...), argumentNames$all))
}

#' @rdname gdiffExamples
#' @export
gdiffExamplesOutput <- function(fun, dir, name, ..., package) {
  source <- exampleSource(
    fun,
    substitute(fun),
    if (!missing(name)) name,
    if (!missing(package)) package
  )
  drawOnly(source, dir, readSettings(list(...), argumentNames$output))
}

#' @rdname gdiffExamples
#' @export
gdiffPackage <- function(pkg, ..., what = "examples") {
  checkString(pkg)
  comparePackages(list(control = pkg, test = pkg), what, readSettings(list(...), argumentNames$all))
}

#' @rdname gdiffExamples
#' @export
gdiffPackageOutput <- function(pkg, dir, ..., what = "examples") {
  settings <- readSettings(list(...), argumentNames$output)
  located <- locatePackage(checkString(pkg), what, settings$session$control)
  settings$session[] <- list(located$session)
  drawOnly(located$source, dir, settings)
}

comparePackages <- function(packages, what, settings) {
  control <- locatePackage(packages$control, what, settings$session$control)
  isShared <- identical(packages$control, packages$test) &&
    identical(settings$session$control, settings$session$test)
  test <- if (isShared) control else locatePackage(packages$test, what, settings$session$test)
  settings$session <- list(control = control$session, test = test$session)
  drawAndCompare(list(control = control$source, test = test$source), settings)
}

# The `source` of a package's jobs, and a `session` that can load it.
locatePackage <- function(pkg, what, session) {
  query <- list(
    what = unique(checkChoice(what, c("examples", "tests", "vignettes", "demos"), several = TRUE))
  )
  isName <- grepl("^[[:alpha:]][[:alnum:].]*$", pkg)
  hasSource <- file.exists(file.path(pkg, "DESCRIPTION"))
  isInstalled <- isName &&
    (!is.null(session$libPaths) || !isThisR(session) || nzchar(system.file(package = pkg)))
  if (isName && (isInstalled || !hasSource)) {
    return(list(source = packageSource(c(query, package = pkg)), session = session))
  }
  if (!hasSource) {
    badArgument("pkg", "a package's name, or a directory with a DESCRIPTION", pkg)
  }
  installed <- installPackage(pkg, session)
  session$libPaths <- c(installed$library, session$libPaths)
  list(source = packageSource(c(query, installed[c("package", "source")])), session = session)
}

exampleSource <- function(fun, expression, name, package) {
  checkString(name, allowNull = TRUE)
  checkString(package, allowNull = TRUE)
  if (is.function(fun)) {
    home <- if (is.primitive(fun)) .BaseNamespaceEnv else topenv(environment(fun))
    topic <- figureName(expression)
    if (isNamespace(home)) {
      exports <- getNamespaceExports(home)
      if (!topic %in% exports) {
        topic <- Find(function(name) identical(home[[name]], fun), exports) %||% topic
      }
      if (topic %in% exports) package <- package %||% topicPackage(topic, getNamespaceName(home))
    }
  } else {
    topic <- checkString(fun)
    if (grepl("^[[:alnum:].]+:::?.", topic)) {
      package <- package %||% sub(":.*", "", topic)
      topic <- sub("^[^:]*:+", "", topic)
    }
  }
  package <- package %||% topicPackage(topic)
  packageSource(list(what = "examples", package = package, topic = topic, name = name %||% topic))
}

# The package whose help has `topic`: the one preferred, or else the first on the search path.
topicPackage <- function(topic, preferred = NULL) {
  documents <- function(package) {
    index <- system.file("help", "aliases.rds", package = package)
    # A package loaded from source has no index.
    topic %in% if (nzchar(index)) names(readRDS(index)) else getNamespaceExports(package)
  }
  # R 4.0 moved plot() to base, and left its examples in graphics.
  if (topic == "plot" && identical(unname(preferred), "base")) {
    preferred <- NULL
  }
  package <- Find(documents, unname(c(preferred, .packages(), loadedNamespaces())))
  if (is.null(package)) {
    abort(
      "no_examples",
      "No loaded package has a help page for '",
      topic,
      "'.",
      hint = "Name its package with `package`."
    )
  }
  package
}

# `query` says what to list: see listPackage() in inst/worker/jobs.R.
packageSource <- function(query) {
  whenEmpty <- paste0(
    sprintf("The package %s has no %s", query$package, paste(query$what, collapse = " or ")),
    sprintf(" for '%s'", query$topic),
    ".",
    if (any(c("tests", "vignettes") %in% query$what) && is.null(query$source)) {
      "\nAn installed package may lack them. Give the path of its source directory instead."
    }
  )
  newSource(c("packageSource", "jobSource"), query = query, whenEmpty = whenEmpty)
}

#' @export
firstJobs.packageSource <- function(source) list(list(run = "listPackage", query = source$query))

#' @export
workerNeeds.packageSource <- function(source) {
  newWorkerNeeds(source$query$package, mostWorkers = if (is.null(source$query$topic)) Inf else 1)
}

#' @export
checkReply.packageSource <- function(source, reply, job, side) {
  if (job$run == "listPackage" && !is.null(reply$error)) sessionFailed(side$session, reply$error)
}

#' @export
plainFunctions.packageSource <- function(source) {
  worker$prepare(list(packages = source$query$package, libPaths = character()))
  unlist(lapply(worker$listPackage(source)$jobs, function(job) {
    sapply(job$names, function(name) function() invisible(worker$runCode(job$code)))
  }))
}
