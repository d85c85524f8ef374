titled <- function(text) function() plot(1, main = text)
portably <- function(control, test, ...) versus(control, test, device = portableDevice(), ...)
stripChunk <- function(path) png::writePNG(png::readPNG(path), path)

test_that("the file is an ordinary PNG, the same each time", {
  needsPackage("png")
  inScratch()
  x <- portably(titled("A"), titled("A"))
  expect_equal(dim(png::readPNG(x$controlFiles)), c(480, 672, 4))
  expect_equal(readBytes(x$controlFiles), readBytes(x$testFiles))
})

test_that("any text is compared as text, without a warning", {
  skip_if_not(l10n_info()[["UTF-8"]])
  inScratch()
  texts <- list(
    c("x \u2265 1", "x \u2264 1"),
    c("\u03b1", "\u03b2"),
    c("\u0416\u0443\u043a", "\u0436\u0443\u043a"),
    c("\u65e5\u672c\u8a9e", "\u6771\u4eac\u90fd"),
    c("\U1F600", "\U1F601"),
    c("(a\\b", "a\\b)"),
    c("</text>&amp;", "]]>'&#9;")
  )
  for (text in texts) {
    expect_silent(x <- portably(titled(text[1]), titled(text[2])))
    why <- gdiffExplain(x, redraw = FALSE)
    expect_equal(why$cause, "text")
    expect_match(why$detail, sprintf('"%s" -> "%s"', text[1], text[2]), fixed = TRUE)
  }
  x <- portably(titled(expression(alpha^2)), titled(expression(beta^2)))
  expect_match(gdiffExplain(x, redraw = FALSE)$detail, '"\u03b12" -> "\u03b22"')
})

test_that("any font family can be drawn in, and counts by its name", {
  inScratch()
  set <- function(family) function() plot(1, family = family)
  expect_silent(x <- portably(set("No Such Font"), set("No Such Font")))
  expect_equal(statusOf(x), "identical")
  x <- portably(set("No Such Font"), set("Nor This"))
  expect_match(gdiffExplain(x)$detail, "font No Such Font -> Nor This")
})

test_that("a font size counts exactly, in any session of this R", {
  inScratch()
  sized <- function(cex) function() plot(1, main = "Title", cex.main = cex)
  sessions <- list(control = currentSession(), test = localSession())
  for (session in list(currentSession(), sessions)) {
    x <- portably(sized(0.63), sized(0.7), session = session)
    expect_equal(statusOf(x), "different")
    expect_match(gdiffExplain(x)$detail, "7.56 -> 8.4", fixed = TRUE)
  }
  x <- portably(sized(0.63), sized(0.63), session = sessions)
  expect_identical(readBytes(x$controlFiles), readBytes(x$testFiles))
})

test_that("a file without its chunk is compared by pixels", {
  needsPackage("png")
  inScratch()
  stripChunk(gdiffOutput(titled("A"), "Control", "f", device = portableDevice()))
  expect_equal(statusOf(portably(NULL, titled("A"))), "identical")
  expect_equal(gdiffExplain(portably(NULL, titled("B"), metric = drawingMetric()))$cause, "pixels")
})

test_that("a chunk does not vouch for other pixels", {
  inScratch()
  x <- portably(titled("A"), titled("B"))
  chunkAt <- function(bytes) grepRaw("gdIF", bytes) - 4
  control <- readBytes(x$controlFiles)
  test <- readBytes(x$testFiles)
  writeBin(c(head(test, chunkAt(test) - 1), control[chunkAt(control):length(control)]), x$testFiles)
  expect_equal(statusOf(gdiffCompare()), "different")
})

test_that("text is measured in the fonts that it is drawn in", {
  skip_if_not(l10n_info()[["UTF-8"]])
  inScratch()
  widths <- function(text, ...) {
    measured <- NULL
    measure <- function() {
      plot(1)
      measured <<- 72 * strwidth(text, "inches", ...)
    }
    gdiffOutput(measure, "out", device = portableDevice())
    measured
  }
  expect_equal(
    widths(c("\u0428\u0428", "\u65e5\u672c", "e\u0301")),
    c(22, 24, 6.67),
    tolerance = 1e-3
  )
  expect_equal(widths("\u1ec7"), widths("e"))
  expect_equal(widths("label", cex = 0.63) / widths("label"), 0.63)
  expect_equal(widths("iW", family = "Fira Mono"), widths("iW", family = "mono"))
  expect_equal(widths("iW", family = "Noto Serif"), widths("iW", family = "serif"))
  expect_equal(widths("iW", family = "Noto Sans Serif"), widths("iW"))
})

asSvg <- function(figure, dir) {
  gdiffOutput(figure, dir, "f", device = portableDevice(format = "svg"))
}

test_that("the SVG is plain XML, an element to a line, and a change is a changed line", {
  needsPackage("xml2")
  inScratch()
  lines <- lapply(c("A <&> B", "C\001"), function(title) readLines(asSvg(titled(title), "out")))
  expect_equal(sum(lines[[1]] != lines[[2]]), 1)
  for (svg in lines) {
    elements <- xml2::xml_find_all(xml2::read_xml(paste(svg, collapse = "\n")), "//*")
    expect_length(elements, sum(!startsWith(svg, "</")))
  }
  expect_match(lines[[1]], ">A &lt;&amp;&gt; B</text>", fixed = TRUE, all = FALSE)
})

test_that("an SVG is the same after an editor saves it, and never after an edit", {
  inScratch()
  lines <- readLines(asSvg(titled("A"), "out"))
  against <- function(text) {
    compareWritten("f.svg", fromText(lines), fromBytes(charToRaw(enc2utf8(text))))$status
  }
  expect_equal(against(paste0("\ufeff", paste(lines, collapse = "\r\n"))), "identical")
  edits <- list(
    c("<circle", '<circle opacity=".5"'),
    c("<text", '<text display="none"'),
    c('stroke-width=".75"', 'stroke-width="3"'),
    c("</svg>$", '<ellipse rx="90" ry="9" fill="red"/></svg>')
  )
  for (edit in edits) {
    expect_equal(against(paste(sub(edit[1], edit[2], lines), collapse = "\n")), "different")
  }
  expect_equal(against(paste(head(lines, -1), collapse = "\n")), "broken")
})

test_that("every property of a drawing counts", {
  withr::local_package("grid")
  inScratch()
  disc <- circleGrob(0.6, gp = gpar(fill = 2))
  changes <- list(
    list(
      function(x) grid.rect(gp = gpar(fill = pattern(disc, width = 0.9, extend = x))),
      "pad",
      "none"
    ),
    list(
      function(x) grid.rect(gp = gpar(fill = linearGradient(x2 = 0.6, extend = x))),
      "pad",
      "none"
    ),
    list(function(x) grid.group(disc, x, rectGrob(gp = gpar(fill = 4))), "dest", "dest.over"),
    list(function(x) grid.stroke(textGrob(c("A", x), 1:2 / 3)), "\u65e5", "\u672c"),
    list(
      function(x) grid.rect(gp = gpar(fill = 1), vp = viewport(clip = textGrob(x))),
      "\u65e5",
      "\u672c"
    ),
    list(
      function(x) grid.rect(gp = gpar(fill = 1), vp = viewport(mask = as.mask(disc, x))),
      "alpha",
      "luminance"
    ),
    list(function(x) grid.lines(gp = gpar(lwd = x)), 0.1, 0.12),
    list(function(x) grid.raster(matrix(c(x, 1:8) / 255, 3), interpolate = FALSE), 100, 102),
    list(function(x) grid.raster(matrix(0:3 / 3, 2), interpolate = x), TRUE, FALSE),
    list(
      function(x) grid.rect(1:500 / 2000, width = x / 2000, gp = gpar(fill = 1, col = NA)),
      1,
      0.8
    ),
    list(function(x) grid.circle(r = unit(x, "bigpts"), gp = gpar(fill = 1, col = NA)), 0.3, 0.26)
  )
  for (change in changes) {
    draw <- function(value) function() change[[1]](value)
    x <- portably(draw(change[[2]]), draw(change[[3]]), metric = drawingMetric())
    expect_equal(statusOf(x), "different", label = deparse1(change[[1]]))
  }
})

test_that("one level in a raster's cells is tolerated, in every vector format", {
  inScratch()
  cells <- function(first) {
    function() grid::grid.raster(matrix(c(first, 1:8) / 255, 3), interpolate = FALSE)
  }
  devices <- c(list(portableDevice(), pdfDevice()), if (capabilities("cairo")) list(svgDevice()))
  against <- function(first) {
    unique(statusOf(versus(cells(100), cells(first), device = devices, metric = drawingMetric())))
  }
  expect_equal(c(against(101), against(102)), c("tolerated", "different"))
})

test_that("a file of format 1 keeps its drawing, and a new one asks for it to be drawn again", {
  old <- normalizePath(test_path("fixtures", "format-1", c("weights-001.png", "pounds-001.png")))
  inScratch()
  expect_match(gdiffExplain(gdiffCompare(old[1], old[2]))$detail, '"kg" -> "lb"')
  dir.create("Control")
  file.copy(old[1], "Control/f-001.png")
  x <- versus(NULL, function() plot(1:3, ylab = "kg"), device = portableDevice(3, 3))
  expect_equal(statusOf(x), "different")
  expect_match(rowsOf(x)$message, "the control is from .* draw it again")
})

test_that("the device's arguments are checked", {
  for (wrong in list(
    list(bg = "nocolour"),
    list(format = "pdf"),
    list(pointsize = 0),
    list(dpi = 9)
  )) {
    expect_error(do.call(portableDevice, wrong), names(wrong), class = "gdiff_error_argument")
  }
})
