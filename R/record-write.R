#' Write recorded calls as testthat files
#'
#' Writes `test-recorded-<topic>.R` for each help topic or script, and for other calls one file for
#' each function. Tests and snapshots are named after it, and numbered in the order of the
#' recording. Pruning leaves the numbers as they are.
#'
#' A test checks all that its code does: its picture with [expect_gdiff()], whose first run records
#' the baseline, its values with `expect_equal()`, and what it prints, warns and messages. It leaves
#' out what was not the same in every replay, and the functions and environments in a value. Small
#' values are written in the code, and large ones under `fixtures/`: as text if they are expected,
#' and as `.rds` if they are input that no code could make, or have no exact text.
#'
#' A file's first line holds a checksum. Writing again replaces only files that still match
#' theirs, names the tests that this drops, and removes the fixtures that nothing uses. A file
#' that you wrote or have edited stays as it is, with a warning.
#'
#' The tests need gdiff, testthat and withr. A function that is in no package must be defined
#' when they run, by a `helper-*.R` file for instance. If it is not, they warn and use the copy
#' that was recorded.
#'
#' @param calls The result of [gdiffRecordPackage()], [gdiffRecord()], [stopRecording()] or
#'   [gdiffPrune()].
#' @param dir The directory of the tests, such as `"tests/testthat"`. It is created if need be.
#' @return The paths of the test files that were written, invisibly.
#' @examples
#' double <- function(x) 2 * x
#' if (requireNamespace("testthat", quietly = TRUE)) {
#'   calls <- gdiffRecord(double(1:3), "double")
#'   writeLines(readLines(gdiffWriteTests(calls, tempfile())))
#' }
#' @export
gdiffWriteTests <- function(calls, dir) {
  checkCalls(calls)
  resolveDirectories(test = checkString(if (!missing(dir)) dir, "dir"))
  if (length(calls) == 0) {
    abort("no_calls", "There are no calls to write.", hint = "Print `calls` to see why.")
  }
  topics <- field(calls, "topic")
  groups <- split(unclass(calls), factor(topics, unique(topics)))
  paths <- file.path(dir, testFileNames(names(groups)))
  fixtures <- lapply(groups, function(calls) {
    fixturesOf(c(calls, unlist(lapply(calls, saidCode), recursive = FALSE)), dir)
  })

  inTheWay <- Map(paths, fixtures, f = function(path, fixtures) {
    isOther <- function(file) isTaken(file) && !isAsWritten(file)
    c(if (isTaken(path) && !isUnedited(path)) path, Filter(isOther, names(fixtures)))
  })
  isFree <- lengths(inTheWay) == 0
  usedBefore <- fixturesNamedIn(paths[isFree])
  testsBefore <- testsIn(paths[isFree])
  for (i in which(isFree)) {
    Map(replaceFile, fixtures[[i]], names(fixtures[[i]]))
    code <- testFileCode(groups[[i]])
    replaceFile(textBytes(c(checksumLine(code), code)), paths[i])
  }
  removeUnusedFixtures(usedBefore, dir)
  if (length(dropped <- setdiff(testsBefore, testsIn(paths[isFree]))) > 0) {
    message("Dropped ", counted(length(dropped), "earlier test"), ": ", listed(dropped))
  }
  if (!all(isFree)) {
    warn(
      "not_overwritten",
      paste0("No tests were written for ", listed(names(groups)[!isFree]), ", because gdiff did "),
      "not write these files, or they have been edited: ",
      toString(unique(unlist(inTheWay)))
    )
  }
  invisible(paths[isFree])
}

testFileNames <- function(topics) {
  stems <- vapply(topics, plainName, "", USE.NAMES = FALSE)
  # Of names that collide, one that is spelt as its file stays as it is.
  folded <- tolower(stems)
  collides <- folded %in% folded[duplicated(folded)] & topics != folded
  needsHash <- collides | stems != chartr("._", "--", topics)
  stems[needsHash] <- paste0(stems, "-", vapply(topics, shortHash, ""))[needsHash]
  paste0("test-recorded-", stems, ".R")
}

# The bytes of the files that some calls read, by path.
fixturesOf <- function(calls, dir) {
  parts <- c(calls, unlist(lapply(calls, `[[`, "definitions"), recursive = FALSE))
  fixtures <- c(list(), do.call(c, unname(lapply(parts, `[[`, "fixtures"))))
  fixtures <- fixtures[!duplicated(names(fixtures))]
  stats::setNames(fixtures, file.path(dir, "fixtures", names(fixtures)))
}

isLink <- function(path) !Sys.readlink(path) %in% c("", NA)

isTaken <- function(path) file.exists(path) || isLink(path)

linesIfAny <- function(path) {
  if (utils::file_test("-f", path)) readLines(path, warn = FALSE, encoding = "UTF-8")
}

checksumLine <- function(code) {
  paste("# Written by gdiffWriteTests(), which keeps any edits. Checksum:", digest(textBytes(code)))
}

# By lines, since git may have changed their endings.
isUnedited <- function(path) {
  lines <- linesIfAny(path)
  !isLink(path) && length(lines) > 1 && identical(lines[1], checksumLine(lines[-1]))
}

testsIn <- function(paths) {
  pattern <- "^test_that[(](.*), [{]$"
  sub(pattern, "\\1", grep(pattern, unlist(lapply(paths, linesIfAny)), value = TRUE))
}

fixturesNamedIn <- function(paths) {
  lines <- as.character(unlist(lapply(paths, linesIfAny)))
  found <- gregexpr("[A-Za-z0-9-]+-[0-9a-f]{8}[.](rds|txt)", lines, useBytes = TRUE)
  unique(as.character(unlist(regmatches(lines, found))))
}

# Whether a fixture has the contents that its name says. git may have changed a text's line endings.
isAsWritten <- function(path) {
  bytes <- if (endsWith(path, ".txt")) {
    textBytes(c(character(), linesIfAny(path)))
  } else {
    bytesIfAny(path)
  }
  !is.null(bytes) && endsWith(tools::file_path_sans_ext(path), substr(digest(bytes), 1, 8))
}

removeUnusedFixtures <- function(names, dir) {
  code <- list.files(dir, "[.][Rr]$", all.files = TRUE, full.names = TRUE, recursive = TRUE)
  paths <- file.path(dir, "fixtures", setdiff(names, fixturesNamedIn(code)))
  isUnchanged <- vapply(paths, isAsWritten, NA)
  unlink(path.expand(paths[isUnchanged]), expand = FALSE)
}
