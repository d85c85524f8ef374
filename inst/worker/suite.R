# A job for each file of a testthat suite, and for each other script in `dir`.
testJobs <- function(dir, package) {
  files <- list.files(file.path(dir, "testthat"), "^test.*[.][rR]$")
  scripts <- scriptJobs(dir, "test")
  startsSuite <- function(job) {
    length(files) > 0 && any(grepl(suiteStart, job$code, useBytes = TRUE))
  }
  starter <- Find(startsSuite, scripts)$code
  suite <- lapply(files, function(file) {
    name <- withoutSuffix(file)
    list(
      name = name,
      names = name,
      run = "runTestFile",
      dir = dir,
      file = file,
      package = package,
      starter = starter
    )
  })
  c(suite, Filter(Negate(startsSuite), scripts))
}

suiteStart <- "test_(check|package|dir|local)[(]"

# The expectations that have a figure, by package.
figureExpectations <- c(gdiff = "expect_gdiff", vdiffr = "expect_doppelganger")

# Runs the file with expectations that draw their figures and compare nothing.
runTestFile <- function(job, setup) {
  enterTests(job$dir)
  Sys.setenv(NOT_CRAN = "true")
  Sys.unsetenv("CI")
  file <- file.path("testthat", job$file)
  code <- parseScript(file)
  helpers <- lapply(
    list.files("testthat", "^(helper|setup).*[.][rR]$", full.names = TRUE),
    parseScript
  )
  results <- newResults(job, setup)
  tests <- watchTests(results, code, figureFunctions(c(helpers, list(code)), job$package))
  words <- unlist(lapply(c(helpers, list(code)), all.names))
  Map(names(figureExpectations), figureExpectations, f = function(package, name) {
    replaceExport(package, name, figureExpectation(results, tests), job$package, name %in% words)
  })

  set.seed(setup$seed)
  withCompiler(setup$compilerLevel, {
    # What tests/testthat.R does first, such as attaching packages.
    starter <- parse(text = c("", job$starter), keep.source = FALSE)
    startsSuite <- vapply(starter, function(call) any(grepl(suiteStart, deparse(call))), NA)
    eval(starter[cumsum(startsSuite) == 0], globalenv())
    testthat::test_file(file, tests$reporter, package = job$package, load_package = "installed")
  })
  results$all()
}

parseScript <- function(file) parse(text = readText(file), keep.source = FALSE, encoding = "UTF-8")

# Makes a copy of the tests, without their snapshots, the working directory.
enterTests <- function(dir) {
  dir.create(file.path(copy <- tempfile("suite"), "tests", "testthat"), recursive = TRUE)
  setwd(copy)
  for (part in c("tests", "tests/testthat")) {
    paths <- list.files(
      file.path(dirname(dir), part),
      all.files = TRUE,
      full.names = TRUE,
      no.. = TRUE
    )
    file.copy(
      paths[!basename(paths) %in% c("testthat", "_snaps", "setup-gdiff.R")],
      part,
      recursive = TRUE,
      copy.mode = FALSE
    )
  }
  setwd("tests")
}

# What stands in for expect_gdiff() and expect_doppelganger().
figureExpectation <- function(results, tests) {
  function(title, fig, ..., writer) {
    test <- tests$reachFigure()
    name <- gsub("[[:space:]]+", "-", title)
    if (missing(writer)) {
      results$draw(test, name, lazyFigure(fig))
    } else {
      writer(fig, file <- tempfile(fileext = ".svg"), title)
      results$keep(test, paste0(name, ".written"), file)
    }
    invisible(fig)
  }
}

# `fig` may be code that draws. That runs only once, so any further device gets a replay.
lazyFigure <- function(fig) {
  result <- recorded <- NULL
  function() {
    if (is.null(result)) {
      grDevices::dev.control("enable")
      result <<- withVisible(fig)
      recorded <<- grDevices::recordPlot()
      grDevices::dev.control("inhibit")
    } else if (length(recorded[[1]]) > 0) {
      grDevices::replayPlot(recorded)
    }
    if (result$visible || length(recorded[[1]]) == 0) {
      drawFigure(result$value)
    }
    invisible()
  }
}

# Puts `fun` in place of a package's export, now or when the package is loaded. Where the package
# `isNeeded` and not installed, one that has only this export is.
replaceExport <- function(package, name, fun, user, isNeeded) {
  replace <- function(...) {
    attached <- lapply(intersect(search(), paste0("package:", package)), as.environment)
    for (env in c(asNamespace(package), attached, parent.env(asNamespace(user)))) {
      if (exists(name, env, inherits = FALSE)) {
        setBinding(name, fun, env)
      }
    }
  }
  if (isNamespaceLoaded(package)) {
    return(replace())
  }
  setHook(packageEvent(package, "onLoad"), replace)
  if (isNeeded && !nzchar(system.file(package = package))) {
    installStandIn(package, name)
  }
}

installStandIn <- function(package, name) {
  dir.create(file.path(source <- file.path(tempfile(), package), "R"), recursive = TRUE)
  dir.create(library <- tempfile("library"))
  write.dcf(list(Package = package, Version = "99.0"), file.path(source, "DESCRIPTION"))
  writeLines(sprintf("export(%s)", name), file.path(source, "NAMESPACE"))
  writeLines(paste(name, "<- NULL"), file.path(source, "R", "code.R"))
  options <- c(
    "--no-docs",
    "--no-byte-compile",
    "--no-test-load",
    "-l",
    shQuote(c(library, source))
  )
  tools::Rcmd(c("INSTALL", options), stdout = FALSE, stderr = FALSE)
  .libPaths(c(library, .libPaths()))
}
