#' Compare the figures of R Markdown and Quarto documents
#'
#' `gdiffDocuments()` knits documents and compares their figures: two drafts, or one document in
#' two [sessions][currentSession]. `gdiffDocumentsOutput()` only draws. The session needs knitr,
#' and neither pandoc nor Quarto. No cache is used.
#'
#' The figures are the plots that knitr would save, filed as `<name>-<chunk label>`, and the files
#' that chunks show with `knitr::include_graphics()`, filed as `<name>-<chunk label>.included`.
#' Tables and htmlwidgets are not figures. A chunk without a label goes by its number, so adding
#' one renames those after it.
#'
#' A plot has the size that its chunk or the document's header gives it, or else that of the first
#' output format: for most, 7 by 5 inches. It takes `pointsize`, `bg` and `family` from the chunk's
#' `dev.args`. Its format and resolution are those of `device`, whatever `dev` and `dpi` say. With
#' several devices, the code runs once and measures its text on the first.
#'
#' A chunk that fails is a "failed" row named `<name>/<chunk label>`, unless it has `error = TRUE`.
#' The later chunks still run. `timeout` applies to a whole document.
#'
#' @section Files beside a document:
#' A document is knitted in a temporary copy of its directory, so the files that it writes there
#' leave yours alone. The copy has every file that the document names by a relative path, and up to
#' 2,000 files or 64 MB of the rest, nearest first and hidden ones apart. These are what a session
#' on another machine is sent. On this machine, unless it runs Windows, the copy also has links to
#' everything else in the project, and code that writes through one changes the original.
#'
#' @param x Paths of `.Rmd` or `.qmd` files. `gdiffDocuments()` also takes
#'   `list(control = , test = )` of them, where `NULL` leaves that side's directory as it is.
#' @param name What the files' names start with: one for each document, in order. The default is
#'   each document's own name or, for a single pair of drafts, the control's.
#' @param params A named list of values for the `params` of the documents' headers.
#'   `gdiffDocuments()` also takes `list(control = , test = )` of such lists.
#' @inheritParams gdiff
#' @return A [gdiffComparison]. `gdiffDocumentsOutput()` returns the paths of the files, with a
#'   warning if any chunk failed.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' if (requireNamespace("knitr", quietly = TRUE)) {
#'   dir.create("drafts", showWarnings = FALSE)
#'   writeLines(c("```{r rain}", "hist(precip, xlab = 'in')", "```"), "drafts/report.Rmd")
#'   writeLines(c("```{r rain}", "hist(precip, xlab = 'mm')", "```"), "drafts/revised.Rmd")
#'   gdiffDocuments(list(control = "drafts/report.Rmd", test = "drafts/revised.Rmd"))
#' }
#' \dontshow{setwd(home)}
#' @export
gdiffDocuments <- function(x, name, ..., params = list()) {
  settings <- readSettings(list(...), argumentNames$all)
  paths <- perSide(x, "x")
  drawn <- Filter(Negate(is.null), paths)
  lapply(if (length(drawn) > 0) drawn else list(NULL), checkDocuments)
  if (missing(name)) {
    name <- if (all(lengths(drawn) == 1)) documentNames(drawn[[1]])
  }
  sources <- Map(paths, perSide(params, "params"), f = function(paths, params) {
    if (!is.null(paths)) documentSource(paths, name, params)
  })
  drawAndCompare(sources, settings)
}

#' @rdname gdiffDocuments
#' @export
gdiffDocumentsOutput <- function(x, dir, name, ..., params = list()) {
  source <- documentSource(checkDocuments(x), if (!missing(name)) name, params)
  drawOnly(source, dir, readSettings(list(...), argumentNames$output))
}

checkDocuments <- function(x) {
  if (!isStrings(x) || !all(grepl("[.](rmd|rmarkdown|qmd)$", x, ignore.case = TRUE))) {
    badArgument("x", "the paths of .Rmd or .qmd files", x)
  }
  absent <- x[!utils::file_test("-f", x)]
  if (length(absent) > 0) {
    abort("argument", "The document '", absent[1], "' does not exist.", hint = "Check the path.")
  }
  x
}

# The files' own names, after their directories' where those are shared, as with `index.qmd`.
documentNames <- function(paths) {
  names <- worker$withoutSuffix(paths)
  isShared <- names %in% names[duplicated(names)]
  ifelse(isShared, paste0(basename(dirname(normalizePath(paths))), "-", names), names)
}

documentSource <- function(paths, name, params) {
  names <- checkStrings(name %||% documentNames(paths), "name")
  if (length(names) != length(paths) || anyDuplicated(names)) {
    badArgument(
      "name",
      sprintf("a name of its own for each of %s", counted(length(paths), "document")),
      names
    )
  }
  if (!is.list(params) || length(params) > 0 && !isStrings(names(params))) {
    badArgument("params", "a named list", params)
  }
  newSource(
    c("documentSource", "jobSource"),
    jobs = unname(Map(worker$documentJob, path.expand(paths), names, list(params))),
    whenEmpty = c(
      "nothing_drawn",
      paste0("No chunk of ", listed(basename(paths)), " drew a figure.")
    )
  )
}

#' @export
firstJobs.documentSource <- function(source, session) {
  if (isLocalSession(session)) {
    return(source$jobs)
  }
  lapply(source$jobs, function(job) c(job, list(contents = worker$contentsToSend(job$document))))
}

#' @export
workerNeeds.documentSource <- function(source) {
  newWorkerNeeds(namespaces = c("knitr", "evaluate", "yaml"), mostWorkers = length(source$jobs))
}
