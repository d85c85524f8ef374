#' A device that gives the same PNG on every machine
#'
#' It draws with [grDevices::pdf()], which measures text with R's own tables and needs no
#' system font, and gdiff renders the result with the fonts that it bundles. The file is an
#' ordinary PNG that also carries its drawing, so [drawingMetric()] and [gdiffExplain()] can
#' read it, and it stays a valid baseline when gdiff's renderer changes.
#'
#' Any text is kept and compared as text. Latin, Greek, Cyrillic and common symbols are
#' shown; other letters appear as boxes. A font family that [grDevices::pdfFonts()] lacks is
#' added to it, with Helvetica's measurements, and the figure is then drawn again. It is shown
#' in a bundled font, and compared by its name.
#'
#' `pdf()` sets the limits. The picture's font sizes are rounded to whole points. The exact ones
#' are compared if both files hold them. A file does if it was drawn by [currentSession()], or by a
#' [localSession()] of the same R, and the session's `libPaths` hold no gdiff.
#'
#' A tiling pattern always repeats. A repeating gradient, a compositing operator that PDF lacks, or
#' a path made of text and anything more, is an error.
#'
#' @param width,height The size in inches.
#' @param ... `res`, the pixels to the inch (96), and `pointsize`, `bg` (white), `fg` and
#'   `family` as for [grDevices::pdf()].
#' @return An object of class `gdiffDevice`.
#' @examples
#' f <- function() plot(1, main = "\u03b1 \u2265 0.05")
#' gdiffOutput(f, tempfile(), device = portableDevice(width = 4, height = 3))
#' @export
portableDevice <- function(width = 7, height = 5, ...) {
  given <- list(...)
  settings <- c(res = 96, portableDefaults)
  checkArgumentNames(given, names(settings))
  settings[names(given)] <- given
  device <- unicodePdfDevice(c(
    list(width = checkNumber(width, 0.1, 200), height = checkNumber(height, 0.1, 200)),
    settings[names(settings) != "res"]
  ))
  device$dpi <- checkNumber(settings$res, 1, 2400, whole = TRUE, name = "res")
  device
}

portableDefaults <- list(pointsize = 12, bg = "white", fg = "black", family = "Helvetica")

unicodePdfDevice <- function(arguments, suffix = ".png") {
  fixed <- list(
    onefile = FALSE,
    title = "",
    version = "1.4",
    paper = "special",
    pagecentre = TRUE,
    encoding = utf8Encoding,
    colormodel = "srgb",
    useDingbats = FALSE,
    useKerning = FALSE,
    fillOddEven = FALSE,
    compress = FALSE
  )
  file <- call("paste0", quote(name), paste0("-%03d", suffix))
  open <- call(
    "{",
    enterEncodingDirectory,
    as.call(c(quote(grDevices::pdf), file, arguments, fixed))
  )
  device <- gdiffDevice("portable", suffix, standalone(formals(function(name) NULL), open))
  device$isPortable <- TRUE
  device
}

# Noting the font sizes that pdf() rounds takes this very gdiff, which only this R can load.
#' @export
deviceForSession.gdiffDevice <- function(device, session) {
  if (isTRUE(device$isPortable) && isThisR(session) && !hasOwnCopy(session, "gdiff")) {
    open <- call("{", body(device$open), quote(asNamespace("gdiff")$noteTextSizes()))
    device$open <- standalone(formals(device$open), open)
    device$prepare <- standalone(NULL, quote(loadNamespace("gdiff")))
  }
  device
}

noteTextSizes <- function() .Call(gdiff_note_text_sizes)
