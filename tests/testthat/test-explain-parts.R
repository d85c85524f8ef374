whyOf <- function(control, test, device = portableDevice(format = "svg")) {
  inScratch()
  gdiffExplain(versus(control, test, device = device))
}

# A figure that runs `code`, after `par()` has been given `...`.
drawing <- function(code, ...) {
  code <- substitute(code)
  env <- parent.frame()
  function() {
    par(list(...))
    eval(code, env)
    invisible()
  }
}
wide <- c(5.1, 6.1, 4.1, 2.1)

test_that("what merely followed is one finding, on each device", {
  for (device in list(portableDevice(), pdfDevice(), pngDevice())) {
    why <- whyOf(drawing(plot(cars)), drawing(plot(cars), mar = wide), device)
    expect_equal(why$cause, "layout")
    expect_equal(why$detail, "layout: the panel is 29 pt narrower")
    expect_equal(why$where, "panel, margin")
  }
})

test_that("one point is found beside a change of margin, in its own panel", {
  panels <- function(dist, ...) {
    drawing(mfrow = c(1, 2), ..., {
      plot(women)
      plot(cars$speed, dist, ylim = c(0, 130))
    })
  }
  why <- whyOf(panels(cars$dist), panels(replace(cars$dist, 9, 44), mar = wide))
  expect_equal(why$where, "panel 2")
  expect_equal(
    why$detail,
    "geometry in panel 2: 1 point moved, by 16 pt; layout: the panels are 29 pt narrower"
  )
})

test_that("a new scale gives its labels, and hides no change to the data", {
  fitted <- function(...) {
    drawing({
      plot(cars, ...)
      abline(-17, 4)
      grid()
    })
  }
  expect_equal(
    whyOf(fitted(), fitted(xlim = c(0, 40)))$detail,
    "layout in the x axis: rescaled, labels [5, 10, 15, 20, 25] -> [0, 10, 20, 30, 40]"
  )
  expect_match(
    whyOf(drawing(hist(precip)), drawing(hist(precip, ylim = c(5, 12))))$detail,
    "^(elements in the panel: [^;]*out of view; )?layout in the y axis: [^;]*$"
  )
  bars <- function(b) drawing(barplot(c(a = 1, b = b, c = 2)))
  expect_match(whyOf(bars(3), bars(5))$detail, "^geometry in the panel: 1 shape reshaped")
  tallest <- function(top) drawing(plot(c(1:20, top), ylab = ""))
  expect_match(whyOf(tallest(30), tallest(40))$detail, "^geometry in the panel: 1 point moved")
  shifted <- function(by) drawing(plot(cars + by, xlim = c(0, 30), ylim = c(0, 130)))
  expect_match(whyOf(shifted(0), shifted(1))$detail, "^geometry in the panel: 50 points moved")
})

test_that("a cloud is matched by order, unless the order has changed", {
  withr::local_seed(1)
  x <- runif(5000)
  y <- runif(5000)
  cloud <- function(x, y) drawing(plot(x, y, xlim = 0:1, ylim = 0:1, pch = 16))
  explained <- function(x2, y2) whyOf(cloud(x, y), cloud(x2, y2))$detail
  nudged <- x + runif(5000, 0.001, 0.005)
  expect_equal(explained(nudged, y), "geometry in the panel: 5000 points moved, by up to 1.9 pt")
  expect_equal(
    explained(rev(x), rev(y)),
    "elements in the panel: the same shapes are drawn in another order"
  )
  resized <- drawing(plot(nudged, y, xlab = "x", xlim = 0:1, ylim = 0:1, pch = 16), mar = wide)
  expect_match(whyOf(cloud(x, y), resized)$detail, ": 49[0-9]+ points moved, by up to 1.8 pt; lay")
  expect_equal(explained(rev(nudged), rev(y)), "geometry in the panel: 5000 points moved")
  expect_equal(explained(x[-(7:9)], y[-(7:9)]), "elements in the panel: 3 points removed")
  expect_equal(explained(nudged[-1], y[-1]), "elements in the panel: 4999 points in place of 5000")
})

test_that("a turn is an angle, and another symbol is no new element", {
  turned <- function(angle) function() grid::grid.text("label", rot = angle)
  why <- whyOf(turned(45), turned(90), pdfDevice())
  expect_equal(why$detail, 'geometry: angle 45\u00b0 -> 90\u00b0 in "label"')
  expect_equal(why$where, NA_character_)
  expect_equal(
    whyOf(drawing(plot(cars)), drawing(plot(cars, pch = 3)))$detail,
    "geometry in the panel: 50 points changed symbol"
  )
})

test_that("running text is compared as words, across lines and pages", {
  book <- function(words) {
    lines <- strwrap(paste(words, collapse = " "), 60)
    pages <- split(lines, (seq_along(lines) - 1) %/% 10)
    function() {
      for (page in seq_along(pages)) {
        grid::grid.newpage()
        grid::grid.text(paste(pages[[page]], collapse = "\n"), 0.1, 0.9, just = c("left", "top"))
        grid::grid.text(page, y = 0.05)
      }
    }
  }
  explained <- function(edited) {
    inScratch()
    drawnOn(pdf, book(words))("old.pdf")
    drawnOn(pdf, book(edited))("new.pdf")
    gdiffExplain(gdiffCompare("old.pdf", "new.pdf"))$detail
  }
  words <- paste0("word", 1:200)
  expect_equal(
    explained(append(words, "an extra phrase of some length", 3)),
    'text: "an extra phrase of some length" inserted after "word3" (page 1)'
  )
  expect_equal(
    explained(words[-(95:97)]),
    'text: "word95 word96 word97" deleted after "word94" (page 2)'
  )
})

test_that("words that are set apart by gaps, with no spaces, are still words", {
  inScratch()
  font <- "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
  page <- function(...) {
    lines <- sprintf("[(%s)] TJ 0 -6 Td", gsub(" ", ") -333 (", c(...)))
    onePage(paste("BT /F 5 Tf 5 90 Td", paste(lines, collapse = " "), "ET"), font)
  }
  page("one two three four five", "six seven eight nine ten")("old.pdf")
  page("one two more three four", "five six seven eight nine", "ten")("new.pdf")
  expect_equal(
    gdiffExplain(gdiffCompare("old.pdf", "new.pdf"))$detail,
    'text: "more" inserted after "two"'
  )
})

test_that("a page that moved and changed is explained against its counterpart", {
  control <- function() {
    plot(cars)
    hist(precip)
    plot(women)
  }
  test <- function() {
    plot(1:3)
    plot(cars)
    hist(precip, xlab = "Rain")
    plot(women)
  }
  for (device in list(portableDevice(), pngDevice())) {
    why <- whyOf(control, test, device)
    expect_equal(why$cause, c("page order", "page order", "text, page order"))
    expect_match(why$detail[3], 'x axis: "precip" -> "Rain" (since f-002.png)', fixed = TRUE)
  }
})

test_that("a group is one change in one kind of part, whatever a plot lacks", {
  pages <- function(changed) {
    function() {
      size <- if (changed) 1.5 else 1
      for (n in 5:7) {
        plot(1:n, type = "l", lwd = size)
      }
      plot(1:4, cex.lab = size, main = "Both", cex.main = size)
      plot(4:1, cex.lab = size, ylab = "No title")
      plot(1:9, cex.lab = size, main = "Same size", cex.main = 1, col.main = 1 + changed)
      plot(c(1, 9, 2 * size), cex.lab = size, ylab = "y")
    }
  }
  why <- whyOf(pages(FALSE), pages(TRUE))
  expect_equal(match(why$group, unique(why$group)), c(1, 1, 1, 2, 2, 3, 4))
  expect_output(
    print(why[4:5, ], groups = 9),
    "style in the title, x axis and y axis: font size 12 -> 18\n"
  )
})

test_that("the clips that cairo puts around single lines are no panels", {
  needsPackage("ggplot2")
  needs(capabilities("cairo"), "cairo")
  chart <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg, colour = factor(am))) +
    ggplot2::geom_point() +
    ggplot2::facet_wrap(~vs)
  below <- chart + ggplot2::theme(legend.position = "bottom")
  expect_match(
    whyOf(chart, below, cairo_pdf_device())$detail,
    "^geometry in the legend: moved from the right to the bottom; layout: the panels are [^;]*$"
  )
})

test_that("a picture with no known parts joins the group with its change", {
  pages <- function(colour) {
    function() {
      plot(cars, col = colour)
      grid::grid.newpage()
      grid::grid.circle(gp = grid::gpar(col = colour))
    }
  }
  why <- whyOf(pages("red"), pages("blue"))
  expect_equal(why$where, c("panel", NA))
  expect_equal(why$group, c(1, 1))
})

test_that("a slanted label has its exact size", {
  sized <- function(size) {
    function() grid::grid.text("label", rot = 30, gp = grid::gpar(fontsize = size))
  }
  expect_equal(whyOf(sized(7.56), sized(8.4))$detail, 'style: font size 7.56 -> 8.4 in "label"')
  expect_match(whyOf(sized(12), sized(14), pdfDevice())$detail, "font size 12 -> 14 in")
})

test_that("categories that are renamed over the same data are text, and sorted ones are layout", {
  bars <- function(names, heights = c(3, 5, 7, 2)) drawing(barplot(heights, names.arg = names))
  expect_equal(
    whyOf(bars(c("a", "b", "c", "d")), bars(c("b", "a", "c", "d")))$detail,
    'text in the x axis: "a" -> "b", "b" -> "a"'
  )
  expect_equal(whyOf(bars(paste0("Q", 1:4)), bars(paste0("Q", 2:5)))$cause, "text")
  sorted <- bars(c("d", "a", "b", "c"), c(2, 3, 5, 7))
  expect_equal(whyOf(bars(c("a", "b", "c", "d")), sorted)$cause, "layout")
})

test_that("swapped labels are text, in strips and in a legend that also moved", {
  needsPackage("ggplot2")
  withr::local_package("ggplot2")
  chart <- ggplot(mtcars, aes(wt, mpg)) + geom_point()
  faceted <- function(...) chart + facet_wrap(~am, labeller = as_labeller(setNames(c(...), 0:1)))
  expect_equal(
    whyOf(faceted("auto", "manual"), faceted("manual", "auto"))$where,
    "strip 1, strip 2"
  )
  keyed <- function(...) chart + aes(colour = factor(am)) + scale_colour_discrete(labels = c(...))
  below <- keyed("auto", "manual") + theme(legend.position = "bottom")
  explained <- function(test) whyOf(keyed("auto", "manual"), test)$detail
  expect_match(
    explained(keyed("manual", "auto") + theme(legend.position = "bottom")),
    '^text in the legend: "auto" -> "manual", "manual" -> "auto"; geometry in the legend: moved'
  )
  expect_match(explained(below + guides(colour = guide_legend(reverse = TRUE))), "another order")
  larger <- guides(colour = guide_legend(override.aes = list(size = 5)))
  expect_match(explained(below + larger), "size [0-9.]+ pt -> ")
  expect_equal(whyOf(chart + labs(tag = "A"), chart + labs(tag = "B"))$where, "title")
})

test_that("labels that hang out of a panel are its own", {
  tree <- hclust(dist(USArrests[1:10, ]))
  why <- whyOf(drawing(plot(tree)), drawing(plot(tree, hang = -1)))
  expect_no_match(why$detail, "text|added|removed|x axis|caption")
})

test_that("a label beside a tick is not taken for the panel above it", {
  needsPackage("lattice")
  panels <- function(...) lattice::xyplot(mpg ~ wt | factor(cyl), mtcars, layout = c(2, 2), ...)
  expect_equal(whyOf(panels(), panels(as.table = TRUE))$cause, "layout")
})

test_that("a line through other data has not kept its place", {
  line <- function(y) drawing(plot(y, type = "l", ylab = ""))
  why <- whyOf(line(c(1, 5, 2, 4)), line(c(30, 10, 70, 20)))
  expect_match(why$detail, "^elements in the panel: 1 line removed or now out of view")
  expect_no_match(why$detail, "kept their places")
})

test_that("axes that are rescaled in unlike ways are in different groups", {
  control <- function() {
    for (i in 1:5) {
      plot(cars, main = i)
    }
  }
  test <- function() {
    plot(cars, main = 1, ylim = c(0, 150))
    plot(cars, main = 2, ylim = c(0, 300))
    plot(cars, main = 3, ylim = c(120, 2))
    plot(cars, main = 4, log = "y")
    plot(transform(cars, dist = dist + 10), main = 5)
  }
  why <- whyOf(control, test)
  expect_equal(match(why$group, unique(why$group)), c(1, 1, 2, 3, 4))
  expect_match(why$detail[5], "while the contents kept their places")
})
