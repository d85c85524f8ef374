# Figures, and edits to them whose true explanation is known.
#
# An edit has `makes`, the findings that it must give, as "<cause> in <part>", and `may`, those
# that are also true of it. Edits that share a `slot` would undo or hide each other.
anEdit <- function(slot, change, makes, may = NULL, says = "", needs = NULL) {
  list(slot = slot, change = change, makes = makes, may = may, says = says, needs = needs)
}

aFigure <- function(figure, ...) list(figure = figure, has = c(...))

editedSystems <- function() {
  list(
    base = list(figures = baseFigures(), edits = baseEdits(), apply = modifyList, draw = drawBase),
    lattice = list(
      figures = latticeFigures(),
      edits = latticeEdits(),
      apply = modifyList,
      draw = function(figure) function() print(do.call(figure$plot, figure[-1]))
    ),
    ggplot2 = list(figures = ggFigures(), edits = ggEdits(), apply = `+`, draw = identity)
  )
}

baseFigures <- function() {
  figure <- function(plot, ...) {
    labels <- list(main = "Heading", xlab = "Across", ylab = "Upward")
    aFigure(list(plot = plot, args = labels, par = list(), legend = "topright"), ...)
  }
  list(
    scatter = figure(function(..., legend) plot(cars, ...), "limits", "numbers"),
    histogram = figure(function(..., legend) hist(faithful$waiting, ...), "limits"),
    boxes = figure(function(..., legend) boxplot(len ~ dose, ToothGrowth, ...), "limits"),
    bars = figure(function(..., legend) barplot(table(mtcars$carb), ...)),
    series = figure(
      function(..., legend) {
        matplot(1:12, cbind(1:12, 12:1 / 2, 5) + 10, type = "b", pch = 1:3, ...)
        legend(legend, c("one", "two", "three"), col = 1:3, lty = 1:3)
      },
      "limits",
      "legend"
    ),
    two = figure(function(..., legend) {
      par(mfrow = c(1, 2))
      plot(women, ...)
      plot(pressure, type = "l", ...)
    })
  )
}

drawBase <- function(figure) {
  function() {
    par(figure$par)
    do.call(figure$plot, c(figure$args, legend = figure$legend))
  }
}

baseEdits <- function() {
  args <- function(...) list(args = list(...))
  pars <- function(...) list(par = list(...))
  list(
    "left margin" = anEdit("margin", pars(mar = c(5.1, 7, 4.1, 2.1)), "layout"),
    "all margins" = anEdit("margin", pars(mar = c(6, 5, 3, 4)), "layout"),
    "outer margin" = anEdit("outer", pars(oma = c(1, 2, 0, 0)), "layout"),
    "title" = anEdit("title", args(main = "Other"), "text in title", says = '"Heading" -> "Other"'),
    "no title" = anEdit("title", args(main = ""), "elements in title", says = "Heading"),
    "two lines" = anEdit("title", args(main = "Heading\nand more"), "text in title", says = "more"),
    "y title" = anEdit("y", args(ylab = "Height"), "text in y axis", says = '"Upward" -> "Height"'),
    "no x title" = anEdit("x", args(xlab = ""), "elements in x axis", says = "Across"),
    "title size" = anEdit("title", args(cex.main = 2), "style in title", says = "-> [12]"),
    "subtitle" = anEdit("x", args(sub = "Source"), "elements in caption", says = "Source"),
    "level labels" = anEdit("y", args(las = 1), "geometry in y axis", "elements in y axis", "90"),
    "y limits" = anEdit("y", args(ylim = c(0, 150)), "layout in y axis", needs = "limits"),
    "log scale" = anEdit("y", args(log = "y"), "layout in y axis", needs = "numbers"),
    "legend" = anEdit("legend", list(legend = "bottomleft"), "geometry in legend", needs = "legend")
  )
}

latticeFigures <- function() {
  figure <- function(plot, x, data, ..., has = NULL) {
    labels <- list(main = "Heading", xlab = "Across", ylab = "Upward")
    aFigure(c(list(plot = plot, x = x, data = data, ...), labels), has)
  }
  list(
    scatter = figure(lattice::xyplot, mpg ~ wt, mtcars, has = "limits"),
    panels = figure(lattice::xyplot, mpg ~ wt | factor(cyl), mtcars, has = c("limits", "strips")),
    boxes = figure(lattice::bwplot, len ~ supp, ToothGrowth, has = "limits"),
    groups = figure(
      lattice::xyplot,
      Sepal.Length ~ Petal.Length,
      iris,
      groups = quote(Species),
      auto.key = list(space = "right"),
      has = "legend"
    )
  )
}

latticeEdits <- function() {
  settings <- function(...) list(par.settings = list(...))
  key <- function(...) list(auto.key = list(...))
  list(
    "padding" = anEdit("margin", settings(layout.widths = list(left.padding = 9)), "layout"),
    "aspect" = anEdit("aspect", list(aspect = 0.5), "layout"),
    "no title" = anEdit("title", list(main = NULL), "elements in title", says = "Heading"),
    "subtitle" = anEdit("sub", list(sub = "Source"), "elements in caption", says = "Source"),
    "two lines" = anEdit(
      "y",
      list(ylab = "Miles\nper gallon"),
      "text in y axis",
      says = "Miles per"
    ),
    "no x title" = anEdit("sub", list(xlab = ""), "elements in x axis", says = "Across"),
    "label size" = anEdit("y", list(scales = list(y = list(cex = 1.3))), "style in y axis"),
    "turned labels" = anEdit("x", list(scales = list(x = list(rot = 45))), "geometry in x axis"),
    "y limits" = anEdit("y", list(ylim = c(-5, 70)), "layout in y axis", needs = "limits"),
    "key" = anEdit("legend", key(space = "bottom"), "geometry in legend", needs = "legend"),
    "key title" = anEdit("legend", key(title = "Iris"), "elements in legend", needs = "legend"),
    "strip size" = anEdit(
      "strip",
      list(par.strip.text = list(cex = 1.5)),
      "style in strip",
      needs = "strips"
    )
  )
}

ggFigures <- function() {
  withr::local_package("ggplot2")
  figure <- function(plot, ...) {
    aFigure(plot + labs(title = "Heading", x = "Across", y = "Upward"), ...)
  }
  list(
    facets = figure(
      ggplot(mpg, aes(displ, hwy, colour = drv)) + geom_point() + facet_wrap(~year),
      c("legend", "strips", "numbers", "ticks")
    ),
    bars = figure(ggplot(mpg, aes(class, fill = drv)) + geom_bar() + theme_bw(), "legend", "ticks"),
    line = figure(ggplot(pressure, aes(temperature, pressure)) + geom_line() + theme_minimal()),
    boxes = figure(ggplot(mpg, aes(drv, hwy)) + geom_boxplot() + theme_classic(), "ticks"),
    gradient = figure(
      ggplot(mtcars, aes(wt, mpg, colour = hp)) + geom_point() + geom_text(aes(label = cyl)),
      c("legend", "numbers", "ticks")
    )
  )
}

ggEdits <- function() {
  withr::local_package("ggplot2")
  sized <- function(size) element_text(size = size)
  legend <- function(change, makes, says = "") {
    anEdit("legend", change, makes, says = says, needs = "legend")
  }
  list(
    "margin" = anEdit("margin", theme(plot.margin = margin(20, 30, 10, 25)), "layout"),
    "aspect" = anEdit("aspect", theme(aspect.ratio = 0.45), "layout"),
    "spacing" = anEdit("strip", theme(panel.spacing = unit(25, "pt")), "layout", needs = "strips"),
    "no title" = anEdit("title", labs(title = NULL), "elements in title", says = '"Heading"'),
    "subtitle" = anEdit("title", labs(subtitle = "More"), "elements in title", says = '"More"'),
    "caption" = anEdit("caption", labs(caption = "Source"), "elements in caption", says = "Source"),
    "title size" = anEdit("title", theme(plot.title = sized(20)), "style in title", says = "-> 20"),
    "centred" = anEdit("title", theme(plot.title = element_text(hjust = 0.5)), "geometry in title"),
    "no y title" = anEdit("y title", labs(y = NULL), "elements in y axis", says = '"Upward"'),
    "two lines" = anEdit("x title", labs(x = "Across\nthe page"), "text in x axis", says = "page"),
    "label size" = anEdit("y", theme(axis.text.y = sized(14)), "style in y axis", says = "-> 14"),
    "no labels" = anEdit("y", theme(axis.text.y = element_blank()), "elements in y axis"),
    "turned labels" = anEdit(
      "x",
      theme(axis.text.x = element_text(angle = 45, hjust = 1)),
      "geometry in x axis",
      says = "-> 45"
    ),
    "long ticks" = anEdit(
      "x",
      theme(axis.ticks.length.x = unit(9, "pt")),
      "geometry in x axis",
      needs = "ticks"
    ),
    "y limits" = anEdit("y", expand_limits(y = c(-20, 900)), "layout in y axis"),
    "log scale" = anEdit("y", scale_y_log10(), "layout in y axis", needs = "numbers"),
    "units" = anEdit(
      "y",
      scale_y_continuous(labels = function(y) paste(y, "units")),
      "text in y axis",
      says = "units"
    ),
    "breaks" = anEdit(
      "x",
      scale_x_continuous(breaks = c(2, 4)),
      "elements in x axis",
      needs = "numbers"
    ),
    "legend below" = legend(theme(legend.position = "bottom"), "geometry in legend", "bottom"),
    "legend left" = legend(theme(legend.position = "left"), "geometry in legend", "left"),
    "no legend" = legend(theme(legend.position = "none"), "elements in legend"),
    "legend title" = legend(labs(colour = "Long name", fill = "Long name"), "text in legend"),
    "legend size" = legend(theme(legend.text = sized(14)), "style in legend", "-> 14"),
    "strip size" = anEdit(
      "strip",
      theme(strip.text = sized(16)),
      "style in strip",
      needs = "strips"
    )
  )
}

# Each edit alone on `each` figures that it suits, and `pairs` pairs of edits, for one system.
chooseEdits <- function(system, each, pairs) {
  suited <- function(edits) {
    needs <- unlist(lapply(system$edits[edits], `[[`, "needs"))
    names(Filter(function(figure) all(needs %in% figure$has), system$figures))
  }
  some <- function(x, n) x[sample.int(length(x), min(n, length(x)))]
  isApart <- function(edits) !anyDuplicated(vapply(system$edits[edits], `[[`, "", "slot"))
  two <- Filter(isApart, combn(names(system$edits), 2, simplify = FALSE))
  on <- function(edits, n) {
    lapply(some(suited(edits), n), function(f) list(figure = f, edits = edits))
  }
  unlist(c(lapply(names(system$edits), on, each), lapply(some(two, pairs), on, 1)), FALSE)
}

# Draws and explains the `cases`. Says of each whether it names a change that was not made, and
# whether it gives every change that was.
explainEdits <- function(system, cases, device = portableDevice()) {
  draw <- function(figure, name) {
    dir <- tempfile(tmpdir = ".")
    suppressMessages(suppressWarnings(gdiffOutput(system$draw(figure), dir, name, device = device)))
  }
  controls <- lapply(system$figures, function(own) draw(own$figure, "control"))
  pairs <- Map(cases, seq_along(cases), f = function(case, i) {
    changes <- lapply(system$edits[case$edits], `[[`, "change")
    edited <- Reduce(system$apply, changes, system$figures[[case$figure]]$figure)
    filePair(
      paste(case$figure, toString(case$edits)),
      controls[[case$figure]],
      draw(edited, "test")
    )
  })
  why <- gdiffExplain(comparePairs(pairs, readSettings(list(), argumentNames$compare)))
  edits <- lapply(cases[match(why$name, vapply(pairs, `[[`, "", "name"))], function(case) {
    system$edits[case$edits]
  })
  verdicts <- mapply(edits, why$detail, FUN = function(edits, detail) {
    all <- function(field) unlist(lapply(edits, `[[`, field))
    found <- clausesOf(detail)
    wanted <- setdiff(all("makes"), if (length(edits) > 1) "layout")
    isSaid <- vapply(all("says"), grepl, NA, detail)
    c(
      invents = length(setdiff(found, c("layout", all("makes"), all("may")))) > 0,
      right = length(setdiff(wanted, found)) == 0 && !FALSE %in% isSaid
    )
  })
  data.frame(name = why$name, detail = why$detail, t(verdicts))
}

# The headings of a detail's clauses, without articles, numbers or plurals.
clausesOf <- function(detail) {
  headings <- sub(":.*", "", strsplit(detail, "; ", fixed = TRUE)[[1]])
  headings <- gsub("the |[0-9]+,? ?|and ", "", sub("axes", "axis", headings))
  headings <- sub("(panel|strip|title|legend|caption)s", "\\1", trimws(headings))
  sub("layout in panel", "layout", headings)
}
