pages <- function(...) {
  function() {
    for (y in c(...)) {
      plot(y)
    }
  }
}
label <- function(text, x = 0.5, ...) function() grid::grid.text(text, x, gp = grid::gpar(...))
differs <- function(name, control, test, ...) {
  expect_equal(compareWritten(name, control, test, ...)$status, "different")
}

test_that("every page of a file counts", {
  needsProgram("gs")
  devices <- list(
    a.pdf = pdf,
    b.pdf = function(file) cairo_pdf(file, onefile = TRUE),
    a.ps = postscript,
    b.ps = function(file) cairo_ps(file, onefile = TRUE)
  )
  for (name in names(devices)) {
    against <- function(...) {
      compareWritten(
        name,
        drawnOn(devices[[name]], pages(1, 2)),
        drawnOn(devices[[name]], pages(...)),
        maxPixels = 5
      )
    }
    expect_equal(against(1, 2)$status, "identical")
    expect_match(against(1, 3)$message, "page 2 differs")
    expect_match(against(1)$message, "page 2: missing from test")
  }
})

test_that("every page of an SVG page set counts", {
  pageSet <- function(...) {
    svgOf(
      "<pageSet>",
      sprintf('<page><rect width="9" height="9" fill="%s"/></page>', c(...)),
      "</pageSet>"
    )
  }
  row <- compareWritten("a.svg", pageSet("red", "red"), pageSet("red", "blue"))
  expect_equal(row[c("pixels", "message")], data.frame(pixels = 81, message = "page 2 differs"))
  expect_match(
    compareWritten("a.svg", pageSet("red", "red"), pageSet("red"))$message,
    "page 2: missing"
  )
})

test_that("small changes in a PDF show", {
  differs("a.pdf", drawnOn(pdf, label("Text")), drawnOn(pdf, label("Text", 0.5 + 0.2 / 504)))
  dot <- function(x) drawnOn(pdf, useDingbats = TRUE, function() plot(x, 1, xlim = 0:1))
  differs("a.pdf", dot(0.5), dot(0.501))
  line <- function(lwd) drawnOn(pdf, function() grid::grid.lines(gp = grid::gpar(lwd = lwd)))
  differs("a.pdf", line(0.5), line(1))
  gradient <- function(...) {
    drawnOn(pdf, function() grid::grid.rect(gp = grid::gpar(fill = grid::linearGradient(c(...)))))
  }
  differs("a.pdf", gradient("red", "blue"), gradient("blue", "red"))
})

test_that("a font that the renderer replaces still counts", {
  letter <- function(family) {
    drawnOn(pdf, family = family, function() grid::grid.text("l", hjust = 0, vjust = 0))
  }
  differs("a.pdf", letter("Palatino"), letter("Bookman"))
  differs("a.pdf", letter("Palatino"), letter("Times"), metric = tolerantMetric())
  text <- function(family, text) {
    svgOf(sprintf('<text y="50" font-family="%s">%s</text>', family, text))
  }
  differs("a.svg", text("No Such Font", "A"), text("No Such Font", "B"))
  differs("a.svg", text("No Such Font", "A"), text("Nor This", "A"))
  differs("a.svg", text("sans", "\u65e5\u672c\u8a9e"), text("sans", "\u6771\u4eac\u90fd"))
})

test_that("letters outside Latin-1 count in a PDF", {
  skip_if_not(l10n_info()[["UTF-8"]])
  written <- function(text, ...) {
    function(file) suppressWarnings(drawnOn(pdf, label(text), ...)(file))
  }
  differs(
    "a.pdf",
    written("\u0151", encoding = "ISOLatin2"),
    written("\u0171", encoding = "ISOLatin2")
  )
  differs("a.pdf", written("\u0416", encoding = "KOI8-R"), written("\u042f", encoding = "KOI8-R"))
  differs(
    "a.pdf",
    written("\u65e5\u672c\u8a9e", family = "Japan1"),
    written("\u6771\u4eac\u90fd", family = "Japan1")
  )
})

test_that("SVG content that the renderer leaves out still counts", {
  parts <- c(
    '<foreignObject width="90" height="90">
      <p xmlns="http://www.w3.org/1999/xhtml">%s</p></foreignObject>',
    '<style>:root { --c: %s } rect { fill: var(--c) }</style><rect width="9" height="9"/>',
    '<style>rect:nth-of-type(1) { fill: %s }</style><rect width="9" height="9"/>',
    '<rect width="9" height="9" style="outline: 2px solid %s"/>',
    '<rect width="9" height="9" fill="color-mix(in srgb, %s, white)"/>'
  )
  for (part in parts) {
    differs("a.svg", svgOf(sprintf(part, "red")), svgOf(sprintf(part, "blue")))
  }
  linked <- svgOf('<image href="other.png" width="9" height="9"/>')
  expect_match(compareWritten("a.svg", linked, linked)$message, "links to \"other.png\"")
})

test_that("an SVG is read however it was saved", {
  lines <- c(
    '<?xml version="1.0"?>',
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="50">',
    '<text y="20">Text</text>',
    "</svg>"
  )
  gzipped <- function(file) {
    withr::with_connection(list(to = gzfile(file, "w")), writeLines(lines, to))
  }
  for (saved in list(
    fromText(paste0("\ufeff", lines[1]), lines[-1]),
    fromText(paste0(lines, "\r")),
    fromText("", lines),
    gzipped
  )) {
    expect_equal(compareWritten("a.svgz", fromText(lines), saved)$status, "identical")
  }
})

test_that("dpi sets the size of vector pages", {
  square <- function(fill) svgOf(sprintf('<rect width="10" height="10" fill="%s"/>', fill))
  expect_equal(compareWritten("a.svg", square("red"), square("blue"), dpi = 144)$pixels, 400)
})

test_that("R's PostScript is not cropped", {
  needsProgram("gs")
  corner <- function(x, y) {
    function() {
      grid::grid.rect()
      grid::grid.circle(x, y, 0.005, gp = grid::gpar(fill = "black"))
    }
  }
  settings <- list(
    list(paper = "a4"),
    list(paper = "a4", horizontal = FALSE),
    list(paper = "special", width = 14, height = 3, horizontal = FALSE, onefile = FALSE)
  )
  for (setting in settings) {
    for (at in list(c(0.01, 0.01), c(0.99, 0.99))) {
      written <- function(draw) do.call(drawnOn, c(list(postscript, draw), setting))
      differs("a.eps", written(corner(2, 2)), written(corner(at[1], at[2])))
    }
  }
})

test_that("a PostScript page larger than its header says is not cropped", {
  needsProgram("gs")
  marked <- function(x) {
    fromText(
      "%!PS-Adobe-3.0",
      "%%DocumentMedia: small 100 100 0 () ()",
      sprintf("<< /PageSize [300 100] >> setpagedevice %d 10 10 10 rectfill showpage", x)
    )
  }
  differs("a.ps", marked(200), marked(250))
})

test_that("landscape PostScript is shown upright", {
  needsProgram("gs")
  needsPackage("png")
  inScratch()
  topLeft <- function() grid::grid.rect(0.25, 0.75, 0.5, 0.5, gp = grid::gpar(fill = "black"))
  for (onefile in c(TRUE, FALSE)) {
    x <- versus(grid::grid.rect, topLeft, device = postscriptDevice(onefile = onefile))
    image <- png::readPNG(diffFiles(x))
    expect_gt(ncol(image), nrow(image))
    expect_equal(image[100, 100, ], c(1, 0, 0))
  }
})

test_that("PostScript shows small moves, missing fonts and errors", {
  needsProgram("gs")
  eps <- function(...) {
    fromText("%!PS-Adobe-3.0 EPSF-3.0", "%%BoundingBox: -50 -50 50 50", ..., "showpage")
  }
  text <- function(font, x = -40) {
    eps(sprintf("/%s findfont 12 scalefont setfont %g -40 moveto (A) show", font, x))
  }
  differs("a.eps", text("Helvetica"), text("Helvetica", -39.8))
  expect_match(
    compareWritten("a.eps", text("Nonesuch"), text("Neither"))$message,
    "lacks font Nonesuch"
  )
  expect_match(
    compareWritten("a.eps", text("Helvetica"), eps("nonsense"))$message,
    "^Test/a.eps: Ghostscript failed.*nonsense"
  )
})

test_that("a PostScript file cannot write files", {
  needsProgram("gs")
  target <- withr::local_tempfile()
  writer <- fromText("%!PS", sprintf("(%s) (w) file closefile showpage", target))
  expect_equal(compareWritten("a.ps", fromText("%!PS", "showpage"), writer)$status, "broken")
  expect_false(file.exists(target))
})

test_that("Ghostscript is needed only where the bytes differ", {
  withr::local_envvar(R_GSCMD = "no-such-ghostscript")
  one <- drawnOn(postscript, pages(1))
  expect_equal(compareWritten("a.ps", one, one)$status, "identical")
  expect_match(compareWritten("a.ps", one, drawnOn(postscript, pages(2)))$message, "Install it")
})

test_that("ggplot2's SVG snapshots keep their text", {
  files <- list.files(outside("ggplot2-svg"), "[.]svg$", full.names = TRUE)
  files <- Filter(function(file) any(grepl("[^>]</text>", readLines(file))), files)
  expect_gt(length(files), 10)
  for (file in files) {
    lines <- readLines(file, encoding = "UTF-8")
    last <- max(grep("[^>]</text>", lines))
    changed <- replace(lines, last, sub(".</text>", "#</text>", lines[last]))
    expect_gt(
      compareWritten("a.svg", fromText(lines), fromText(changed))$pixels,
      5,
      label = basename(file)
    )
  }
})
