#' Graphics devices to draw on
#'
#' Pass one, or a list of them, as `device`. Each page becomes a file named
#' `<name>-001.<suffix>`. `gdiffDevice()` wraps any other device. If gdiff cannot read
#' its format, pages are identical when their bytes are, and broken otherwise.
#'
#' @param ... Arguments for [grDevices::png()] and so on, such as `width` and `height`.
#' @param name The device's name.
#' @param suffix The suffix of its files. A leading dot is optional.
#' @param open A function of `name`, a path without a suffix, that opens the device on
#'   files whose names start with it. If it also takes `width` and `height`,
#'   [gdiffDocuments()] gives it each chunk's size in inches.
#' @param close A function of `dir` and `name` that closes the device. The files are in
#'   `dir`, and their names start with `name`.
#' @return An object of class `gdiffDevice`.
#' @seealso [portableDevice()] for the same pixels on every machine.
#' @examples
#' f <- function() plot(1)
#' dir <- tempfile()
#' gdiffOutput(f, dir, device = list(pngDevice(width = 300), pdfDevice(), postscriptDevice()))
#' if (capabilities("cairo")) gdiffOutput(f, dir, device = list(svgDevice(), cairo_pdf_device()))
#'
#' jpegDevice <- gdiffDevice("jpeg", open = function(name) jpeg(paste0(name, "-%03d.jpeg")))
#' gdiffOutput(f, dir, device = jpegDevice)
#' @export
gdiffDevice <- function(name, suffix = name, open, close) {
  checkString(name)
  checkString(suffix)
  if (!grepl("^[.]?[[:alnum:]][[:alnum:]._+-]*$", suffix)) {
    badArgument("suffix", 'a file suffix, such as "png"', suffix)
  }
  checkFunction(if (!missing(open)) open, "open")
  if (missing(close)) {
    close <- standalone(formals(function(dir, name) NULL), quote(grDevices::dev.off()))
  }
  checkFunction(close)
  structure(list(name = name, suffix = suffix, open = open, close = close), class = "gdiffDevice")
}

#' @rdname gdiffDevice
#' @export
pngDevice <- function(...) builtInDevice("png", "png", list(...))

#' @rdname gdiffDevice
#' @export
pdfDevice <- function(...) builtInDevice("pdf", "pdf", list(...), onefile = FALSE)

#' @rdname gdiffDevice
#' @export
postscriptDevice <- function(...) builtInDevice("postscript", "ps", list(...), onefile = FALSE)

#' @rdname gdiffDevice
#' @export
svgDevice <- function(...) builtInDevice("svg", "svg", list(...), onefile = FALSE)

#' @rdname gdiffDevice
#' @export
cairo_pdf_device <- function(suffix = ".cairo.pdf", ...) {
  builtInDevice("cairo_pdf", checkString(suffix), list(...), onefile = FALSE)
}

builtInDevice <- function(name, suffix, arguments, ...) {
  if (any(c("file", "filename") %in% names(arguments))) {
    abort(
      "argument",
      "gdiff names a device's files itself.",
      hint = "Use `name` to choose their names."
    )
  }
  defaults <- list(...)
  file <- bquote(paste0(name, .(paste0("-%03d", dotted(suffix)))))
  opener <- call("::", quote(grDevices), as.name(name))
  given <- as.call(c(opener, file, arguments, defaults[!names(defaults) %in% names(arguments)]))
  sized <- tryCatch(match.call(eval(opener), given), error = function(error) given)
  sized[c("width", "height")] <- list(quote(width), quote(height))
  if (name == "png") {
    sized[c("units", "res")] <- list("in", c(stats::na.omit(sized[["res"]]), 72)[1])
  }
  # A chunk's own `dev.args` come before the device's arguments.
  open <- bquote(
    if (missing(width)) {
      .(given)
    } else {
      eval(as.call(utils::modifyList(as.list(quote(.(sized))), list(...))))
    }
  )
  open <- standalone(formals(function(name, width, height, ...) NULL), open)
  device <- gdiffDevice(name, suffix, open)
  device$arguments <- arguments
  device
}

dotted <- function(suffix) sub("^[.]?", ".", suffix)

# One device or several, as a list.
checkDevices <- function(x) {
  devices <- if (inherits(x, "gdiffDevice")) list(x) else x
  if (
    !is.list(devices) || length(devices) == 0 || !all(vapply(devices, inherits, NA, "gdiffDevice"))
  ) {
    badArgument("device", "a device, such as pngDevice(), or a list of them", x)
  }
  suffixes <- tolower(dotted(field(devices, "suffix")))
  if (repeated <- anyDuplicated(suffixes)) {
    abort(
      "argument",
      "Two devices both write '",
      suffixes[repeated],
      "' files, which would share names.",
      hint = "Draw them in separate directories, or give one another suffix with gdiffDevice()."
    )
  }
  unname(devices)
}
