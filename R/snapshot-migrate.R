# Snapshots in format 1 of the portable PNG were drawn on pdf(), which places text differently. So
# the figure is drawn on pdf() once more, to learn whether it has changed.

# The names of those that the portable device's pages replace.
format1Snapshots <- function(snapshots, settings) {
  if (any(vapply(settings$device$test, isPortable, NA))) snapshots$format1
}

# Replaces them with `pages` if the figure is unchanged. Otherwise returns what is wrong.
migrateSnapshots <- function(earlier, pages, figure, snapshots, settings) {
  device <- Find(isPortable, settings$device$test)
  pages <- pages[endsWith(names(pages), device$suffix)]
  plain <- tryCatch(
    suppressWarnings(figure$redraw(plainPdfDevice(device$arguments))),
    error = function(error) error
  )
  paths <- file.path(snapshots$dir, earlier)
  problems <- if (inherits(plain, "error")) {
    paste("pdf() cannot draw it:", conditionMessage(plain))
  } else if (length(pages) != length(earlier) || length(plain) != length(earlier)) {
    sprintf("it had %s, and now has %d", counted(length(earlier), "page"), length(pages))
  } else {
    unlist(Map(earlier, paths, plain, pages, f = function(name, path, plain, page) {
      isHidden <- engine("prepareMigration", path, plain$path, page$path, device$arguments$res)
      clearProposal(snapshots, name)
      problem <- pageProblem(name, plain, snapshots, settings) %||%
        if (isHidden) "pdf() cannot show that its text and its font sizes are unchanged"
      sprintf("%s: %s", name, problem)
    }))
  }
  if (length(problems) > 0) {
    return(c(problems, proposeMigration(paths, pages, figure, snapshots, device)))
  }
  if (!isSwitchedOn("CI")) {
    keepAsBaselines(pages, figure, snapshots)
    removeSnapshots(setdiff(earlier, names(pages)), snapshots)
  }
  NULL
}

plainPdfDevice <- function(arguments) {
  shared <- arguments[c("width", "height", "pointsize", "bg", "fg")]
  isKnown <- arguments$family %in% setdiff(names(grDevices::pdfFonts()), "sans")
  fixed <- list(
    family = if (isKnown) arguments$family else "Helvetica",
    # Its ASCII has the straight quotes that format 1 measured.
    encoding = "CP1250.enc",
    paper = "special",
    colormodel = "srgb",
    useDingbats = FALSE,
    useKerning = FALSE,
    fillOddEven = FALSE,
    compress = FALSE
  )
  do.call(pdfDevice, c(shared, fixed))
}

# Leaves the new pages for review, each beside its old picture. Returns a line that says so.
proposeMigration <- function(paths, pages, figure, snapshots, device) {
  for (i in seq_along(pages)) {
    baseline <- file.path(snapshots$dir, names(pages)[i])
    if (!baseline %in% paths) {
      shown <- if (i <= length(paths)) showingPng(paths[i], baseline, device$arguments)
      writeSnapshot(shown %||% noPage(baseline), baseline)
    }
    writePage(pages[[i]], proposalPath(snapshots, names(pages)[i]), figure)
  }
  sprintf(
    "The snapshot is from gdiff 1.0. Look at both pictures before you accept the new one:\n  %s",
    paste(c(paths, proposalPath(snapshots, names(pages))), collapse = "\n  ")
  )
}

# A stand-in for the SVG `name` that shows a PNG.
showingPng <- function(png, name, size) {
  if (endsWith(name, ".svg")) {
    charToRaw(sprintf(
      '%s width="%gin" height="%gin"><image width="100%%" height="100%%" href="%s%s"/></svg>\n',
      svgStandIn,
      size$width,
      size$height,
      "data:image/png;base64,",
      processx::base64_encode(readBytes(png))
    ))
  }
}
