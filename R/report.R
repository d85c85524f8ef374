#' Write a report
#'
#' Writes a comparison to one file, in the format that its suffix names.
#'
#' | Suffix | For |
#' |---|---|
#' | `.html` | Reviewing changes. It opens offline, and gives the [gdiffAccept()] call to copy |
#' | `.xml` | CI servers, as JUnit XML |
#' | `.json` | Programs |
#' | `.md` | A pull request or a job summary |
#'
#' A report passes exactly when [gdiffAssert()] does. Writing one runs none of the figures' code.
#' If a pair's files have changed since the comparison, there is a warning, and the pair keeps
#' its status but has no pictures and no explanation. So write the report before accepting.
#'
#' @param x A [gdiffComparison].
#' @param file The path to write. Its directory is made if need be, and an earlier report is
#'   replaced only once the new one is whole. Any other file in its place is an error.
#' @param explanation The result of [gdiffExplain()] for `x`, or some of its rows. The default is
#'   `gdiffExplain(x, redraw = FALSE)`, which for a PNG file can say only what its pixels show.
#' @return `file`, invisibly.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' weights <- function(unit) function() plot(women, ylab = paste0("Weight (", unit, ")"))
#' x <- gdiff(list(control = weights("kg"), test = weights("lb")), "weights")
#' page <- gdiffReport(x, tempfile(fileext = ".html"), gdiffExplain(x))
#' if (interactive()) browseURL(page)
#'
#' writeLines(readLines(gdiffReport(x, tempfile(fileext = ".md"))))
#' \dontshow{setwd(home)}
#' @export
gdiffReport <- function(x, file, explanation = NULL) {
  variable <- if (is.name(substitute(x))) deparse1(substitute(x), backtick = TRUE) else "x"
  checkComparison(x)
  if (missing(file)) {
    abort("argument", "Say which `file` to write.", hint = 'For example, "report.html".')
  }
  format <- reportFormat(checkString(file))
  path <- reportPath(file)
  checkReplaceableReport(path, format)
  if (!is.null(explanation)) {
    checkExplanation(explanation, x)
  }
  page <- if (format == "html") list(template = reportTemplate(), variable = variable)
  request <- list(
    file = path,
    format = c(list(name = format), page),
    rows = reportRows(x, explanation %||% gdiffExplain(x, redraw = FALSE)),
    sessions = do.call(records, sessionDifferences(x)),
    settings = judgeSettings(x$settings),
    criteria = describeCriteria(x$settings)
  )
  stale <- unlist(engine("report", request, threads = defaultCores(), activity = "Reporting"))
  if (length(stale) > 0) {
    warn(
      "stale",
      "Files have changed since the comparison, so the report cannot show or explain ",
      listed(stale),
      ". Compare again."
    )
  }
  invisible(file)
}

reportFormat <- function(file) {
  formats <- c(html = "html", htm = "html", xml = "junit", json = "json", md = "markdown")
  format <- formats[tolower(tools::file_ext(file))]
  if (is.na(format)) {
    badArgument("file", "a path that ends in .html, .xml, .json or .md", file)
  }
  unname(format)
}

reportPath <- function(file) {
  path <- resolvePath(file)
  if (dir.exists(path)) {
    abort("argument", "'", file, "' is a directory, not a file.")
  }
  if (tolower(basename(path)) == "gdiff-manifest.json") {
    abort("argument", "'", file, "' is gdiff's record of a directory.", hint = "Use another name.")
  }
  path
}

checkExplanation <- function(explanation, x) {
  columns <- c("name", "cause", "detail", "group")
  if (!inherits(explanation, "gdiffExplanation") || !all(columns %in% names(explanation))) {
    badArgument("explanation", "the result of gdiffExplain(x), or NULL", explanation)
  }
  rows <- match(explanation$name, x$rows$name)
  explained <- attr(explanation, "pictures")[explanation$name]
  compared <- paste(x$rows$controlDigest, x$rows$testDigest)[rows]
  if (!all(x$rows$status[rows] %in% "different") || !isTRUE(all(explained == compared))) {
    abort(
      "argument",
      "`explanation` was made for another comparison.",
      hint = "Pass gdiffExplain(x)."
    )
  }
}

# The rows as the engine takes them: see src/rust/engine/src/report/row.rs.
reportRows <- function(x, explanation) {
  rows <- x$rows
  files <- lapply(c(control = "control", test = "test", diff = "diff"), function(role) {
    records(path = rowPaths(x, role), digest = rows[[paste0(role, "Digest")]])
  })
  explained <- c(
    explanation[intersect(c("cause", "detail", "where", "group"), names(explanation))],
    list(groupTitle = groupTitles(explanation)),
    list(findings = unname(as.character(attr(explanation, "findings")[explanation$name])))
  )
  why <- match(rows$name, explanation$name)
  why[rows$status != "different"] <- NA
  do.call(
    records,
    c(
      as.data.frame(x),
      rows[c("label", "job")],
      lapply(explained, `[`, why),
      list(pages = lapply(rows$pages, as.list), files = do.call(records, files))
    )
  )
}

# The metric, and whatever else let a pair pass, as arguments.
describeCriteria <- function(settings) {
  asArguments <- function(values) {
    toString(paste(names(values), "=", vapply(values, deparse1, "", control = NULL)))
  }
  metric <- unclass(settings$metric)
  limits <- Filter(function(limit) limit > 0, settings[c("maxPixels", "maxPercent")])
  if (length(settings$ignore) > 0) {
    limits$ignore <- lapply(settings$ignore, unlist)
  }
  toString(c(
    sprintf("%sMetric(%s)", metric$name, asArguments(metric[names(metric) != "name"])),
    if (length(limits) > 0) asArguments(limits)
  ))
}

# The page, with the styles and scripts that it links to put inline.
reportTemplate <- function() {
  readPart <- function(name) {
    readLines(system.file("report", name, package = "gdiff", mustWork = TRUE), encoding = "UTF-8")
  }
  lines <- lapply(readPart("report.html"), function(line) {
    link <- regmatches(line, regexec('(href|src)="([a-z]+[.](css|js))"', line))[[1]]
    if (length(link) == 0) {
      return(line)
    }
    tag <- c(css = "style", js = "script")[[link[4]]]
    c(sprintf("<%s>", tag), readPart(link[3]), sprintf("</%s>", tag))
  })
  paste0(unlist(lines), "\n", collapse = "")
}
