# The portable device in other sessions.

# Forty figures, a page each.
gallery <- inWorkspace(function() {
  library(grid)
  # R 4.0 changed the default.
  palette(c("black", "red", "green3", "blue"))
  figures <- expression(
    plot(cars),
    hist(precip, col = "grey"),
    barplot(VADeaths, legend.text = TRUE),
    boxplot(len ~ dose, ToothGrowth, col = "grey"),
    pie(1:5),
    fourfoldplot(UCBAdmissions),
    image(volcano),
    contour(volcano),
    persp(volcano, shade = 0.5),
    filled.contour(volcano),
    pairs(iris[1:3], col = iris$Species),
    mosaicplot(Titanic),
    stars(mtcars[1:6, 1:5]),
    sunflowerplot(iris[3:4]),
    stripchart(len ~ dose, ToothGrowth),
    plot(AirPassengers, log = "y"),
    matplot(outer(1:5, 1:4), type = "b"),
    qqnorm(precip),
    curve(sin, -9, 9, lty = 2, ylim = c(-0.5, 0.5)),
    plot(hclust(dist(USArrests[1:9, ]))),
    plot(0:25, pch = 0:25, bg = "gold", cex = 2),
    plot(1, main = expression(sqrt(frac(alpha, 2)))),
    symbols(1:3, 1:3, circles = 1:3, bg = "#FF000040"),
    coplot(mpg ~ wt | factor(cyl), mtcars),
    plot(1, main = "x \u2265 \u03b1, \u0416\u0443\u043a, \u65e5\u672c", family = "serif"),
    plot(ecdf(precip)),
    acf(lh),
    plot(as.raster(matrix(0:5 / 5, 2))),
    grid.circle(r = 1:3 / 7),
    grid.text(month.name[1:3], 1:3 / 4, rot = 30, gp = gpar(fontface = 2:4)),
    grid.roundrect(width = 0.5),
    grid.curve(0.1, 0.1, 0.9, 0.9, arrow = arrow()),
    grid.bezier(c(0, 0.5, 1, 0.5), c(0.5, 1, 0.5, 0)),
    grid.polygon(gp = gpar(fill = "tan")),
    grid.xaxis(vp = viewport(width = 0.7, height = 0.5)),
    grid.show.layout(grid.layout(2, 3)),
    plot(
      1,
      main = "Caf\u00e9 na\u00efve, Vi\u1ec7t Nam \u2605 \u2713",
      xlab = "\u0428\u0438\u0440\u0438\u043d\u0430"
    ),
    plot(
      1:3,
      main = "\u00cd\u00ed\u00ed \u0428\u0428",
      pch = c("\u00e9", "\u0416", "a"),
      family = "Fira Mono"
    ),
    plot(1, xlab = expression(Delta * Omega + mu %+-% bgroup("(", atop(x, y), ")"))),
    plot(cars, type = "l", lty = 4, xlim = c(10, 15))
  )
  for (figure in figures) {
    if (startsWith(format(figure)[1], "grid.") && !startsWith(format(figure)[1], "grid.show")) {
      grid.newpage()
    }
    eval(figure)
  }
})

test_that("forty figures pass in every R and in a container, whichever records them", {
  skip_if_not(l10n_info()[["UTF-8"]])
  versions <- c("3.6.1", "4.5", "4.6.1")
  sessions <- c(
    list(currentSession(), dockerSession(dockerImage(), network = "none")),
    lapply(versions, function(version) localSession(Rpath = otherRscript(version)))
  )
  names(sessions) <- c("here", "container", versions)
  inScratch()
  for (name in names(sessions)) {
    gdiffOutput(gallery, name, device = portableDevice(format = "svg"), session = sessions[[name]])
  }
  for (pair in utils::combn(names(sessions), 2, simplify = FALSE)) {
    rows <- rowsOf(gdiffCompare(pair[1], pair[2], metric = drawingMetric()))
    expect_equal(nrow(rows), 40)
    failed <- rows$name[!rows$status %in% c("identical", "tolerated")]
    expect_equal(failed, character(), label = toString(pair))
  }
})

test_that("a session that can neither load nor build the recorder names the ways out", {
  session <- localSession(Rpath = otherRscript("3.5.1"))
  inScratch()
  withr::local_envvar(MAKE = "false")
  expect_error(
    gdiffOutput(function() plot(1), "out", device = portableDevice(), session = session),
    "built for this R \\(3.5.1.*C compiler.*pdfDevice",
    class = "gdiff_error_session"
  )
})

test_that("what a later graphics engine adds is an error", {
  needsTime()
  inScratch()
  # Built like this, the recorder takes this R's engine for a later one.
  device <- portableDevice()
  recorder <- the$recorder
  recorder$path <- ""
  recorder$source <- c(charToRaw("#define NEWEST_ENGINE 14\n"), recorder$source)
  device$prepare <- standalone(
    NULL,
    as.call(list(`environment<-`(loadRecorder, baseenv()), recorder))
  )
  class(device) <- "gdiffDevice"
  draw <- function(figure) {
    gdiffOutput(figure, "out", "f", device = device, session = localSession())
  }
  expect_length(draw(function() plot(1)), 1)
  later <- list(
    function() grid::grid.stroke(grid::rectGrob()),
    function() grid::grid.rect(gp = grid::gpar(fill = grid::linearGradient()))
  )
  for (figure in later) {
    expect_error(draw(figure), "cannot record. Upgrade gdiff")
  }
})
