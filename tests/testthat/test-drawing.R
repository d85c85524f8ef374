agrees <- function(control, test, ...) {
  row <- compareWritten("a.svg", svgOf(control), svgOf(test), metric = drawingMetric(), ...)
  if (row$status == "broken") {
    stop(row$message)
  }
  row$status %in% c("identical", "tolerated")
}
pen <- 'fill="none" stroke="black" stroke-linecap="round" stroke-linejoin="round"'
line <- function(tag, points) sprintf('<%s points="%s" %s/>', tag, points, pen)
square <- function(x, fill = "red") {
  sprintf('<rect x="%g" width="20" height="20" fill="%s"/>', x, fill)
}

test_that("how a shape is spelt does not matter", {
  expect_true(agrees(line("polygon", "9,9 50,9 30,40"), line("polyline", "9,9 50,9 30,40 9,9")))
  expect_true(agrees(square(10), '<path d="M30 20 H10 V0 H30" fill="red"/>'))
  expect_true(agrees(square(10), sprintf('<g transform="translate(5)">%s</g>', square(5))))
  expect_true(agrees(c(square(0), square(50, "blue")), c(square(50, "blue"), square(0))))
})

test_that("what is clipped away does not matter", {
  expect_true(agrees(line("polyline", "100,50 900,50"), line("polyline", "100,50 200,50")))
  expect_true(agrees(square(10), c(square(10), square(500))))
  clip <- function(width) {
    sprintf(
      '<clipPath id="c"><rect width="%g" height="99"/></clipPath>
      <g clip-path="url(#c)"><circle cx="20" cy="20" r="9"/></g>',
      width
    )
  }
  expect_true(agrees(clip(50), clip(90)))
  expect_false(agrees(clip(50), clip(20)))
})

test_that("how a string is split does not matter", {
  expect_true(agrees(
    '<text y="50">Weight</text>',
    '<text y="50"><tspan>We</tspan><tspan>ight</tspan></text>'
  ))
})

test_that("the tolerance bounds a move", {
  expect_true(agrees(square(10), square(10.04)))
  expect_false(agrees(square(10), square(10.06)))
  expect_true(agrees(square(10), square(12), ignore = list(c(0, 0, 40, 40))))
})

test_that("stacking counts where shapes overlap, and a hidden shape counts too", {
  expect_false(agrees(c(square(0), square(9, "blue")), c(square(9, "blue"), square(0))))
  expect_false(agrees(square(0), c(square(0, "blue"), square(0))))
})

test_that("gradients, patterns, masks, clips, blend modes and rasters count", {
  inScratch()
  filled <- function(fill) grid::grid.rect(gp = grid::gpar(fill = fill))
  within <- function(...) grid::grid.rect(gp = grid::gpar(fill = "red"), vp = grid::viewport(...))
  disc <- function(v) grid::circleGrob(r = v / 5, gp = grid::gpar(fill = "black"))
  effects <- list(
    stops = function(v) filled(grid::linearGradient(c("red", c("blue", "green")[v]))),
    axis = function(v) filled(grid::linearGradient(x1 = v / 5)),
    radial = function(v) filled(grid::radialGradient(r2 = v / 5)),
    tiles = function(v) {
      filled(grid::pattern(disc(v / 4), width = 0.25, height = 0.25, extend = "repeat"))
    },
    mask = function(v) within(mask = disc(v)),
    clip = function(v) within(clip = disc(v)),
    blend = function(v) {
      grid::grid.group(
        disc(1),
        c("multiply", "screen")[v],
        grid::rectGrob(gp = grid::gpar(fill = "red"))
      )
    },
    raster = function(v) grid::grid.raster(matrix(c(0, 1, v / 5, 1), 2)),
    alpha = function(v) filled(rgb(1, 0, 0, v / 5))
  )
  for (device in list(portableDevice(), svgDevice(), cairo_pdf_device())) {
    for (name in names(effects)) {
      against <- function(v) {
        statusOf(versus(
          function() effects[[name]](1),
          function() effects[[name]](v),
          device = device,
          metric = drawingMetric()
        ))
      }
      expect_equal(
        c(against(1), against(2)),
        c("identical", "different"),
        label = paste(device$name, name)
      )
    }
  }
})

test_that("a file with no drawing breaks its own pair, and says which devices have one", {
  inScratch()
  devices <- list(pdfDevice(), pngDevice())
  x <- versus(function() plot(1), function() plot(2), device = devices, metric = drawingMetric())
  expect_equal(statusOf(x), c("different", "broken"))
  expect_match(rowsOf(x)$message[2], "Control/f-001.png: .*pdfDevice")
})

test_that("what a filter brings into view counts", {
  filtered <- function(filter, content) {
    c(
      sprintf(
        '<filter id="f" filterUnits="userSpaceOnUse" x="-99" width="999">%s</filter>',
        filter
      ),
      sprintf('<g filter="url(#f)">%s</g>', content)
    )
  }
  shifted <- function(fill) filtered('<feOffset dx="90"/>', square(-50, fill))
  expect_false(agrees(shifted("red"), shifted("blue")))
  pictured <- function(level) {
    bytes <- bytesOf(drawnOn(
      png,
      bg = level,
      function() grid::grid.newpage(),
      width = 2,
      height = 2
    ))
    image <- '<defs><image id="i" width="9" height="9" href="data:image/png;base64,%s"/></defs>'
    c(sprintf(image, processx::base64_encode(bytes)), filtered('<feImage href="#i"/>', square(0)))
  }
  expect_false(agrees(pictured("red"), pictured("blue")))
})
