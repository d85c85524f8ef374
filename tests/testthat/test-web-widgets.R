plotlyPoints <- function(tip, type = "scatter", ...) {
  plotly::plot_ly(
    x = 1:3,
    y = c(2, 1, 3),
    text = tip,
    hoverinfo = "text",
    type = type,
    mode = "markers",
    ...
  )
}

test_that("a change in a plotly tooltip shows only under the mouse", {
  inSite()
  needsPackage("plotly")
  hovered <- function(tip) webPage(plotlyPoints(tip), webHover(".point"))
  expect_equal(rowsOf(versus(plotlyPoints("Oak"), plotlyPoints("Elm")))$message, NA_character_)
  expect_equal(statusOf(gdiffCompare()), "identical")
  expect_equal(statusOf(versus(hovered("Oak"), hovered("Oak"))), "identical")
  expect_equal(statusOf(versus(hovered("Oak"), hovered("Elm"))), "different")
})

test_that("a widget fills its viewport, and WebGL is drawn", {
  inSite()
  needsPackage("plotly")
  widget <- plotly::layout(plotlyPoints("Oak", "scattergl", width = 300), paper_bgcolor = "#00ff00")
  file <- picturesOf(webPage(widget, viewports = c(500, 700)))
  expect_equal(c(colourAt(file, 0, 0), colourAt(file, 499, 699)), rep("#00FF00", 2))
  expect_true("#1F77B4" %in% substr(grDevices::as.raster(png::readPNG(file)), 1, 7))
})

test_that("a widget whose script fails is a failed job", {
  inSite()
  needsPackage("plotly")
  widget <- htmlwidgets::onRender(plotlyPoints("Oak"), "function() { addLegend() }")
  expect_match(failuresOf(widget), "addLegend is not defined")
})

# Serves an app in a process of its own, and returns its URL. Its button sets a slow plot's colour.
localShinyApp <- function(colour, env = parent.frame()) {
  port <- httpuv::randomPort()
  app <- processx::process$new(
    file.path(R.home("bin"), "Rscript"),
    c("shiny-app.R", port, colour),
    stderr = "|"
  )
  withr::defer(app$kill(), env)
  while (app$is_alive() && !any(grepl("Listening", app$read_error_lines()))) {
    app$poll_io(1000)
  }
  sprintf("http://127.0.0.1:%d/", port)
}

test_that("a change in a Shiny app's answer to a click is caught", {
  inSite()
  needsPackage("shiny")
  urls <- c(localShinyApp("green"), localShinyApp("red"))
  pages <- lapply(urls, webPage, webClick("#paint"), selector = "#plot")
  x <- versus(pages[[1]], pages[[2]])
  expect_equal(statusOf(x), "different")
  expect_equal(c(colourAt(x$controlFiles), colourAt(x$testFiles)), c("#00FF00", "#FF0000"))
  expect_equal(statusOf(versus(webPage(urls[1]), webPage(urls[2]))), "identical")
})
