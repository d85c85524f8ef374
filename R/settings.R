#' Arguments for drawing and comparing
#'
#' These go in the `...` of [gdiff()] and its relatives. A function that only draws
#' takes the first group, one that only compares takes the second, and both take
#' `clean` and `ncpu`. An unknown argument is an error.
#'
#' @section Drawing:
#' \describe{
#'   \item{`device`}{A [device][gdiffDevice], a list of them, or `list(control = , test = )`
#'     of either. The default is option `gdiff.device`, or `pngDevice()`.}
#'   \item{`session`}{A [session][currentSession], or `list(control = , test = )`.}
#'   \item{`seed`}{Every job starts from this seed. The default is 1.}
#'   \item{`timeout`}{The seconds that one job may take in another process: 600. For
#'     a [web page][webPage], 60.}
#' }
#'
#' @section Comparing:
#' \describe{
#'   \item{`metric`}{When a pixel counts as changed. The default is [exactMetric()].}
#'   \item{`maxPixels`, `maxPercent`}{A pair within either limit is *tolerated*. Both are 0.
#'     `maxPercent = 0.1` is 0.1%. A change of size or of the number of pages is never tolerated.}
#'   \item{`ignore`}{A list of boxes `c(x, y, width, height)` in which no pixel counts. The
#'     top left pixel is `0, 0`.}
#'   \item{`style`}{The look of difference images. `"highlight"` shows changed pixels red on a
#'     faded copy, and those that do not count amber. `"absolute"` and `"xor"` combine the
#'     two images channel by channel.}
#'   \item{`dpi`}{The resolution for PDF, SVG and PostScript: 72.}
#' }
#'
#' @section Both:
#' \describe{
#'   \item{`controlDir`, `testDir`, `compareDir`}{`"Control"`, `"Test"` and `"Compare"`, or
#'     options `gdiff.controlDir` and so on.}
#'   \item{`clean`}{`TRUE` replaces gdiff's earlier output, and never any other file. With
#'     `FALSE`, a directory that holds gdiff output is an error. Or
#'     `list(control = , test = , compare = )`.}
#'   \item{`compare`}{`FALSE` only draws.}
#'   \item{`ncpu`}{Workers for many jobs, and threads for comparing. The default is the
#'     cores available, and at most 2 under `R CMD check`.}
#' }
#' @name gdiffArguments
NULL

argumentNames <- local({
  output <- c("clean", "ncpu", "device", "session", "seed", "timeout")
  judge <- c("metric", "maxPixels", "maxPercent", "ignore", "style", "dpi")
  list(
    output = output,
    judge = judge,
    compare = c("clean", "ncpu", judge),
    all = c("controlDir", "testDir", "compareDir", "compare", output, judge)
  )
})

# The checked arguments of a call, with defaults for the rest.
readSettings <- function(given, allowed) {
  checkArgumentNames(given, allowed)
  optional <- intersect(c("controlDir", "testDir", "compareDir", "device"), allowed)
  chosen <- lapply(sprintf("gdiff.%s", optional), getOption)
  names(chosen) <- optional
  chosen <- chosen[lengths(chosen) > 0]
  chosen[names(given)] <- given
  the$defaults <- the$defaults %||% withSettings(list(), defaultSettings())
  withSettings(c(the$defaults, ncpu = defaultCores(), webTimeout = given$timeout %||% 60), chosen)
}

defaultSettings <- function() {
  list(
    controlDir = "Control",
    testDir = "Test",
    compareDir = "Compare",
    clean = TRUE,
    compare = TRUE,
    device = pngDevice(),
    session = currentSession(),
    seed = 1,
    timeout = 600,
    metric = exactMetric(),
    maxPixels = 0,
    maxPercent = 0,
    ignore = NULL,
    style = "highlight",
    dpi = 72
  )
}

withSettings <- function(settings, values) {
  for (name in names(values)) {
    settings[name] <- list(settingChecks[[name]](values[[name]], name))
  }
  settings
}

checkArgumentNames <- function(given, allowed) {
  names <- names(given) %||% character(length(given))
  wrong <- c(setdiff(names, allowed), names[duplicated(names)])
  if (length(wrong) > 0) {
    problem <- if (!nzchar(wrong[1])) {
      "Every argument in `...` needs a name."
    } else {
      sprintf("%s argument `%s`.", if (wrong[1] %in% allowed) "Repeated" else "Unknown", wrong[1])
    }
    abort("argument", problem, hint = paste0("The arguments here are ", toString(allowed), "."))
  }
}

# Each returns its setting in the form that the rest of the package uses.
settingChecks <- list(
  controlDir = function(x, name) checkString(x, name),
  testDir = function(x, name) checkString(x, name),
  compareDir = function(x, name) checkString(x, name),
  compare = function(x, name) checkFlag(x, name),
  clean = function(x, name) {
    clean <- list(control = TRUE, test = TRUE, compare = TRUE)
    isEach <- length(x) > 0 && !is.null(names(x)) && all(names(x) %in% names(clean))
    if (isEach) {
      clean[names(x)] <- x
    } else {
      clean[] <- list(x)
    }
    lapply(clean, checkFlag, name)
  },
  device = function(x, name) lapply(perSide(x, name), checkDevices),
  session = function(x, name) lapply(perSide(x, name), checkSession),
  ncpu = function(x, name) checkNumber(x, 1, 1024, whole = TRUE, name = name),
  seed = function(x, name) checkNumber(x, -2147483647, 2147483647, whole = TRUE, name = name),
  timeout = function(x, name) checkNumber(x, 0.1, name = name),
  metric = function(x, name) {
    if (inherits(x, "gdiffMetric")) x else badArgument(name, "a metric, such as exactMetric()", x)
  },
  maxPixels = function(x, name) checkNumber(x, 0, name = name),
  maxPercent = function(x, name) checkNumber(x, 0, 100, name = name),
  ignore = function(x, name) lapply(if (is.numeric(x)) list(x) else unname(x), checkBox),
  style = function(x, name) checkChoice(x, c("highlight", "absolute", "xor"), name = name),
  dpi = function(x, name) checkNumber(x, 1, 10000, name = name)
)

# One value for both sides, or `list(control = , test = )`, as the latter.
perSide <- function(x, name) {
  if (is.object(x) || !is.list(x) || !any(names(x) %in% sideNames)) {
    return(list(control = x, test = x))
  }
  if (length(x) != 2 || !setequal(names(x), sideNames)) {
    abort(
      "argument",
      "A list in `",
      name,
      "` that names a side must name `control` and `test`, and no more."
    )
  }
  x[sideNames]
}

checkBox <- function(box) {
  isWhole <- is.numeric(box) && length(box) == 4 && !anyNA(box) && all(box == round(box))
  if (!isWhole || any(box < c(0, 0, 1, 1))) {
    badArgument("ignore", "a list of c(x, y, width, height), in whole pixels from 0, 0", box)
  }
  as.list(pmin(unname(box), 1e9))
}

# The settings that judge a pair, as the engine takes them.
judgeSettings <- function(settings) {
  metric <- unclass(settings$metric)
  if (metric$name == "drawing") {
    metric$orExact <- isTRUE(attr(metric, "orExact"))
  }
  c(
    list(metric = metric, rendering = rendering(settings$dpi)),
    settings[c("maxPixels", "maxPercent", "ignore", "style")]
  )
}
