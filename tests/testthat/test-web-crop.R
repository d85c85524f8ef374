# The size and the colours of each picture.
describePictures <- function(files) {
  vapply(files, FUN.VALUE = "", function(file) {
    colours <- substr(grDevices::as.raster(png::readPNG(file)), 1, 7)
    paste(c(sizeOfPicture(file), unique(c(colours))), collapse = " ")
  })
}

expectAllGreen <- function(files, size, count) {
  expected <- rep(paste(size[1], size[2], "#00FF00"), count)
  expect_equal(describePictures(files), stats::setNames(expected, files))
}

div <- function(style, ..., id = "b") {
  paste0(sprintf("<div id=%s style='%s'>", id, style), paste0(c(...), collapse = ""), "</div>")
}

gap <- div("height: 400px")

test_that("a selector's picture shows all of its element, and nothing over it", {
  inSite()
  box <- div("width: 300px; height: 260px; background: #0f0", id = "a")
  bar <- "left: 0; right: 0; height: 90px; background: red; z-index: 1; pointer-events: none"
  fromSheet <- "content: ''; position: fixed; top: 0"
  pages <- htmlFiles(
    top = box,
    below = c(gap, box, gap),
    fraction = c(gap, div("width: 300px; height: 259.3px", id = "a"), "<script>green()</script>"),
    reversed = c("<script>document.dir = 'rtl'</script>", box),
    fixedBars = c(div(paste("position: fixed; top: 0;", bar)), gap, box, gap),
    footer = c(div(paste("position: fixed; bottom: 0;", bar)), box),
    styledBar = c(sprintf("<style>body::after { %s; %s }</style>", bar, fromSheet), box),
    stickyBar = c(div(paste("position: sticky; top: 0;", bar)), gap, box, gap),
    backdrop = c(
      div("position: fixed; inset: 0; z-index: -1; background: #0f0"),
      gap,
      div("width: 300px; height: 260px", id = "a")
    ),
    panel = div("height: 99px; width: 99px; overflow: auto", gap, box),
    hidden = div("height: 50px; overflow: hidden", div("height: 70px; overflow: clip", box)),
    overflowing = div("width: 99px; height: 9px", sub("id=a", "", box), id = "a"),
    dialog = div("position: fixed; inset: 9px; overflow: auto", box),
    scroller = div("width: 99px; height: 99px; overflow: auto", sub("id=a", "", box), id = "a"),
    centred = c("<dialog id=d>", box, "</dialog><script>d.showModal()</script>")
  )
  expectAllGreen(picturesOf(smallPage(pages, selector = "#a")), c(300, 260), length(pages))
})

test_that("an overlay shows in an element's picture, and so does what lies under it", {
  inSite()
  box <- function(colour) div(paste("height: 99px; background:", colour), id = "a")
  screen <- div("position: fixed; inset: 0; background: white")
  pages <- htmlFiles(a = box("red"), b = c(box("red"), screen), c = c(box("blue"), screen))
  expect_length(unique(describePictures(picturesOf(smallPage(pages, selector = "#a")))), 3)
})

test_that("an element that cannot be shown whole fails", {
  inSite()
  page <- htmlFile("a", div("clip-path: inset(0 0 50% 0)", div("height: 99px", "A", id = "a")))
  expect_match(failuresOf(smallPage(page, selector = "#a")), "'#a' is cut off")
})

test_that("a whole page shows what is drawn only while it is in view", {
  inSite()
  green <- div("height: 400px; background: #0f0")
  last <- function(style = "") div(paste("height: 50px;", style), id = "a")
  writeLines(
    "<svg xmlns='http://www.w3.org/2000/svg'><rect width='200' height='50' fill='#0f0'/></svg>",
    "green.svg"
  )
  pages <- htmlFiles(
    lazy = c(green, "<img loading=lazy style='display: block' width=200 height=50 src=green.svg>"),
    deferred = c(green, div("content-visibility: auto", last("background: #0f0"))),
    observed = c(
      last(),
      green,
      "<script>a.before(b); new IntersectionObserver(([entry]) =>",
      "  setTimeout(() => a.style.background = entry.isIntersecting ? '#0f0' : '', 300)",
      ").observe(a)</script>"
    ),
    scrolled = c(
      green,
      last(),
      "<script>onscroll = () =>",
      "  a.style.background = a.getBoundingClientRect().top < 140 ? '#0f0' : ''</script>"
    ),
    dashboard = div("height: 100vh; overflow: auto", green, last("background: #0f0")),
    body = c(
      "<style>html, body { height: 100%; overflow: auto }</style>",
      green,
      last("background: #0f0")
    )
  )
  expectAllGreen(picturesOf(smallPage(pages, selector = "html")), c(200, 450), length(pages))
})

test_that("a whole page has each bar once, and keeps the hover", {
  inSite()
  bar <- "left: 0; right: 0; height: 20px; background:"
  page <- htmlFile(
    "a",
    "<style>#a:hover + div { background: #0f0 }</style>",
    div(paste("position: sticky; top: 0;", bar, "red")),
    div(paste("position: fixed; bottom: 0;", bar, "blue")),
    div("height: 30px", id = "a"),
    gap
  )
  column <- png::readPNG(picturesOf(smallPage(page, webHover("#a"), selector = "html")))[, 9, ]
  runs <- rle(grDevices::rgb(column))
  expect_equal(runs$values, c("#FF0000", "#FFFFFF", "#00FF00", "#0000FF"))
  expect_equal(runs$lengths, c(20, 30, 380, 20))
})

test_that("what a step brings up over the element is in its picture", {
  inSite()
  page <- htmlFile(
    "a",
    "<div id=a style='height: 99px' onclick='tip.hidden = false'></div>",
    "<div id=tip hidden style='position: fixed; inset: 0; background: #0f0'></div>"
  )
  expectAllGreen(picturesOf(smallPage(page, webClick("#a"), selector = "#a")), c(200, 99), 1)
})

test_that("a viewport too large for one message is taken in bands", {
  inSite()
  page <- htmlFile("a", div("height: 2599px"), div("height: 1px; background: #0f0"))
  file <- picturesOf(webPage(page, viewports = c(2000, 2600)))
  expect_equal(sizeOfPicture(file), c(2000, 2600))
  expect_equal(c(colourAt(file, 1999, 2598), colourAt(file, 1999, 2599)), c("#FFFFFF", "#00FF00"))
})
