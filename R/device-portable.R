#' A device that draws the same on every machine
#'
#' gdiff's own graphics device. It records all that R draws, measures and draws text with fonts
#' that gdiff bundles, and needs neither cairo nor any font of the system. Its file is a small SVG
#' with an element to a line, or a PNG that carries that SVG. [drawingMetric()] and
#' [gdiffExplain()] can read both, and both stay valid baselines when gdiff's renderer changes.
#'
#' Positions are kept to 0.01 points, and font sizes and line widths to 0.001. Gradients,
#' patterns, clipping paths, masks, groups and glyphs are all recorded. A browser cannot show some
#' of them, such as most compositing operators, but gdiff compares and renders them.
#'
#' Any text is kept and compared as text. Latin, Vietnamese, Greek, Cyrillic and common symbols
#' are shown, and other letters appear as boxes. A font family other than `"sans"`, `"serif"` and
#' `"mono"` is measured and drawn as the nearest of those, and compared by its name. Glyphs, which
#' packages such as marquee draw, keep the outlines of their own font, so they depend on the fonts
#' of the machine.
#'
#' @section In another session:
#' The device is a small C library. A session with this platform and this version of R's graphics
#' engine is sent it ready built. Any other builds it, so it needs a C compiler.
#'
#' @param width,height The size in inches.
#' @param ... `res`, the pixels to the inch (96); `pointsize` (12); the colours `bg` (white) and
#'   `fg` (black); and the font `family` (`"sans"`).
#' @param format `"png"` or `"svg"`. The default is PNG in a directory, and SVG as a snapshot.
#' @return An object of class `gdiffDevice`.
#' @examples
#' f <- function() plot(1, main = "\u03b1 \u2265 0.05")
#' gdiffOutput(f, tempfile(), device = portableDevice(width = 4, height = 3))
#' gdiffOutput(f, tempfile(), device = portableDevice(format = "svg"))
#' @export
portableDevice <- function(width = 7, height = 5, ..., format = NULL) {
  given <- list(...)
  checkArgumentNames(given, names(portableDefaults))
  arguments <- portableDefaults
  arguments[names(given)] <- given
  arguments <- list(
    width = checkNumber(width, 0.1, 200),
    height = checkNumber(height, 0.1, 200),
    res = checkNumber(arguments$res, 1, 2400, whole = TRUE, name = "res"),
    pointsize = checkNumber(arguments$pointsize, 0.1, 1000, name = "pointsize"),
    bg = checkColour(arguments$bg, "bg"),
    fg = checkColour(arguments$fg, "fg"),
    family = checkString(arguments$family, "family"),
    format = if (!is.null(format)) checkChoice(format, c("png", "svg"))
  )
  newPortableDevice(arguments, dotted(format %||% "png"))
}

portableDefaults <- list(res = 96, pointsize = 12, bg = "white", fg = "black", family = "sans")

# Its pages become SVG if `suffix` ends in ".svg", and otherwise PNG.
newPortableDevice <- function(arguments, suffix) {
  loadRecorderHere()
  open <- bquote({
    sizes <- c(72 * width, 72 * height, pointsize, .(arguments$res))
    colours <- c(.(arguments$fg), bg)
    # As for R's own devices, `name` has each % doubled.
    name <- gsub("%%", "%", name, fixed = TRUE)
    open <- getNativeSymbolInfo("gdiff_open_recorder", "gdiffrecorder")
    do.call(".Call", list(open, name, .(suffix), sizes, colours, enc2utf8(family)))
  })
  # A document's chunk may give its own.
  ofChunk <- arguments[c("width", "height", "pointsize", "bg", "family")]
  parameters <- c(formals(function(name) NULL), ofChunk)
  device <- gdiffDevice("portable", suffix, standalone(parameters, open))
  device$arguments <- arguments
  class(device) <- c("gdiffPortableDevice", class(device))
  device
}

isPortable <- function(device) inherits(device, "gdiffPortableDevice")

# As `#RRGGBBAA`, which means the same in every session.
checkColour <- function(x, name) {
  levels <- if (length(x) == 1) tryCatch(grDevices::col2rgb(x, TRUE), error = function(error) NULL)
  if (is.null(levels)) {
    badArgument(name, "a colour", x)
  }
  paste(c("#", sprintf("%02X", levels)), collapse = "")
}
