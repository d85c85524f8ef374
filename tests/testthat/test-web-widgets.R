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

test_that("a widget with no binding is a failed job", {
  inSite()
  needsPackage("htmlwidgets")
  widget <- htmlwidgets::createWidget("absent", list(a = 1), package = "htmlwidgets")
  expect_match(failuresOf(widget), "the widget absent has no JavaScript binding")
})

test_that("tags and gt tables are figures, and are pictured whole", {
  inSite()
  needsPackage("htmltools", "gt")
  long <- function(last) htmltools::tagList(htmltools::div(style = "height: 900px"), last)
  expect_equal(statusOf(versus(long("a"), long("b"))), "different")
  wide <- function(last) smallPage(gt::gt(data.frame(as.list(1:12), last = last)))
  expect_equal(statusOf(versus(wide("a"), wide("b"))), "different")
})

# Its button sets the colour of a slow plot. It writes the id of its process to a file.
paintingApp <- function(colour) {
  force(colour)
  ui <- shiny::fluidPage(shiny::actionButton("paint", "Paint"), shiny::plotOutput("plot"))
  shiny::shinyApp(ui, function(input, output) {
    cat(Sys.getpid(), "\n", file = "pids", append = TRUE)
    output$plot <- shiny::renderPlot({
      Sys.sleep(0.5)
      par(bg = if (input$paint > 0) colour else "white")
      plot(1)
    })
  })
}

test_that("a Shiny app runs in a process of its own, which is then stopped", {
  inSite()
  needsPackage("shiny", "ps")
  painted <- function(colour) webPage(paintingApp(colour), webClick("#paint"), selector = "#plot")
  x <- versus(painted("green"), painted("red"))
  expect_equal(c(colourAt(x$controlFiles), colourAt(x$testFiles)), c("#00FF00", "#FF0000"))
  pids <- scan("pids", quiet = TRUE)
  expect_length(setdiff(pids, ps::ps_pids()), 2)
})

test_that("a Shiny app that cannot start, or that fails later, gives the cause", {
  inSite()
  needsPackage("shiny")
  app <- shiny::shinyApp("", function(input, output) NULL, function() stop("no database"))
  expect_error(picturesOf(app), "did not start.*no database", class = "gdiff_error_figure")
  dir.create("app")
  writeLines("shiny::shinyApp('A', function(input, output) stop('no table'))", "app/app.R")
  app <- suppressMessages(shiny::shinyAppDir("app"))
  expect_match(failuresOf(app), "no table.*has disconnected")
})
