expectBlank <- function(figure, device, says = "drew nothing") {
  expect_error(
    gdiffOutput(figure, "out", "f", device = device),
    says,
    class = "gdiff_error_nothing_drawn"
  )
}

rasterDevice <- function(name, ...) {
  open <- match.fun(name)
  gdiffDevice(name, open = function(stem) open(paste0(stem, "-%03d.", name), ...))
}

test_that("pages of bare background are nothing drawn, on every device", {
  needsProgram("gs")
  needsPackage("lattice")
  inScratch()
  blanks <- list(
    function() plot.new(),
    function() c(par(bg = "navy"), plot.new(), plot.new()),
    function() plot(1, col = NA, axes = FALSE, ann = FALSE),
    function() c(grid::grid.newpage(), grid::grid.text(" "), grid::grid.circle(x = 5)),
    function() grid::grid.rect(gp = grid::gpar(fill = "white", col = "white")),
    function() {
      grid::grid.newpage()
      for (i in 1) {
        lattice::xyplot(1 ~ 1)
      }
    }
  )
  for (device in c(everyDevice(), lapply(c("jpeg", "bmp", "tiff"), rasterDevice))) {
    for (figure in blanks) {
      expectBlank(figure, device)
    }
  }
  expect_length(list.files(), 0)
})

test_that("a device's own background is bare, whatever its colour", {
  inScratch()
  for (bg in c("grey", "transparent", "#FF000040")) {
    for (device in c(pngDevice, pdfDevice, svgDevice)) {
      expectBlank(function() grid::grid.newpage(), device(bg = bg))
    }
  }
  expectBlank(function() plot.new(), rasterDevice("jpeg", bg = "orange"))
})

test_that("ragg's and svglite's blank pages are blank too", {
  needsPackage("ragg", "svglite")
  inScratch()
  devices <- list(
    gdiffDevice("png", open = function(name) ragg::agg_png(paste0(name, "-%03d.png"))),
    gdiffDevice("svg", open = function(name) svglite::svglite(paste0(name, "-%03d.svg")))
  )
  for (device in devices) {
    expectBlank(function() plot.new(), device)
    expect_length(gdiffOutput(function() grid::grid.circle(), "out", device = device), 1)
  }
})

test_that("a ggplot with nothing in it is blank", {
  needsPackage("ggplot2")
  inScratch()
  for (device in list(pngDevice(), pdfDevice(), portableDevice())) {
    expectBlank(ggplot2::ggplot() + ggplot2::theme_minimal(), device)
  }
})

test_that("the least mark is something drawn, and blank pages beside it are kept", {
  needsProgram("gs")
  inScratch()
  marks <- list(
    dot = function() grid::grid.rect(0.9, 0.1, 0.005, 0.005, gp = grid::gpar(fill = 1, col = NA)),
    flood = function() grid::grid.rect(gp = grid::gpar(fill = "red", col = NA)),
    image = function() grid::grid.raster(matrix(0:1, 1))
  )
  for (device in everyDevice()) {
    for (mark in marks) {
      figure <- function() c(grid::grid.newpage(), grid::grid.newpage(), mark())
      expect_length(gdiffOutput(figure, "out", device = device), 2)
    }
  }
  white <- function() grid::grid.circle(gp = grid::gpar(fill = "white", col = NA))
  expect_length(gdiffOutput(white, "out", device = pngDevice(bg = "transparent")), 1)
  expect_length(gdiffOutput(white, "out", device = pdfDevice()), 1)
})

test_that("a blank PostScript page is found without Ghostscript", {
  inScratch()
  withr::local_envvar(R_GSCMD = "no-such-ghostscript")
  expectBlank(function() plot.new(), postscriptDevice())
})

test_that("a format that gdiff cannot read is blank if no page was begun", {
  inScratch()
  tex <- gdiffDevice("tex", open = function(name) pdf(NULL), close = function(dir, name) {
    writeLines("header", file.path(dir, paste0(name, ".tex")))
    dev.off()
  })
  expectBlank(function() 1, tex)
  expect_length(gdiffOutput(function() grid::grid.rect(), "out", device = tex), 1)
})

test_that("a device that writes nothing beside one that draws is never a pass", {
  inScratch()
  devices <- list(pngDevice(), gdiffDevice("mute", "pdf", function(name) grDevices::pdf(NULL)))
  expectBlank(function() plot(1), devices, "on the device 'mute'")
  needsTime()
  library <- libraryWith(examples = list(draws = "plot(1)", computes = "1 + 1"))
  rows <- rowsOf(gdiffPackage("gdiffdemo", device = devices, session = localSession(library)))
  expect_equal(sum(rows$status == "failed"), 1)
  expect_match(rows$message[rows$status == "failed"], "'mute' wrote no page")
})

test_that("the empty file of an unused svglite device is no page", {
  needsPackage("svglite")
  inScratch()
  device <- gdiffDevice("svg", open = function(name) svglite::svglite(paste0(name, "-%03d.svg")))
  expect_error(
    gdiffOutput(function() 1, "out", device = device),
    class = "gdiff_error_nothing_drawn"
  )
})
