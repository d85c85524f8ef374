f <- function() plot(1, main = "One")
g <- function() plot(1, main = "Two")

test_that("each device matches itself a second later, and not a change", {
  needsProgram("gs")
  inScratch()
  devices <- everyDevice()
  for (i in seq_along(devices)) {
    gdiffOutput(f, paste0("control", i), "f", device = devices[[i]])
  }
  Sys.sleep(1.1)
  for (i in seq_along(devices)) {
    against <- function(figure) {
      statusOf(versus(NULL, figure, controlDir = paste0("control", i), device = devices[[i]]))
    }
    expect_equal(c(against(f), against(g)), c("identical", "different"), label = devices[[i]]$name)
  }
})

test_that("the paper's svgDevice, ragg and svglite work through gdiffDevice()", {
  needsPackage("ragg", "svglite")
  inScratch()
  devices <- list(
    svg = gdiffDevice("svg", open = function(name) svg(paste0(name, "-%03d.svg"))),
    png = gdiffDevice("ragg", open = function(name) ragg::agg_png(paste0(name, "-%03d.png"))),
    svg = gdiffDevice("svglite", ".svg", function(name) svglite::svglite(paste0(name, "-%03d.svg")))
  )
  for (i in seq_along(devices)) {
    rows <- rowsOf(versus(function() c(f(), f()), function() c(f(), g()), device = devices[[i]]))
    expect_equal(rows$name, paste0("f-00", 1:2, ".", names(devices)[i]))
    expect_equal(rows$status, c("identical", "different"))
  }
})

test_that("two devices can be compared with each other", {
  inScratch()
  devices <- list(
    control = pdfDevice(),
    test = cairo_pdf_device(suffix = ".pdf", bg = "transparent")
  )
  expect_equal(
    rowsOf(gdiff(f, device = devices))[1:2],
    data.frame(name = "f-001.pdf", status = "different")
  )
  expect_equal(gdiffOutput(f, "out", device = cairo_pdf_device()), "out/f-001.cairo.pdf")
  expect_error(gdiff(f, device = list(pngDevice(), portableDevice())), "share names")
})

test_that("pages in a format that gdiff cannot read are identical or broken, never skipped", {
  inScratch()
  tex <- gdiffDevice("tex", open = function(name) pdf(NULL), close = function(dir, name) {
    writeLines(format(par("usr")), file.path(dir, paste0(name, "-001.tex")))
    dev.off()
  })
  expect_equal(statusOf(gdiff(f, device = list(pngDevice(), tex))), c("identical", "identical"))
  expect_equal(
    statusOf(versus(f, function() plot(2), device = list(pngDevice(), tex))),
    c("different", "broken")
  )
})

test_that("text that pdf() turns into dots is never identical to other text", {
  inScratch()
  title <- function(text) function() plot(1, main = text)
  against <- function(text) {
    rowsOf(suppressWarnings(versus(title("\u65e5\u672c\u8a9e"), title(text), device = pdfDevice())))
  }
  expect_equal(against("\u65e5\u672c\u8a9e")$status, "identical")
  expect_match(against("\u6771\u4eac\u90fd")$message, "could not write some text")
})

test_that("samePDF() ignores dates and the producer, and nothing else", {
  inScratch()
  first <- gdiffOutput(f, "a", device = pdfDevice())
  bytes <- readBytes(first)
  bytes[grepRaw("(D:", bytes, fixed = TRUE) + 3] <- charToRaw("1")
  bytes[grepRaw("/Producer (R", bytes, fixed = TRUE) + 11] <- charToRaw("S")
  writeBin(bytes, "redated.pdf")
  expect_true(samePDF(first, "redated.pdf"))
  expect_false(samePDF(first, gdiffOutput(g, "b", device = pdfDevice())))
  dated <- function(year) {
    gdiffOutput(
      function() plot(1, main = sprintf("/CreationDate (D:%d)", year)),
      tempfile(),
      device = pdfDevice(compress = FALSE, useKerning = FALSE)
    )
  }
  expect_false(samePDF(dated(2001), dated(2002)))
  expect_error(samePDF(first, gdiffOutput(f, "c")), "not a PDF")
  expect_error(samePDF(first, "100%s.pdf"), "100%s.pdf", class = "gdiff_error_io")
})

test_that("a device that writes each page over the last is an error", {
  inScratch()
  two <- function() c(f(), g())
  oneFile <- function(device, suffix) {
    gdiffDevice(suffix, open = function(name) device(paste0(name, ".", suffix)))
  }
  expect_error(gdiff(two, device = oneFile(png, "png")), "2 pages", class = "gdiff_error_device")
  expect_equal(statusOf(gdiff(two, device = oneFile(pdf, "pdf"))), "identical")
  panels <- function() c(par(mfrow = 1:2), two())
  expect_equal(statusOf(gdiff(panels, device = oneFile(png, "png"))), "identical")
})
