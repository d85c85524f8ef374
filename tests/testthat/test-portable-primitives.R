# Each of R's graphics primitives, against the picture that cairo draws of it.

# The share of pixels that clearly differ, once both pictures are averaged over blocks of 4 by 4,
# which hides the renderers' anti-aliasing.
shareUnlikeCairo <- function(figure, session = currentSession()) {
  devices <- list(
    portableDevice(2, 2),
    pngDevice(width = 192, height = 192, res = 96, type = "cairo")
  )
  blocks <- lapply(devices, function(device) {
    path <- gdiffOutput(figure, withr::local_tempdir(), "f", device = device, session = session)
    pixels <- png::readPNG(path[length(path)])
    block <- rep(1:48, each = 4)
    apply(pixels, 3, function(channel) rowsum(t(rowsum(channel, block)), block) / 16)[, 1:3]
  })
  mean(abs(blocks[[1]] - blocks[[2]]) > 0.15)
}

expectLikeCairo <- function(figures, most = 0.01) {
  needsPackage("png")
  skip_if_not(capabilities("cairo"))
  withr::local_package("grid")
  for (label in names(figures)) {
    code <- bquote({
      grid.rect(0, 0, 0.1, 0.1, gp = gpar(fill = 1))
      .(figures[[label]])
    })
    expect_lte(shareUnlikeCairo(as.function(list(code), globalenv())), most, label = label)
  }
}

# One figure for each value, which takes the place of `x` in `code`.
forEach <- function(values, code) {
  code <- substitute(code)
  figures <- lapply(values, function(x) do.call(substitute, list(code, list(x = x))))
  stats::setNames(figures, paste(deparse1(code, nlines = 1), values))
}

test_that("shapes and lines are cairo's", {
  expectLikeCairo(c(
    alist(
      circle = grid.circle(0.4, 0.6, 0.3, gp = gpar(fill = "#FF000080", col = "blue", lwd = 9)),
      dot = grid.circle(r = 0.02, gp = gpar(lwd = 30)),
      dashedCircle = grid.circle(r = 0.4, gp = gpar(lwd = 6, lty = 2)),
      rectangle = grid.rect(0.3, 0.6, 0.4, 0.5, gp = gpar(fill = "gold", lwd = 8)),
      polygon = grid.polygon(c(0.1, 0.9, 0.2, 0.8), c(0.1, 0.8, 0.9, 0.2), gp = gpar(fill = 3)),
      clip = grid.circle(
        r = 0.7,
        gp = gpar(fill = 4),
        vp = viewport(0.4, 0.3, 0.6, 0.4, clip = "on")
      )
    ),
    forEach(
      c("round", "butt", "square"),
      grid.segments(0.3, 0.3, 0.7, 0.6, gp = gpar(lwd = 50, lineend = x))
    ),
    forEach(
      c("round", "mitre", "bevel"),
      grid.lines(c(0.3, 0.5, 0.7), c(0.1, 0.6, 0.1), gp = gpar(lwd = 40, linejoin = x))
    ),
    forEach(
      1,
      grid.lines(
        c(0.3, 0.5, 0.7),
        c(0.1, 0.6, 0.1),
        gp = gpar(lwd = 40, linejoin = "mitre", linemitre = x)
      )
    ),
    forEach(
      c("dashed", "1343", "F1"),
      grid.lines(c(0.1, 0.9), c(0.1, 0.9), gp = gpar(lwd = 10, lty = x))
    ),
    forEach(
      c("winding", "evenodd"),
      grid.path(
        c(0.1, 0.9, 0.9, 0.1, 0.3, 0.7, 0.7, 0.3),
        c(0.1, 0.1, 0.9, 0.9, 0.3, 0.3, 0.7, 0.7),
        rep(1:2, each = 4),
        rule = x,
        gp = gpar(fill = 2)
      )
    )
  ))
})

test_that("rasters are cairo's", {
  expectLikeCairo(
    c(
      forEach(
        c(TRUE, FALSE),
        grid.raster(matrix(c(1:5, NA) + 1, 2) / 7, width = 0.8, interpolate = x)
      ),
      forEach(
        c(30, 180),
        grid.raster(
          matrix(c("red", "#0000FF80", NA, "green"), 2),
          width = 0.6,
          interpolate = FALSE,
          vp = viewport(angle = x)
        )
      ),
      alist(
        flipped = grid.raster(matrix(0:3 / 4, 2), width = -0.6, height = -0.6, interpolate = FALSE)
      )
    ),
    most = 0.02
  )
})

test_that("text is cairo's, in a font of the same widths", {
  needs(any(grepl("Liberation Sans", system2("fc-list", stdout = TRUE))), "the Liberation fonts")
  expectLikeCairo(
    c(
      forEach(
        paste("Liberation", c("Sans", "Serif", "Mono")),
        grid.text("H\u00e9\u0416", gp = gpar(fontsize = 50, fontfamily = x))
      ),
      forEach(
        2:4,
        grid.text(
          "Hill",
          rot = 30,
          gp = gpar(fontsize = 50, fontface = x, fontfamily = "Liberation Sans")
        )
      ),
      forEach(
        c(0, 0.3, 1),
        grid.text("Hill", hjust = x, gp = gpar(fontsize = 40, fontfamily = "Liberation Sans"))
      )
    ),
    most = 0.03
  )
})

test_that("gradients and patterns are cairo's, however they extend", {
  ways <- c("pad", "repeat", "reflect", "none")
  expectLikeCairo(
    c(
      forEach(
        ways,
        grid.rect(
          gp = gpar(
            fill = linearGradient(
              c("red", "#0000FF40", "green"),
              c(0, 0.3, 1),
              0.3,
              0.3,
              0.6,
              0.5,
              extend = x
            )
          )
        )
      ),
      forEach(
        ways,
        grid.rect(
          gp = gpar(
            fill = radialGradient(c("red", "blue"), cx1 = 0.45, r1 = 0.1, r2 = 0.3, extend = x)
          )
        )
      ),
      forEach(
        ways,
        grid.rect(
          gp = gpar(
            fill = pattern(
              circleGrob(0.45, 0.55, 0.12, gp = gpar(fill = 2)),
              width = 0.25,
              height = 0.25,
              extend = x
            )
          )
        )
      )
    ),
    most = 0.03
  )
})

test_that("clipping paths and masks are cairo's", {
  expectLikeCairo(c(
    forEach(
      c("winding", "evenodd"),
      grid.rect(
        gp = gpar(fill = 2),
        vp = viewport(clip = as.path(circleGrob(1:2 / 3, r = 0.3), rule = x))
      )
    ),
    alist(
      mask = grid.circle(
        1:2 / 3,
        r = 0.3,
        gp = gpar(fill = 2:3),
        vp = viewport(mask = rectGrob(height = 0.4, gp = gpar(fill = "#00000080")))
      ),
      afterMask = {
        pushViewport(viewport(mask = circleGrob(r = 0.3, gp = gpar(fill = 1))))
        pushViewport(viewport(mask = "none"))
        grid.rect(0.2, width = 0.3, gp = gpar(fill = 4))
        popViewport()
        grid.raster(matrix(0:3 / 4, 2), interpolate = FALSE)
      }
    )
  ))
})

# cairo's devices lack this kind.
test_that("a luminance mask shows as much as it is light", {
  needsPackage("png")
  greys <- grid::rectGrob(
    1:2 / 2,
    just = "right",
    width = 0.5,
    gp = grid::gpar(fill = c("white", "grey50"))
  )
  masked <- grid::viewport(mask = grid::as.mask(greys, type = "luminance"))
  figure <- grid::rectGrob(gp = grid::gpar(fill = "black"), vp = masked)
  path <- gdiffOutput(figure, withr::local_tempdir(), device = portableDevice(1, 1))
  expect_equal(png::readPNG(path)[48, c(24, 72), 1], c(0, 0.5), tolerance = 0.02)
})

test_that("groups are cairo's, with every operator and under a transform", {
  operators <- c(
    # Later versions of R have cairo apply these two beyond the shape as well.
    if (getRversion() < "4.3") c("clear", "source"),
    "over",
    "in",
    "out",
    "atop",
    "dest",
    "dest.over",
    "dest.in",
    "dest.out",
    "dest.atop",
    "xor",
    "add",
    "saturate",
    "multiply",
    "screen",
    "overlay",
    "darken",
    "lighten",
    "color.dodge",
    "color.burn",
    "hard.light",
    "soft.light",
    "difference",
    "exclusion"
  )
  expectLikeCairo(
    c(
      forEach(
        operators,
        grid.group(
          circleGrob(
            c(0.55, 0.7),
            c(0.6, 0.4),
            0.28,
            gp = gpar(fill = c("#E04020", "#20C040A0"), col = NA)
          ),
          x,
          rectGrob(0.4, width = 0.6, height = 0.7, gp = gpar(fill = "#2060E0C0", col = NA))
        )
      ),
      alist(transform = {
        grid.define(
          gList(
            rectGrob(0.3, width = 0.5, gp = gpar(fill = 2)),
            circleGrob(r = 0.2, gp = gpar(lwd = 9))
          ) |>
            gTree(children = _),
          name = "g"
        )
        grid.newpage(clearGroups = FALSE)
        pushViewport(viewport(0.6, 0.4, 0.7, 0.4, angle = 25))
        grid.use("g")
      })
    ),
    most = 0.02
  )
})

test_that("paths made of other shapes are cairo's", {
  expectLikeCairo(c(
    forEach(
      c("winding", "evenodd"),
      grid.fill(circleGrob(1:2 / 3, r = 0.3), rule = x, gp = gpar(fill = 4))
    ),
    alist(
      stroke = grid.stroke(
        gTree(children = gList(circleGrob(r = 0.3), rectGrob(width = 0.4))),
        gp = gpar(lwd = 9)
      ),
      both = grid.fillStroke(
        rectGrob(1:2 / 3, 1:2 / 3, 0.5, 0.5),
        rule = "evenodd",
        gp = gpar(lwd = 9, fill = 7)
      )
    )
  ))
})

test_that("glyphs are cairo's, and are explained as text", {
  skip_if(getRversion() < "4.3", "R draws glyphs from version 4.3")
  needsPackage("systemfonts", "textshaping")
  glyphs <- function(text, angle = 0) {
    font <- systemfonts::match_fonts("DejaVu Serif")$path
    shape <- textshaping::shape_text(text, path = font, size = 40)$shape
    fonts <- glyphFontList(glyphFont(font, 0, "DejaVu Serif", 400, "normal"))
    info <- glyphInfo(shape$index, shape$x_offset, 0, 1, 40, fonts, 110, 40, col = "navy")
    grid::glyphGrob(info, vp = grid::viewport(angle = angle))
  }
  expect_lte(shareUnlikeCairo(glyphs("Hello")), 0.03)
  expect_lte(shareUnlikeCairo(glyphs("Hello", 40)), 0.03)
  inScratch()
  x <- versus(glyphs("Hello"), glyphs("Hallo"), device = portableDevice())
  expect_match(gdiffExplain(x)$detail, '"Hello" -> "Hallo"')
})
