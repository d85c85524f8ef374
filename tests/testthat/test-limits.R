expectBroken <- function(name, control, test, message) {
  row <- compareWritten(name, control, test)
  expect_equal(row$status, "broken")
  expect_match(row$message, message)
}

test_that("a page past the limit is broken, even against itself", {
  bitmap <- bytesOf(drawnOn(bmp, plot.new))
  bitmap[19:26] <- writeBin(c(60000L, 60000L), raw(), endian = "little")
  huge <- list(
    a.bmp = fromBytes(bitmap),
    a.pdf = onePage("", size = 100000),
    a.svg = fromText(
      '<svg xmlns="http://www.w3.org/2000/svg" width="100000" height="100000"><g/></svg>'
    ),
    a.eps = fromText("%!PS-Adobe-3.0 EPSF-3.0", "%%BoundingBox: 0 0 100000 100000", "%%EOF")
  )
  for (name in names(huge)) {
    expectBroken(name, huge[[name]], huge[[name]], "limit of 500000000 pixels")
  }
})

test_that("too many pages are broken", {
  many <- list(
    a.pdf = pdfOf("<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [] /Count 99999 >>"),
    a.ps = fromText("%!PS-Adobe-3.0", "%%Pages: 99999", "%%EOF"),
    a.svg = svgOf("<pageSet>", rep("<page/>", 10001), "</pageSet>")
  )
  for (name in names(many)) {
    expectBroken(name, many[[name]], many[[name]], "limit of 10000 pages")
  }
})

test_that("deep or multiplying SVG is broken", {
  expectBroken(
    "a.svg",
    svgOf(),
    svgOf(strrep("<g>", 100000), strrep("</g>", 100000)),
    "levels of nesting"
  )
  uses <- sprintf('<g id="g%d">%s</g>', 1:9, strrep(sprintf('<use href="#g%d"/>', 0:8), 10))
  expectBroken("a.svg", svgOf(), svgOf('<rect id="g0" width="1" height="1"/>', uses), "limit")
})

test_that("a small SVG that would take huge memory is broken", {
  masked <- function(n) sprintf('<rect width="90" height="90" fill="white" mask="url(#m%d)"/>', n)
  masks <- sprintf('<mask id="m%d">%s</mask>', 1:25, strrep(masked(0:24), 3))
  expectBroken("a.svg", svgOf(), svgOf(masks, masked(25)), "counting each use")
  tile <- '<pattern id="p" width="60000" height="60000" patternUnits="userSpaceOnUse">'
  filled <- '<rect width="9" height="9"/></pattern><rect width="9" height="9" fill="url(#p)"/>'
  expectBroken("a.svg", svgOf(), svgOf(tile, filled), "pattern's tile")
})

test_that("an image inside an SVG is held to the rules of a file", {
  holding <- function(bytes) {
    uri <- paste0("data:;base64,", processx::base64_encode(bytes))
    svgOf(sprintf('<image width="50" height="50" href="%s"/>', uri))
  }
  inner <- function(...) holding(bytesOf(svgOf(...)))
  square <- function(fill) sprintf('<rect width="90" height="90" fill="%s"/>', fill)
  expect_equal(
    compareWritten("a.svg", inner(square("red")), inner(square("blue")))$status,
    "different"
  )
  expect_equal(compareWritten("a.svg", inner(), inner("<script>a</script>"))$status, "different")
  expectBroken("a.svg", svgOf(), inner('<image href="b.png"/>'), "links to")
  tile <- '<pattern id="p" width="600000" height="600000" patternUnits="userSpaceOnUse">'
  expectBroken(
    "a.svg",
    svgOf(),
    inner(tile, square("red"), "</pattern>", square("url(#p)")),
    "tile"
  )
  photo <- bytesOf(drawnOn(jpeg, plot.new))
  photo[grepRaw(as.raw(c(0xff, 0xc0)), photo, fixed = TRUE) + 5:8] <- as.raw(0xee)
  expectBroken("a.svg", svgOf(), holding(photo), "limit of 500000000 pixels")
  nested <- Reduce(function(file, level) holding(bytesOf(file)), 1:9, svgOf())
  expectBroken("a.svg", svgOf(), nested, "levels of SVG images")
})

test_that("a page that memory cannot hold is broken, and R survives", {
  needsProgram("prlimit")
  inScratch()
  Map(dir.create, c("Control", "Test"))
  onePage("", size = 22000)("Control/a.pdf")
  onePage("0 0 9 9 re f", size = 22000)("Test/a.pdf")
  run <- processx::run(
    "prlimit",
    c("--as=2000000000", thisRscript(), "-e", "cat(gdiff::gdiffCompare(ncpu = 2)$errors)"),
    env = c(
      "current",
      R_LIBS = paste(.libPaths(), collapse = ":"),
      R_TESTS = "",
      OPENBLAS_NUM_THREADS = "1"
    )
  )
  expect_match(run$stdout, "needs 3692 MB of memory")
})

test_that("PostScript that prints pages for ever is stopped", {
  needsProgram("gs")
  eps <- function(program) fromText("%!PS-Adobe-3.0 EPSF-3.0", "%%BoundingBox: 0 0 5 5", program)
  expectBroken("a.eps", eps("showpage"), eps("{ showpage } loop"), "limit of 10000 pages")
})

test_that("PDF objects that refer to themselves or multiply are broken", {
  uses <- function(number) sprintf("/XObject << /X %d 0 R >>", number)
  expectBroken(
    "a.pdf",
    onePage(""),
    onePage("/X Do", uses(5), pdfForm("/X Do /X Do", uses(5))),
    "refers to itself"
  )
  doubling <- c(pdfForm("/X Do /X Do", uses(6:45)), pdfForm("0 0 9 9 re f", ""))
  expectBroken(
    "a.pdf",
    onePage(""),
    do.call(onePage, as.list(c("/X Do", uses(5), doubling))),
    "limit"
  )
  loop <- pdfOf("<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [2 0 R] /Count 1 >>")
  expectBroken("a.pdf", onePage(""), loop, "damaged")
})

test_that("patterns and masks that use themselves end", {
  tiles <- "/Pattern << /P 5 0 R >>"
  fill <- "/Pattern cs /P scn 0 0 9 9 re f 1 1 8 8 re f"
  pattern <- pdfStream(
    fill,
    sprintf(
      "/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 9 9] /XStep 9 /YStep 9
      /Resources << %s >>",
      tiles
    )
  )
  expectBroken("a.pdf", onePage(""), onePage(fill, tiles, pattern), "refers to itself")
  masks <- "/ExtGState << /G << /SMask << /S /Alpha /G 5 0 R >> >> >>"
  masked <- "/G gs 0 0 9 9 re f /G gs 1 1 8 8 re f"
  expectBroken(
    "a.pdf",
    onePage(""),
    onePage(masked, masks, pdfForm(masked, masks)),
    "refers to itself"
  )
})

test_that("a PDF with a damaged or missing part is broken", {
  whole <- bytesOf(drawnOn(pdf, function() plot(1:50)))
  at <- grepRaw("stream", whole) + 400
  expectBroken("a.pdf", fromBytes(whole), fromBytes(replace(whole, at, !whole[at])), "damaged")
  expectBroken("a.pdf", onePage(""), onePage("/Gone Do"), "missing")
  expectBroken("a.pdf", onePage(""), onePage("(open 0 0 9 9 re f"), "breaks off")
  inline <- function(side) onePage(sprintf("BI /W %d /H %d /CS /G /BPC 8 ID a\nEI", side, side))
  expect_equal(compareWritten("a.pdf", onePage(""), inline(1))$status, "different")
  expectBroken("a.pdf", onePage(""), inline(60000), "limit")
})

test_that("a line with endless dashes is broken, and one as long without them is not", {
  line <- "0 9 m 900000000 9 l S"
  expectBroken("a.pdf", onePage(""), onePage(paste("[1 1] 0 d", line)), "dashes in a line")
  state <- "/ExtGState << /G << /D [[1 1] 0] >> >>"
  expectBroken("a.pdf", onePage(""), onePage(paste("/G gs", line), state), "dashes in a line")
  solid <- onePage(paste("q [1 1] 0 d Q", line))
  expect_equal(compareWritten("a.pdf", onePage(""), solid)$status, "different")
  dashed <- function(y) {
    svgOf(sprintf('<path d="M0 %d H1e9" stroke="black" stroke-dasharray="1 1"/>', y))
  }
  expectBroken("a.svg", dashed(9), dashed(20), "dashes in a line")
  masked <- function(y) {
    path <- sprintf('<path d="M0 %d H1e9" stroke="white" stroke-dasharray="1 1"/>', y)
    svgOf(sprintf('<mask id="m">%s</mask><rect width="50" height="50" mask="url(#m)"/>', path))
  }
  expectBroken("a.svg", masked(9), masked(20), "dashes in a line")
})

test_that("an annotation that the renderer does not draw still counts", {
  noted <- function(text) {
    onePage("", sprintf(">> /Annots [<< /Subtype /FreeText /Contents (%s) >>] /PieceInfo <<", text))
  }
  expect_equal(compareWritten("a.pdf", noted("A"), noted("B"))$status, "different")
})
