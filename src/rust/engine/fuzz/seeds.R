# Writes small files of each format for the fuzzer to start from: seeds.R DIR

library(gdiff)
library(grid)

figures <- function() {
  for (fill in list("red", linearGradient(), pattern(circleGrob(), width = 0.3, height = 0.3))) {
    grid.newpage()
    grid.rect(width = 1.5, height = 0.5, gp = gpar(fill = fill, lty = 2))
    grid.text("Wa", vp = viewport(mask = circleGrob(gp = gpar(fill = 1))))
    grid.raster(diag(2), width = 0.2, vp = viewport(clip = circleGrob()))
    grid.group(circleGrob(), "multiply", rectGrob(width = 0.5))
  }
}
tiffDevice <- gdiffDevice("tiff", open = function(name) tiff(paste0(name, "-%03d.tiff"), 24, 24))
devices <- list(
  png = pngDevice(width = 40, height = 24),
  portable = portableDevice(0.5, 0.5),
  snapshot = portableDevice(0.5, 0.5, format = "svg"),
  tiff = tiffDevice,
  pdf = pdfDevice(width = 0.5, height = 0.5, compress = FALSE, colormodel = "rgb"),
  svg = svgDevice(width = 0.5, height = 0.5),
  ps = postscriptDevice(width = 0.5, height = 0.5)
)
for (format in c(names(devices), "manifest")) {
  corpus <- file.path(commandArgs(trailingOnly = TRUE), format, "corpus")
  dir.create(corpus, showWarnings = FALSE, recursive = TRUE)
  device <- devices[[if (format == "manifest") "png" else format]]
  files <- suppressWarnings(gdiffOutput(figures, tempfile(), device = device))
  if (format == "manifest") {
    files <- file.path(dirname(files[1]), ".gdiffManifest")
  }
  file.copy(files, file.path(corpus, seq_along(files)))
  file.copy(files[1], file.path(dirname(corpus), "control"))
}

corpus <- file.path(commandArgs(trailingOnly = TRUE), "recording", "corpus")
dir.create(corpus, showWarnings = FALSE, recursive = TRUE)
devices$portable$open(file.path(corpus, "page"))
figures()
invisible(dev.off())

corpus <- file.path(commandArgs(trailingOnly = TRUE), "feature", "corpus")
dir.create(corpus, showWarnings = FALSE, recursive = TRUE)
invisible(file.copy(Sys.glob("tests/testthat/fixtures/web/*.feature"), corpus))
