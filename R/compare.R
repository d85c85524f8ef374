#' Compare directories of pictures, or two files
#'
#' Pairs files by name and compares every page of each pair. The files may come from any
#' program: PNG, JPEG, BMP, TIFF, GIF, WebP, SVG, PDF, PostScript or EPS. Other files are left
#' alone. PostScript needs Ghostscript where the files' bytes differ.
#'
#' A picture in a sub-directory is named by its path, as in `figures/a.png`. Hidden directories
#' are left out, and so is one of the three directories that lies inside another.
#'
#' A file that is empty, truncated, damaged or past a limit (500 million pixels a page, 10,000
#' pages) makes its own pair *broken*, and the others are still compared.
#'
#' @param controlDir,testDir One or more directories each. Or one file each, whatever their names:
#'   the result then has one row, named after the test file.
#' @param compareDir The directory for difference images, named `<file name>.png`.
#' @param ... See [gdiffArguments].
#' @return A [gdiffComparison].
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' gdiffOutput(function() hist(precip), "Before", name = "rain")
#' gdiffOutput(function() hist(precip, col = "steelblue"), "After", name = "rain")
#' gdiffCompare("Before", "After", "Changes")
#' \dontshow{setwd(home)}
#' @export
gdiffCompare <- function(
  controlDir = getOption("gdiff.controlDir", "Control"),
  testDir = getOption("gdiff.testDir", "Test"),
  compareDir = getOption("gdiff.compareDir", "Compare"),
  ...
) {
  settings <- readSettings(list(...), argumentNames$compare)
  inputs <- list(control = checkStrings(controlDir), test = checkStrings(testDir))
  checkString(compareDir)
  if (all(lengths(inputs) == 1) && any(utils::file_test("-f", unlist(inputs)))) {
    return(compareTwoFiles(inputs, compareDir, settings))
  }
  directories <- resolveDirectories(control = controlDir, test = testDir, compare = compareDir)
  for (role in sideNames) {
    checkDirectoriesExist(directories[[role]], role)
  }
  compareDirectories(directories, settings)
}

compareTwoFiles <- function(files, compareDir, settings) {
  # Git names the null device for the side on which a file does not exist.
  files <- files[!tolower(files) %in% c("/dev/null", "nul")]
  for (role in names(files)) {
    if (!utils::file_test("-f", files[[role]])) {
      problem <- if (dir.exists(files[[role]])) "is a directory" else "does not exist"
      abort(
        "directory",
        sprintf("The %s file '%s' %s.", role, files[[role]], problem),
        hint = "Give two files, or two directories."
      )
    }
  }
  sides <- lapply(files, function(file) pairSide(resolvePath(file), shown = file))
  pair <- filePair(basename(files$test %||% files$control), sides$control, sides$test)
  comparePairs(list(pair), settings, compareDir)
}

# `drawn` holds the sides that this very call drew, whose sessions need not be read back.
compareDirectories <- function(directories, settings, drawn = list()) {
  request <- list(
    control = directories$control,
    test = directories$test,
    compare = list(directory = directories$compare[[1]], clean = settings$clean$compare),
    settings = judgeSettings(settings)
  )
  x <- engine("compare", request, threads = settings$ncpu, activity = "Comparing")
  for (role in sideNames) {
    counts <- tabulate(x$rows[[paste0(role, "Dir")]], length(directories[[role]]))
    x[[paste0(role, "Info")]] <- Map(directories[[role]], counts, f = function(directory, count) {
      list(info = drawn[[role]]$info %||% readSessionInfo(directory$path), count = count)
    })
  }
  x$directories <- lapply(directories, field, "path")
  newComparison(x, settings)
}

#' Whether two PDF files are the same
#'
#' Compares the files' objects, byte for byte, apart from their dates and their producer.
#'
#' @param file1,file2 Paths of PDF files.
#' @return `TRUE` or `FALSE`. A file that is not a whole PDF is an error.
#' @examples
#' f <- function() plot(1)
#' first <- gdiffOutput(f, tempfile(), device = pdfDevice())
#' second <- gdiffOutput(f, tempfile(), device = pdfDevice())
#' samePDF(first, second)
#' @export
samePDF <- function(file1, file2) {
  engine("samePdf", path.expand(checkString(file1)), path.expand(checkString(file2)))
}
