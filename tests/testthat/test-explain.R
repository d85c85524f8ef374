detailOf <- function(control, test, device = pdfDevice(), ...) {
  inScratch()
  gdiffExplain(versus(control, test, device = device), ...)$detail
}
scatter <- function(...) function() plot(1:14, 1:14, ...)

test_that("details say what to act on", {
  expect_equal(
    detailOf(scatter(ylab = "Weight (kg)"), scatter(ylab = "Weight (lb)")),
    'text in the y axis: "Weight (kg)" -> "Weight (lb)"'
  )
  expect_equal(
    detailOf(scatter(col = "#FF0000"), scatter(col = "#DF536B")),
    "colour in the panel: #FF0000 -> #DF536B in 14 points"
  )
  expect_equal(
    detailOf(scatter(), function() c(scatter()(), abline(h = 3))),
    "elements in the panel: 1 line added"
  )
  expect_equal(
    detailOf(scatter(type = "l"), scatter(type = "l", lwd = 2)),
    "style in the panel: line width 0.75 -> 1.5 in 1 line"
  )
  dots <- function(shift) {
    function() {
      grid::grid.circle(grid::unit(50 * 1:5 + c(0, 0, 1, 2.1, 2) * shift, "bigpts"), r = 0.01)
    }
  }
  expect_equal(detailOf(dots(0), dots(1)), "geometry: 3 shapes moved, by up to 2.1 pt")
  expect_equal(
    detailOf(scatter(), scatter(), list(control = pdfDevice(), test = pdfDevice(width = 6))),
    "size: 504x504 -> 432x504 pt"
  )
})

test_that("single known changes get exactly their cause", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  withr::local_seed(20)
  figures <- list(
    base = function(d, s) {
      plot(d$x, d$y, col = s$colour, xlab = s$label, xlim = 0:1, ylim = 0:1)
      abline(0, 1, lty = s$type, lwd = s$width)
      if (s$extra) abline(h = 0.5)
    },
    lattice = function(d, s) {
      lattice::xyplot(y ~ x, d, xlab = s$label, xlim = 0:1, ylim = 0:1, panel = function(x, y) {
        lattice::panel.points(x, y, col = s$colour)
        lattice::panel.abline(0, 1, lty = s$type, lwd = s$width)
        if (s$extra) lattice::panel.abline(h = 0.5)
      })
    },
    ggplot = function(d, s) {
      ggplot2::ggplot(d, ggplot2::aes(x, y)) +
        ggplot2::geom_point(colour = s$colour) +
        ggplot2::geom_abline(linetype = s$type, lwd = s$width / 2) +
        ggplot2::labs(x = s$label) +
        ggplot2::lims(x = 0:1, y = 0:1) +
        if (s$extra) ggplot2::geom_hline(yintercept = 0.5)
    }
  )
  plain <- list(colour = "black", label = "Weight", type = 1, width = 1, extra = FALSE, shift = 0)
  changes <- function() {
    list(
      text = list(label = paste(sample(letters, sample(3:12, 1)), collapse = "")),
      colour = list(colour = rgb(runif(1, 0.1, 1), runif(1), runif(1))),
      style = sample(list(list(type = sample(2:6, 1)), list(width = runif(1, 1.2, 4))), 1)[[1]],
      geometry = list(shift = runif(1, 0.002, 0.05)),
      elements = list(extra = TRUE)
    )
  }
  for (kind in names(figures)) {
    for (device in list(pngDevice(), pdfDevice(), svgDevice())) {
      data <- data.frame(x = runif(20, 0.1, 0.9), y = runif(20, 0.1, 0.9))
      figure <- function(s) {
        function() figures[[kind]](transform(data, y = y + (seq_along(y) == 7) * s$shift), s)
      }
      made <- changes()
      for (cause in names(made)) {
        metric <- if (device$name == "png") exactMetric() else drawingMetric()
        x <- versus(
          figure(plain),
          figure(modifyList(plain, made[[cause]])),
          device = device,
          metric = metric
        )
        expect_equal(
          gdiffExplain(x)$cause,
          cause,
          label = paste(kind, device$name, deparse1(made[[cause]]))
        )
      }
    }
  }
})

test_that("rendering is claimed only for the same device, reproducible code and equal drawings", {
  inScratch()
  smoothed <- gdiffDevice("png", open = function(name) {
    png(paste0(name, "-%03d.png"), antialias = Sys.getenv("GDIFF_SMOOTH", "default"))
  })
  registerS3method(
    "generateOutput",
    "roughSession",
    envir = asNamespace("gdiff"),
    function(session, ...) {
      withr::with_envvar(c(GDIFF_SMOOTH = "none"), gdiffGenerateOutput(...))
    }
  )
  sessions <- list(control = currentSession(), test = gdiffSession("roughSession"))
  expect_equal(
    gdiffExplain(gdiff(scatter(), device = smoothed, session = sessions))$detail,
    "rendering: same drawing"
  )

  devices <- list(control = pngDevice(), test = pngDevice(antialias = "none"))
  expect_equal(gdiffExplain(gdiff(scatter(), device = devices))$cause, "pixels")
  counter <- withr::local_tempfile(lines = "1")
  changesOnce <- function() {
    plot(1, main = readLines(counter))
    writeLines("2", counter)
  }
  expect_equal(gdiffExplain(gdiff(changesOnce))$cause, "pixels")
  sized <- function(...) function() plot(1, main = "Title", ...)
  resized <- function(...) gdiffExplain(versus(sized(cex.main = 0.63), sized(cex.main = 0.7), ...))
  expect_match(resized()$detail, "^style in the title: font size 7.56 -> 8.4")
  expect_equal(resized(session = localSession())$cause, "style")
  onlyOnPng <- function() {
    plot(1:14, 1:14, col = if (names(dev.cur()) %in% c("png", "quartz_off_screen")) 2 else 1)
  }
  expect_equal(gdiffExplain(versus(scatter(), onlyOnPng))$cause, "pixels")
})

test_that("a side that cannot be redrawn gives pixels", {
  inScratch()
  gdiffOutput(scatter(), "Control", "f")
  expect_equal(gdiffExplain(versus(NULL, scatter(main = "New")))$cause, "pixels")
  writeLines("New", "title")
  x <- versus(scatter(), function() plot(1:14, 1:14, main = readLines("title")))
  unlink("title")
  expect_equal(gdiffExplain(x)$cause, "pixels")
})

test_that("pixels alone show a shift, a replaced colour, a faint change, regions and size", {
  boxes <- function(x, fill = "red") {
    function() {
      grid::grid.rect(
        grid::unit(x, "bigpts"),
        0.5,
        1 / 12,
        1 / 12,
        gp = grid::gpar(fill = fill, col = NA)
      )
    }
  }
  byPixels <- function(..., device = pngDevice()) {
    detailOf(boxes(100), boxes(...), device, redraw = FALSE)
  }
  expect_equal(byPixels(103), "pixels: shifted by 3, 0 px")
  expect_equal(byPixels(100, "blue"), "pixels: #FF0000 -> #0000FF in 1 region, c(80, 220, 40, 40)")
  expect_match(byPixels(1:3 * 100, c("red", "blue", "green")), "changes in 2 regions")
  expect_match(byPixels(1:3 * 100, c("red", "#FEFEFE", "#FDFDFD")), "faint change, of up to 2")
  expect_equal(
    byPixels(100, device = list(control = pngDevice(), test = pngDevice(width = 500))),
    "size: 480x480 -> 500x480 px"
  )
})

test_that("a page that only moved names its counterpart", {
  pages <- function(...) {
    function() {
      for (y in c(...)) {
        plot(y)
      }
    }
  }
  for (device in list(pngDevice(), svgDevice(), portableDevice())) {
    details <- detailOf(pages(1, 2, 3), pages(1, 9, 2, 3), device)
    expect_equal(
      sub("[.][a-z]+;.*", "", details),
      c("page order: moved to f-003", "page order: moved to f-004")
    )
  }
  inScratch()
  for (dir in c("Control", "Test")) {
    dir.create(dir)
  }
  drawnOn(pdf, pages(1, 2))("Control/a.pdf")
  drawnOn(pdf, pages(2, 1))("Test/a.pdf")
  expect_equal(gdiffExplain(gdiffCompare())$cause, "page order")
})

test_that("two hundred differences print on one screen, most serious first", {
  inScratch()
  pages <- function(changed) {
    function() {
      for (i in 1:200) {
        grid::grid.newpage()
        grid::grid.text(
          paste(i, if (changed && i > 150) paste0("new", i)),
          gp = grid::gpar(col = if (changed && i <= 150) "red" else "black")
        )
      }
    }
  }
  why <- gdiffExplain(versus(pages(FALSE), pages(TRUE), device = pdfDevice(width = 1, height = 1)))
  expect_named(why, c("name", "cause", "detail", "group", "where"))
  expect_equal(why$group, c(rep(51, 150), 1:50))
  lines <- capture.output(why)
  expect_lt(length(lines), 40)
  expect_equal(
    grep("^[a-z]+:", lines, value = TRUE),
    c("text: 50 pictures in 50 groups, 39 not shown", "colour: 150 pictures")
  )
})

test_that("a long label is quoted where it changes", {
  long <- function(end) scatter(main = paste(strrep("word ", 14), end))
  expect_match(
    detailOf(long("one"), long("two")),
    '^text in the title: "[.]{3}.* one" -> "[.]{3}.* two"$'
  )
})

test_that("files that a later run replaced are neither explained nor plotted", {
  inScratch()
  x <- versus(scatter(), scatter(main = "New"), device = pdfDevice())
  versus(scatter(col = 2), scatter(col = 2), device = pdfDevice())
  expect_equal(gdiffExplain(x)$detail, "pixels: the files have changed since the comparison")
  expect_error(plot(x), class = "gdiff_error_stale")
})
