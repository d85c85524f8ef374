#' @rdname gdiffExplain
#' @param groups The most groups to show for each main cause. The default fits a screen.
#' @param ... Not used.
#' @export
print.gdiffExplanation <- function(x, groups = NULL, ...) {
  if (!all(c("name", "cause", "detail", "group") %in% names(x))) {
    return(NextMethod())
  }
  if (!is.null(groups)) {
    checkNumber(groups, 1)
  }
  writeLines(c(formatSessions(attr(x, "sessions")), formatGroups(x, groups)))
  if (isTRUE(attr(x, "unexplained") > 0)) {
    cat(
      "\nThe comparison also has",
      counted(attr(x, "unexplained"), "row"),
      "mismatched, broken or failed.\n"
    )
  }
  invisible(x)
}

formatSessions <- function(sessions) {
  if (NROW(sessions) > 0) {
    changes <- paste(sessions$what, sessions$control, "->", sessions$test)
    c(strwrap(paste("Sessions differ:", listed(changes, 8)), getOption("width"), exdent = 2), "")
  }
}

formatGroups <- function(x, most) {
  if (nrow(x) == 0) {
    # A subset of an explanation is no verdict on the comparison.
    return(if (length(attr(x, "pictures")) > 0) "No rows" else "No pairs differ")
  }
  pictures <- attr(x, "pictures")[x$name] %||% x$name
  copies <- sum(duplicated(pictures))
  x <- cbind(as.data.frame(x), title = groupTitles(x))[!duplicated(pictures), ]
  # A group goes under the most serious cause of any of its pictures.
  severity <- stats::ave(match(sub(",.*", "", x$cause), causes), x$group, FUN = min)
  byCause <- split(x, factor(causes[severity], causes), drop = TRUE)
  isWhole <- !is.null(most) || length(unique(x$group)) == 1
  # Two lines a group, in about forty lines.
  counts <- vapply(byCause, function(rows) length(unique(rows$group)), 0)
  most <- most %||% max(1, Filter(function(most) sum(pmin(counts, most)) <= 12, 1:12))
  fit <- function(lines) {
    width <- getOption("width")
    ifelse(isWhole | nchar(lines) <= width, lines, paste0(substr(lines, 1, width - 3), "..."))
  }
  sections <- Map(byCause, names(byCause), f = function(rows, cause) {
    groups <- split(seq_len(nrow(rows)), rows$group)
    shown <- lapply(utils::head(groups, min(most, length(groups))), function(i) {
      fit(c(
        sprintf("  [%d] %s", rows$group[i[1]], rows$title[i[1]]),
        paste0("      ", listed(rows$name[i]))
      ))
    })
    hidden <- length(groups) - length(shown)
    c(
      sprintf(
        "%s: %s%s",
        cause,
        counted(nrow(rows), "picture"),
        if (hidden > 0) sprintf(" in %d groups, %d not shown", length(groups), hidden) else ""
      ),
      unlist(shown)
    )
  })
  total <- paste0(
    counted(nrow(x), "picture"),
    if (nrow(x) == 1) " differs" else " differ",
    ", in ",
    counted(sum(counts), "group"),
    if (copies > 0) sprintf(" (not counting %s)", counted(copies, "duplicate"))
  )
  c(total, unlist(sections, use.names = FALSE))
}
