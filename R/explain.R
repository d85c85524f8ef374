#' Say why pictures differ
#'
#' Gives each pair that differs its causes, the parts of the plot that changed, and a detail to act
#' on. Pairs with the same change in the same kind of part form a group, whatever the counts and the
#' layout that followed. `vignette("explaining")` shows how to read the result.
#'
#' PDF, SVG and [portableDevice()] files are read as lists of what was drawn. If `x` was drawn
#' by [gdiff()] or a relative on a device whose files hold no drawing or no text, the jobs that
#' differ are drawn again on the portable device, in the same sessions, and that is read instead.
#' Otherwise the cause is `"pixels"`, and the detail says what pixels can show.
#'
#' | Cause | Meaning |
#' |---|---|
#' | `text` | A label was reworded |
#' | `elements` | Something was added, removed or restacked |
#' | `size` | The page has another size |
#' | `geometry` | Something moved, turned, or changed size or shape |
#' | `colour` | A colour, gradient or image changed |
#' | `style` | A line's width or dashes, or a font, changed |
#' | `layout` | An axis was rescaled, or things merely made room for another change |
#' | `pixels` | There is no drawing to read, or it does not account for the change |
#' | `page order` | The page moved, because another was inserted or removed |
#' | `rendering` | The drawing is the same, and only its rasterising differs |
#'
#' After a redraw, `"rendering"` is claimed only if the sides were drawn by different
#' installations with the same device settings, and the code still gives the stored pages.
#'
#' @param x A [gdiffComparison].
#' @param redraw Whether the figures' code may be run again.
#' @return A data frame of class `gdiffExplanation`, with the columns `name`, `cause`, `detail`,
#'   `group` and `where`. Group 1 is the most serious. `where` is `"title"` (with the subtitle),
#'   `"caption"`, `"x axis"` or `"y axis"` (with its title), `"legend"`, `"strip"`, `"panel"` or
#'   `"margin"`, with a number if the page has several, or `NA` if it is unknown. Several causes or
#'   parts are joined by `", "`. The rows can be passed to [gdiffAccept()].
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' weights <- function(unit) function() plot(women, ylab = paste0("Weight (", unit, ")"))
#' x <- gdiff(list(control = weights("kg"), test = weights("lb")), "weights")
#' gdiffExplain(x)
#' \dontshow{setwd(home)}
#' @export
gdiffExplain <- function(x, redraw = TRUE) {
  checkComparison(x)
  checkFlag(redraw)
  rows <- which(x$rows$status %in% c("different", "control only", "test only"))
  found <- explainFiles(
    x$rows$name[rows],
    rowPaths(x, "control")[rows],
    rowPaths(x, "test")[rows],
    x$settings
  )
  stale <- isStale(x, match(found$name, x$rows$name))
  found$cause[stale] <- "pixels"
  found$detail[stale] <- "pixels: the files have changed since the comparison"
  found[stale, c("where", "findings")] <- NA
  # Nor would a redraw have anything to reproduce.
  found$read[stale] <- TRUE
  if (redraw && !is.null(x$recipe) && !all(found$read)) {
    found <- explainByRedrawing(found, x)
  }
  newExplanation(found, x)
}

# The engine's explanation of each name that has both files: `name`, `cause`, `detail`, `where`,
# whether the drawings were `read`, and the `findings` in a form that only the engine reads.
explainFiles <- function(names, control, test, settings) {
  request <- list(
    sheets = records(name = names, control = control, test = test),
    rendering = rendering(settings$dpi),
    tolerance = settings$metric$tolerance
  )
  found <- engine("explain", request, threads = defaultCores(), activity = "Explaining")
  list2DF(list(
    name = field(found, "name"),
    cause = field(found, "cause"),
    detail = field(found, "detail"),
    where = vapply(found, function(pair) pair$where %||% NA_character_, ""),
    read = field(found, "read", NA),
    findings = field(found, "findings")
  ))
}

causes <- c(
  "text",
  "elements",
  "size",
  "geometry",
  "colour",
  "style",
  "layout",
  "pixels",
  "page order",
  "rendering"
)

newExplanation <- function(found, x) {
  groups <- engine("group", as.list(found$findings))
  found$group <- as.integer(unlist(groups$numbers))
  rows <- match(found$name, x$rows$name)
  structure(
    found[c("name", "cause", "detail", "group", "where")],
    class = c("gdiffExplanation", "data.frame"),
    sessions = sessionDifferences(x),
    titles = as.character(unlist(groups$titles)),
    findings = stats::setNames(found$findings, found$name),
    # A help topic's pages are filed under each of its functions.
    pictures = stats::setNames(paste(x$rows$controlDigest, x$rows$testDigest)[rows], found$name),
    unexplained = sum(x$rows$status %in% c("broken", "control only", "test only", "failed"))
  )
}

# For each row, what the rows of its group have in common: their detail, if they share it.
groupTitles <- function(explanation) {
  titles <- as.character(attr(explanation, "titles"))[explanation$group]
  counts <- tapply(explanation$detail, explanation$group, function(own) length(unique(own)))
  isShared <- counts[as.character(explanation$group)] == 1 | is.na(titles)
  as.character(ifelse(isShared, explanation$detail, titles))
}
