html <- function(text = "hi") {
  sprintf(
    '<foreignObject width="99" height="99">
    <p class="l" xmlns="http://www.w3.org/1999/xhtml">%s</p></foreignObject>',
    text
  )
}
box <- '<rect width="50" height="50"/>'
# The row for `body` with each of two values in place of its @@.
withValues <- function(body, values, ...) {
  versions <- lapply(values, function(value) svgOf(gsub("@@", value, body, fixed = TRUE)))
  compareWritten("a.svg", versions[[1]], versions[[2]], ...)
}

test_that("a file that uses what the renderer lacks passes only unchanged, and says what", {
  cases <- list(
    `<foreignObject>` = c(paste0('<g transform="translate(@@)">', html(), "</g>"), 0, 90),
    `<foreignObject>` = c(paste0("<style>.l { color: @@ }</style>", html()), "red", "blue"),
    `<unheardOf>` = c('<unheardOf a="@@"/>', 1, 2),
    `<set>` = c('<rect width="9" height="9"><set attributeName="x" to="@@"/></rect>', 1, 2),
    `.a:nth-child(1)` = c(
      '<style>.a:nth-child(1) { fill: red }</style><g><g class="@@"/></g>',
      "a",
      "b"
    ),
    `@media` = c(paste0("<style>@media all { rect { fill: @@ } }</style>", box), "red", "blue"),
    `CSS text-transform` = c(
      '<text y="50" style="text-transform: @@">a</text>',
      "none",
      "uppercase"
    ),
    `CSS r` = c('<circle r="9" style="r: @@px"/>', 20, 30),
    `attribute direction: rtl` = c('<text x="99" y="50" direction="@@">ab</text>', "ltr", "rtl"),
    `attribute opacity` = c('<text y="50"><tspan opacity="@@">a</tspan></text>', 1, 0.5),
    `CSS opacity` = c(
      '<style>.a { opacity: 0.5 }</style><text y="50"><tspan class="@@">a</tspan></text>',
      "a",
      "b"
    ),
    `attribute textLength` = c('<text y="50" textLength="@@"><tspan>ab</tspan></text>', 50, 90),
    `attribute media` = c(
      paste0('<style media="@@">rect { fill: red }</style>', box),
      "all",
      "print"
    ),
    `stroke-width: 2rem` = c('<path d="M0 9H@@" stroke="red" stroke-width="2rem"/>', 300, 400),
    `units of length` = c('<text y="50" font-size="20@@">a</text>', "pt", "px"),
    `spaces in text` = c('<text y="50" style="white-space: pre">a@@b</text>', " ", "   ")
  )
  for (i in seq_along(cases)) {
    row <- withValues(cases[[i]][1], cases[[i]][-1], metric = tolerantMetric(), maxPercent = 50)
    expect_equal(row$status, "different", label = names(cases)[i])
    expect_match(row$message, names(cases)[i], fixed = TRUE)
  }
})

test_that("ids, metadata and layout do not count in such a file", {
  body <- paste(
    "<metadata><date>@@</date></metadata><!-- @@ --><title>@@</title>",
    "<style>#@@ .l { color: red; transition: none }</style>",
    '<clipPath id="c@@"><rect width="60" height="60"/></clipPath>',
    '<g id="@@" data-id="@@" clip-path="url(#c@@)">',
    html(),
    "</g>"
  )
  expect_equal(withValues(body, c("mermaid-1", "mermaid-22"))$status, "identical")
  expect_equal(withValues(paste0("<g@@>", html(), "</g>"), c("", '\n id="a"'))$status, "identical")
  expect_equal(withValues(html("@@"), c("a b", "ab"))$status, "different")
})

test_that("an id or a label counts where something reads it", {
  styled <- function(rule, attribute) {
    sprintf(
      '<style>%s { outline: solid }</style><rect %s="@@" width="9" height="9"/>',
      rule,
      attribute
    )
  }
  expect_equal(withValues(styled("#one", "id"), c("one", "two"))$status, "different")
  expect_equal(withValues(styled("[id^=o]", "id"), c("one", "two"))$status, "different")
  expect_equal(withValues(styled("[data-x=a]", "data-x"), c("a", "b"))$status, "different")
  script <- '<g id="@@"/><script>document.getElementById("one").remove()</script>'
  expect_equal(withValues(script, c("one", "two"))$status, "different")
  shifted <- paste0("<style>rect:nth-child(2) { fill: red }</style>@@", box)
  expect_equal(withValues(shifted, c("", "<title/>"))$status, "different")
})

test_that("a style sheet, font or image in another file is a link", {
  links <- c(
    "<style>@import url(s.css);</style>",
    '<style>@IMPORT "s.css";</style>',
    "<style>@font-face { src: url( 's.css' ) }</style>",
    '<link xmlns="http://www.w3.org/1999/xhtml" rel="stylesheet" href="s.css"/>',
    '<rect width="9" height="9" fill="url(s.css#a)"/>',
    '<script href="s.css"/>',
    html('<img src="s.css"/>')
  )
  files <- c(
    lapply(links, svgOf),
    fromText('<?xml-stylesheet href="s.css"?><svg xmlns="http://www.w3.org/2000/svg"/>')
  )
  for (file in files) {
    expect_match(compareWritten("a.svg", file, file)$message, 'links to "s.css')
  }
  none <- svgOf(
    "<style>@namespace a url(http://example.org); /* @import url(s.css); */</style>",
    '<a href="s.html"><text y="20">url(s.css)</text></a>'
  )
  expect_equal(compareWritten("a.svg", none, none)$status, "identical")
})

test_that("an embedded image is held to the same rules", {
  image <- '<image width="99" height="99" href="data:image/svg+xml,%s"/>'
  inner <- paste0(
    '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99">',
    html("ZZ"),
    "</svg>"
  )
  body <- sub("ZZ", "@@", sprintf(image, utils::URLencode(inner, reserved = TRUE)))
  expect_match(withValues(body, c("a", "b"))$message, "<foreignObject> in an image")
})

test_that("R's own SVG files use nothing that the renderer lacks", {
  needsPackage("svglite")
  for (device in list(svg, svglite::svglite)) {
    # A speck of another colour is within the limit, but is no mere change of ids.
    specked <- function(col) {
      drawnOn(device, function() {
        busyPlot()
        graphics::points(2, 1, pch = ".", col = col)
      })
    }
    row <- compareWritten("a.svg", specked("red"), specked("blue"), maxPixels = 9)
    expect_equal(c(row$status, row$message), c("tolerated", NA))
  }
})

test_that("nor do ggplot2's snapshots", {
  for (file in list.files(outside("ggplot2-svg"), "[.]svg$", full.names = TRUE)) {
    lines <- readLines(file, encoding = "UTF-8")
    noisy <- fromText(sub("x='0.00'", "x='0.000000000000064'", c(lines, "")))
    row <- compareWritten("a.svg", fromText(lines), noisy, metric = drawingMetric())
    expect_equal(row$message, NA_character_, label = basename(file))
  }
})
