# All that gdiff relies on in testthat's internals: the snapshotter of a run, and its class.
#
# At the end of a full run, testthat deletes the snapshots that nobody announced. That would include
# those of a test that skips or fails before it reaches its expect_gdiff().

#' @rdname expect_gdiff
#' @export
gdiffKeepSnapshots <- function() {
  checkInstalled("testthat", "for gdiffKeepSnapshots()")
  # A worker runs the setup files before it knows itself to be parallel.
  calls <- vapply(sys.calls(), function(call) deparse1(call[[1]], nlines = 1), "")
  checkParallel(any(endsWith(calls, "queue_process_setup")))
  # Setup files run before there is a snapshotter, so it is the class that learns to watch.
  generator <- asNamespace("testthat")$SnapshotReporter
  methods <- generator$public_methods
  checkInternals(identical(names(formals(methods$add_result)), c("context", "test", "result")))
  if (is.null(methods$gdiffWatches)) {
    withr::defer(generator$public_methods <- methods, testthat::teardown_env())
    watching <- methods$add_result
    body(watching) <- call(
      "{",
      as.call(list(keepUnlessClean, quote(self), quote(result))),
      body(watching)
    )
    generator$public_methods[c("add_result", "gdiffWatches")] <- list(watching, function() TRUE)
  }
  invisible()
}

keepUnlessClean <- function(snapshotter, result) {
  isClean <- inherits(result, c("expectation_success", "expectation_warning"))
  file <- list(snapshotter, snapshotter$file)
  if (!isClean && !is.null(snapshotter$file) && !identical(the$keptFile, file)) {
    the$keptFile <- file
    keepFile(snapshotter, snapshotter$file)
  }
}

# Announces every snapshot of a test file, under any variant.
keepFile <- function(snapshotter, file) {
  current <- snapshotter$file
  on.exit(snapshotter$file <- current)
  # A name is announced for whichever file is current.
  snapshotter$file <- file
  announce(listSnapshots(snapshotter$snap_dir, file)$name, snapshotter)
}

# As announce_snapshot_file() does, which is slower and refuses testthat's second edition.
announce <- function(names, snapshotter = the$testRun$snapshotter) {
  for (name in unique(names)) {
    snapshotter$announce_file_snapshot(name)
  }
}

# The `root` of the running tests' snapshots, the test `file`, and an environment `of` that file in
# which to keep what is known about it. NULL outside a test run.
currentTestRun <- function() {
  snapshotter <- getOption("testthat.snapshotter")
  if (is.null(snapshotter)) {
    return(NULL)
  }
  isKnown <- identical(the$testRun$snapshotter, snapshotter)
  if (!isKnown) {
    needed <- c("is_active", "announce_file_snapshot", "snap_dir", "file")
    checkInternals(is.environment(snapshotter) && all(needed %in% names(snapshotter)))
  }
  if (!snapshotter$is_active()) {
    return(NULL)
  }
  if (!isKnown) {
    checkParallel(testthat::is_parallel())
    the$testRun <- list(snapshotter = snapshotter, root = resolvePath(snapshotter$snap_dir))
    if (is.null(snapshotter$gdiffWatches)) startWatching(snapshotter, the$testRun$root)
  }
  if (!identical(the$testRun$file, snapshotter$file)) {
    the$testRun[c("file", "of")] <- list(snapshotter$file, new.env())
  }
  the$testRun
}

# Nothing is known of how this run's other files went, so it keeps all, and the next run watches.
startWatching <- function(snapshotter, root) {
  scripts <- list.files(dirname(root), "^test.*[.][Rr]$")
  # A parallel worker can speak only for its own file.
  others <- if (!testthat::is_parallel()) gsub("^test[-_]|[.][Rr]$", "", scripts)
  for (file in union(snapshotter$file, others)) {
    keepFile(snapshotter, file)
  }
  setup <- file.path(dirname(root), "setup-gdiff.R")
  if (length(scripts) > 0 && !isSwitchedOn("CI") && !file.exists(setup)) {
    file.copy(system.file("testthat", "setup-gdiff.R", package = "gdiff"), setup, copy.mode = FALSE)
  }
}

checkParallel <- function(isParallel) {
  if (isParallel && utils::packageVersion("testthat") < "3.1.9") {
    abort(
      "testthat",
      "Before version 3.1.9, testthat can delete snapshot files when it runs tests in parallel.",
      hint = "Upgrade testthat, or set the environment variable TESTTHAT_PARALLEL to false."
    )
  }
}

checkInternals <- function(isAsExpected) {
  if (!isAsExpected) {
    abort(
      "testthat",
      sprintf("testthat %s keeps its snapshots in a way ", utils::packageVersion("testthat")),
      "that this gdiff does not know.",
      hint = "Upgrade gdiff."
    )
  }
}

# The same under every way of running the tests, or "" for tests outside a package.
packageUnderTest <- function() {
  description <- file.path(dirname(dirname(dirname(the$testRun$root))), "DESCRIPTION")
  if (isTRUE(file.exists(description))) {
    read.dcf(description, "Package")[1]
  } else {
    testthat::testing_package()
  }
}
