# gdiffCompare() on PDF, SVG and PostScript, beside the usual way to rasterise each in R.

readers <- list(
  `pdf-mixed` = function(file) magick::image_read(pdftools::pdf_render_page(file)),
  `svg-mixed` = function(file) magick::image_read(rsvg::rsvg_raw(file, 504, 504)),
  `ps-mixed` = function(file) {
    options <- c("-q", "-sDEVICE=png16m", "-r72", "-dTextAlphaBits=4", "-dGraphicsAlphaBits=4")
    system2("gs", c(options, "-o", "page.png", shQuote(file)))
    magick::image_read("page.png")
  }
)
measure(
  names(readers),
  c("pdftools and magick", "rsvg and magick", "Ghostscript and magick"),
  sapply(names(readers), function(name) fastest(function() compareWorkload(name), 5)),
  sapply(names(readers), function(name) {
    min(replicate(2, magickSeconds(workload(name), readers[[name]])))
  }),
  c("50x", "20x", "4x")
)
