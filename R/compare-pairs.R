# Judges a list of filePair()s as gdiffCompare() judges the pairs that it finds. The result is a
# gdiffComparison with a row for each pair, in order. `settings` is from readSettings().
#
# Difference images go to `compareDir` if it is given, and otherwise where each pair says.
# With `proposals`, the test files wait to replace their controls, so gdiffAccept() moves them.
comparePairs <- function(pairs, settings, compareDir = NULL, proposals = FALSE) {
  images <- if (!is.null(compareDir)) {
    directory <- resolveDirectories(compare = compareDir)$compare[[1]]
    list(directory = directory, clean = settings$clean$compare)
  }
  x <- engine(
    "judge",
    unname(pairs),
    images,
    judgeSettings(settings),
    threads = settings$ncpu,
    activity = "Comparing"
  )
  x$controlInfo <- list(list(info = NULL, count = length(x$controlFiles)))
  x$testInfo <- list(list(info = NULL, count = length(x$testFiles)))
  x$proposals <- proposals
  newComparison(x, settings)
}

# `control` and `test` are paths or pairSide()s, and NULL or NA for no file. `diff` is a path for
# the difference image, which is written only if the pair differs.
filePair <- function(name, control, test, diff = NULL) {
  asSide <- function(file) {
    if (is.list(file) || is.null(file)) {
      file
    } else if (!is.na(file)) {
      pairSide(file)
    }
  }
  diff <- if (!is.null(diff)) absolutePath(diff)
  list(name = name, control = asSide(control), test = asSide(test), diff = diff)
}

# One file of a pair. `...` is what a manifest would say of it, such as `lost`, `job` or `label`.
pairSide <- function(path, ..., shown = path) {
  list(path = absolutePath(path), shown = shown, entry = list(name = basename(path), ...))
}

absolutePath <- function(path) if (isAbsolute(path)) path.expand(path) else file.path(getwd(), path)

newComparison <- function(x, settings) {
  x$settings <- settings[argumentNames$judge]
  structure(x, class = "gdiffComparison")
}
