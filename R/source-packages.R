#' Compare the figures of examples and whole packages
#'
#' `gdiffExamples()` draws the examples on one help page, and `gdiffPackage()` the examples, tests,
#' vignettes or demos of whole packages. The `Output` forms only draw. `gdiffRevisions()` installs
#' two git revisions of a package in temporary libraries and compares them, leaving the work tree
#' alone.
#'
#' Every job runs in a process and a scratch directory of its own, so none affects another or
#' your session. One that errors, hangs, asks for input or crashes R becomes a "failed" row.
#' Its earlier pages stay in the directory, but count as failed until it succeeds again.
#'
#' With several packages, each has a sub-directory of its name, and one that does not install or
#' load is a failed row. Sources are installed in the order given.
#'
#' @section Examples and demos:
#' Examples come from the help of the session that draws them, without `\donttest` and
#' `\dontrun`. Each topic runs once, and its pages are filed under every exported function that
#' it documents, or else under its own name. A demo's are filed as `demo-<file>`.
#'
#' @section Vignettes:
#' R Markdown and Quarto vignettes are knitted as by [gdiffDocuments()], and their pages are filed
#' as `vignette-<file>-<chunk label>`. Any other runs as a script, filed as `vignette-<file>`.
#'
#' @section Tests:
#' Each file of a testthat suite is a job. The figure of every [expect_gdiff()] and
#' `vdiffr::expect_doppelganger()` is drawn on `device`, and filed as `<file>-<title>`. Stored
#' snapshots are neither read nor changed, and skips for CRAN and CI do not apply. The session needs
#' testthat 3, and neither gdiff nor vdiffr. A ggplot keeps its own theme and title, where vdiffr
#' would add some. A web page is a failed row.
#'
#' A test that fails before its figure is a failed row. A test without figures is run, and does
#' not count. Any other script in `tests` is filed as `test-<file>`.
#'
#' @param fun A function, or the name of a help topic.
#' @param name What the files' names start with. The default is the name of `fun`.
#' @param package The package of `fun`. By default it is looked up in this session.
#' @param pkg The names of installed packages or, for sessions on this machine, the paths of
#'   source directories or tarballs.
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
  checkStrings(pkg)
  comparePackages(list(control = pkg, test = pkg), what, readSettings(list(...), argumentNames$all))
}

#' @rdname gdiffExamples
#' @export
gdiffPackageOutput <- function(pkg, dir, ..., what = "examples") {
  settings <- readSettings(list(...), argumentNames$output)
  located <- locatePackages(checkStrings(pkg), what, settings$session$control)
  settings$session[] <- list(located$session)
  drawOnly(located$source, dir, settings)
}

comparePackages <- function(packages, what, settings) {
  control <- locatePackages(packages$control, what, settings$session$control)
  isShared <- identical(packages$control, packages$test) &&
    identical(settings$session$control, settings$session$test)
  test <- if (isShared) control else locatePackages(packages$test, what, settings$session$test)
  settings$session <- list(control = control$session, test = test$session)
  drawAndCompare(list(control = control$source, test = test$source), settings)
}

# The `source` of some packages' jobs, and a `session` that can load them.
locatePackages <- function(packages, what, session) {
  kinds <- c("examples", "tests", "vignettes", "demos")
  what <- unique(checkChoice(what, kinds, several = TRUE))
  packages <- unique(packages)
  paths <- Filter(function(pkg) isPackagePath(pkg, session), packages)
  queries <- list()
  for (pkg in packages) {
    query <- if (!pkg %in% paths) {
      list(package = pkg)
    } else if (length(packages) == 1) {
      installPackage(pkg, session)
    } else {
      tryCatch(installPackage(pkg, session), gdiff_error_install = function(error) {
        list(
          package = sub("_.*", "", basename(resolvePath(pkg))),
          problem = conditionMessage(error)
        )
      })
    }
    session$libPaths <- c(query$library, session$libPaths)
    queries <- c(queries, list(c(query, list(what = what))))
  }
  if (repeated <- anyDuplicated(field(queries, "package"))) {
    abort("argument", "`pkg` has the package ", queries[[repeated]]$package, " twice.")
  }
  list(source = packageSource(queries), session = session)
}

# Whether `pkg` is a package's source, rather than the name of an installed one.
isPackagePath <- function(pkg, session) {
  isName <- grepl("^[[:alpha:]][[:alnum:].]*$", pkg)
  hasSource <- file.exists(file.path(pkg, "DESCRIPTION")) || isTarball(pkg)
  if (!isName && !hasSource) {
    badArgument("pkg", "a package's name, a directory with a DESCRIPTION, or a tarball", pkg)
  }
  mayBeInstalled <- function() {
    !is.null(session$libPaths) || !isThisR(session) || nzchar(system.file(package = pkg))
  }
  hasSource && !(isName && !isTarball(pkg) && mayBeInstalled())
}

# Each query says what to list: see listPackage() in inst/worker/packages.R. Several packages are
# each a group of jobs, and one that fails does not stop the others.
packageSource <- function(queries) {
  query <- queries[[1]]
  isSingle <- length(queries) == 1
  message <- paste0(
    if (isSingle) sprintf("The package %s has no ", query$package) else "These packages have no ",
    paste(query$what, collapse = " or "),
    sprintf(" for '%s'", query$topic),
    if (any(c("tests", "vignettes") %in% query$what)) {
      " with figures.\nAn installed package may lack them. Give the path of its source directory."
    } else {
      "."
    }
  )
  class <- if (isSingle) "packageSource" else "packagesSource"
  newSource(c(class, "jobSource"), queries = queries, whenEmpty = c("no_examples", message))
}

#' @export
firstJobs.packageSource <- function(source, session) {
  list(list(run = "listPackage", query = source$queries[[1]]))
}

#' @export
workerNeeds.packageSource <- function(source) {
  query <- source$queries[[1]]
  newWorkerNeeds(query$package, mostWorkers = if (is.null(query$topic)) Inf else 1)
}

#' @export
checkReply.packageSource <- function(source, reply, job, side) {
  if (is.null(job$name) && !is.null(reply$error)) sessionFailed(side$session, reply$error)
}

#' @export
plainFunctions.packageSource <- function(source) {
  query <- c(source$queries[[1]], tangle = TRUE)
  worker$prepare(list(packages = query$package, libPaths = character()))
  unlist(lapply(worker$listPackage(list(query = query))$jobs, function(job) {
    if (is.null(job$code)) {
      plainFunctions.default(source)
    }
    sapply(job$names, function(name) function() invisible(worker$runCode(job$code)))
  }))
}

#' @export
firstJobs.packagesSource <- function(source, session) {
  lapply(source$queries, function(query) {
    job <- list(name = query$package, query = query)
    if (is.null(query$problem)) {
      c(job, run = "listPackage", group = query$package)
    } else {
      c(job, run = function(job, setup) stop(job$query$problem))
    }
  })
}

# Among many packages, one with nothing to run would go unnoticed.
#' @export
checkReply.packagesSource <- function(source, reply, job, side) {
  isEmpty <- !is.null(job$query) && is.null(reply$error) && length(reply$value$jobs) == 0
  if (isEmpty && side$role != "control") {
    what <- paste(job$query$what, collapse = " or ")
    warn("no_examples", "The package ", job$name, " has no ", what, ".")
  }
}
