# Runs the rest of a test in an empty directory.
inScratch <- function(env = parent.frame()) {
  dir <- withr::local_tempdir(.local_envir = env)
  withr::local_dir(dir, .local_envir = env)
  invisible(dir)
}

rowsOf <- function(x) as.data.frame(x)

statusOf <- function(x) rowsOf(x)$status

# Compares two figures in the working directory.
versus <- function(control, test, ...) gdiff(list(control = control, test = test), "f", ...)

# Compares one file on each side. `control` and `test` write the file that they are given.
compareWritten <- function(name, control, test, ...) {
  inScratch()
  dir.create("Control")
  dir.create("Test")
  control(file.path("Control", name))
  test(file.path("Test", name))
  rowsOf(gdiffCompare(...))
}

# Writers for compareWritten().
drawnOn <- function(device, draw, ...) {
  function(file) {
    device(file, ...)
    on.exit(dev.off())
    draw()
  }
}
fromText <- function(...) function(file) writeLines(enc2utf8(c(...)), file, useBytes = TRUE)
fromBytes <- function(bytes) function(file) writeBin(bytes, file)
fromPixels <- function(pixels) function(file) png::writePNG(pixels, file)
fromFile <- function(path) function(file) file.copy(path, file)

bytesOf <- function(write) {
  file <- withr::local_tempfile()
  write(file)
  readBin(file, "raw", file.size(file))
}

# Every file under `dir`, with a digest of its contents.
contentsOf <- function(dir) {
  tools::md5sum(list.files(dir, all.files = TRUE, recursive = TRUE, full.names = TRUE))
}

everyDevice <- function() {
  cairo <- if (capabilities("cairo")) list(svgDevice(), cairo_pdf_device())
  c(list(pngDevice(), pdfDevice(), postscriptDevice(), portableDevice()), cairo)
}

svgOf <- function(...) {
  fromText('<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">', ..., "</svg>")
}

# Writes a small PNG of one grey level, and returns its path.
greyFile <- function(path, level) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  png::writePNG(matrix(as.numeric(level), 4, 4), path)
  path
}
