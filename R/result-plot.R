#' @rdname gdiffComparison
#' @export
plot.gdiffComparison <- function(x, which, ...) {
  checkComparison(x)
  rows <- if (missing(which)) firstToShow(x) else chosenRows(x, which)
  if (any(isStale(x, rows))) {
    abort("stale", "The files have changed since the comparison.", hint = "Compare again.")
  }
  paths <- lapply(c(control = "control", test = "test", difference = "diff"), rowPaths, x = x)
  old <- graphics::par(mfrow = c(1, 3), mar = c(0.5, 0.5, 2, 0.5), oma = c(0, 0, 2, 0))
  on.exit(graphics::par(old))
  for (row in rows) {
    pages <- c(x$rows$pages[[row]], 1)[seq_len(max(1, length(x$rows$pages[[row]])))]
    for (role in names(paths)) {
      plotImage(
        readRaster(paths[[role]][row], if (role == "difference") 1 else pages, x$settings$dpi),
        role
      )
    }
    pixels <- x$rows$pixels[row]
    count <- if (isTRUE(pixels > 0)) paste(",", counted(pixels, "pixel"))
    graphics::title(paste0(x$rows$name[row], ": ", x$rows$status[row], count), outer = TRUE)
  }
  invisible(x)
}

firstToShow <- function(x) {
  rank <- match(
    x$rows$status,
    c("different", "tolerated", "test only", "control only", "identical")
  )
  if (all(is.na(rank))) {
    abort("argument", "The comparison has no pictures to plot.")
  }
  which.min(rank)
}

chosenRows <- function(x, which) {
  if (is.character(which)) {
    return(matchRows(x, which))
  }
  vapply(which, checkNumber, 0, min = 1, max = length(x$rows$name), whole = TRUE, name = "which")
}

# Those of `pages` that a file has, each below the last, as in its difference image.
readRaster <- function(path, pages, dpi) {
  if (is.na(path)) {
    return(NULL)
  }
  image <- tryCatch(
    engine("rgba", path, as.list(pages), rendering(dpi)),
    gdiff_error_broken_file = function(error) NULL
  )
  if (!is.null(image)) {
    pixels <- readBin(image$data, "integer", length(image$data) / 4, endian = "little")
    structure(pixels, dim = c(image$height, image$width), class = "nativeRaster", channels = 4L)
  }
}

plotImage <- function(image, title) {
  size <- rev(dim(image)) %||% c(1, 1)
  graphics::plot.new()
  graphics::plot.window(c(0, size[1]), c(0, size[2]), asp = 1, xaxs = "i", yaxs = "i")
  graphics::title(title, font.main = 1)
  if (is.null(image)) {
    graphics::text(0.5, 0.5, "none", col = "grey50")
  } else {
    graphics::rasterImage(image, 0, 0, size[1], size[2])
    graphics::rect(0, 0, size[1], size[2], border = "grey70", xpd = NA)
  }
}
