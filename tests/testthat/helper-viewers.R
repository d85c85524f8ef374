# Pairs of real files that differ in one attribute, property or key, and what Chromium and Poppler
# make of them. A change is a name and its values; NA leaves it out.

pick <- function(x) x[[sample.int(length(x), 1)]]

# Each line is a name, and then its values, between bars.
changeTable <- function(...) {
  parts <- strsplit(c(...), " *[|] *")
  stats::setNames(lapply(parts, function(part) c(part[-1], NA)), vapply(parts, `[`, "", 1))
}

svgChanges <- changeTable(
  "fill | red | none | rgb(255 0 0 / 50%) | lab(50 60 0) | var(--a, blue) | currentColor | initial",
  "stroke | red | none | oklch(0.6 0.2 30) | RED | transparent | unset",
  "stroke-width | 3 | 3px | 3pt | calc(1px + 4px) | 0.3rem | 1vw | 0 | -1",
  "stroke-dasharray | 4 | 4pt | 4 2 | 1ch",
  "stroke-linecap | round | square | ROUND",
  "stroke-linejoin | round | bevel | miter-clip | arcs",
  "opacity | 0.5 | 30% | calc(0.2)",
  "fill-opacity | 0.5 | 0.2 !important",
  "color | red | blue",
  "display | none | contents | inline | NONE",
  "visibility | hidden | collapse | visible",
  "transform | translate(9) | translate(9px) | rotate(9) | rotate(9deg) | scale(1.2) | scaleX(1.2)",
  "transform-origin | center | 20px 20px",
  "transform-box | fill-box | view-box",
  "translate | 9px | 0 9px",
  "rotate | 20 | 20deg",
  "scale | 1.2",
  "zoom | 1.5",
  "x | 30 | 30px | 30pt",
  "r | 9 | 9px | 9pt",
  "rx | 9 | 9px | auto",
  "width | 90 | 90px | 90pt | 50%",
  "d | M0 0L90 90 | path('M0 0L90 90')",
  "pathLength | 10 | 100",
  "vector-effect | non-scaling-stroke | none",
  "paint-order | stroke | fill",
  "shape-rendering | crispEdges | geometricPrecision",
  "clip-path | circle(30%) | inset(20%) | none",
  "clip | rect(0, 50px, 50px, 0)",
  "mask-image | linear-gradient(black, transparent)",
  "filter | blur(2px) | invert(1) | none",
  "mix-blend-mode | difference | multiply",
  "outline | 2px solid red",
  "background | yellow",
  "background-color | yellow | red",
  "border | 4px solid red",
  "overflow | visible | hidden | clip",
  "font-size | 20 | 20px | 20pt | larger | x-large | 2rem",
  "font-family | serif | monospace | cursive | DejaVu Sans",
  "font-weight | bold | 100 | 900",
  "font-style | italic | oblique | oblique 40deg",
  "font-stretch | condensed | 50%",
  "font-variant | small-caps | all-small-caps | tabular-nums",
  "font-variant-caps | small-caps",
  "font-size-adjust | 0.9",
  "font-kerning | none",
  "font-feature-settings | 'smcp' | 'kern' 0",
  "font | 20px serif | 20pt serif | small-caps 20px serif | 20px/2 serif",
  "text-anchor | middle | end",
  "text-decoration | underline | underline wavy | underline red",
  "text-decoration-line | underline",
  "text-transform | uppercase | lowercase",
  "text-shadow | 2px 2px red",
  "text-rendering | geometricPrecision | optimizeSpeed",
  "letter-spacing | 3 | 3px | 3pt | 0.5ch",
  "word-spacing | 9px",
  "white-space | pre | normal",
  "direction | rtl | ltr",
  "unicode-bidi | bidi-override",
  "writing-mode | tb | vertical-rl | sideways-lr",
  "dominant-baseline | middle | hanging | text-top",
  "alignment-baseline | middle | hanging",
  "baseline-shift | super | 9px",
  "textLength | 80 | 20",
  "systemLanguage | en | fr",
  "requiredExtensions | http://www.w3.org/1999/xhtml | none",
  "content-visibility | hidden",
  "data-note | a | b"
)

svgSelectors <- c(
  ".it",
  "* > .it",
  ".it:not(.other)",
  ":is(.it)",
  ":root .it",
  ".it:nth-child(n)",
  "* ~ .it",
  "[class*='it']",
  "@media all { .it"
)

# Writes two versions of `source` to `paths`, and says what differs.
changeSvg <- function(source, paths) {
  original <- xml2::read_xml(source)
  elements <- xml2::xml_find_all(original, "//*[not(local-name() = 'style')]")
  # The kind comes first, so that a thousand points do not crowd out one label.
  kind <- pick(unique(xml2::xml_name(elements)))
  index <- pick(which(xml2::xml_name(elements) == kind))
  way <- pick(c("attribute", "style", "rule", "own"))
  own <- xml2::xml_attrs(elements[[index]])
  own <- own[!grepl("^xmlns|href", names(own))]
  if (way == "own" && length(own) > 0) {
    name <- pick(names(own))
    values <- c(
      own[[name]],
      pick(c(NA, sub("[0-9]+", "7", own[[name]]), sub("pt$", "", own[[name]])))
    )
  } else {
    name <- pick(names(svgChanges))
    values <- sample(svgChanges[[name]], 2)
  }
  selector <- pick(svgSelectors)
  for (side in 1:2) {
    svg <- xml2::read_xml(source)
    element <- xml2::xml_find_all(svg, "//*[not(local-name() = 'style')]")[[index]]
    extend <- function(attribute, more, between) {
      parts <- stats::na.omit(c(sub("; *$", "", xml2::xml_attr(element, attribute)), more))
      xml2::xml_set_attr(element, attribute, paste(parts, collapse = between))
    }
    declaration <- if (!is.na(values[side])) paste0(name, ": ", values[side])
    if (way == "style") {
      extend("style", declaration, "; ")
    } else if (way == "rule") {
      extend("class", "it", " ")
      rule <- paste(selector, "{", declaration, "}", if (startsWith(selector, "@")) "}")
      xml2::xml_add_child(svg, "style", if (is.null(declaration)) "" else rule)
    } else {
      xml2::xml_set_attr(element, name, if (!is.na(values[side])) values[side])
    }
    xml2::write_xml(svg, paths[side], options = character())
  }
  way <- if (way == "rule") selector else way
  sprintf("%s, %s of <%s>: %s -> %s", name, way, kind, values[1], values[2])
}

# For each kind of dictionary, by a line that it has, keys to add.
pdfChanges <- list(
  `/Type /Page$` = changeTable(
    "UserUnit | 1 | 2",
    "Rotate | 90 | 180 | -90",
    "CropBox | [0 0 100 100] | [20 20 120 120]",
    "TrimBox | [0 0 100 100]",
    "Dur | 1",
    paste0(
      "Annots",
      paste0(
        "| [<< /Rect [20 20 90 60] /Subtype ",
        c(
          "/Link /C [1 0 0] /Border [0 0 0]",
          "/Link /C [1 0 0] /Border [0 0 3]",
          "/Link /C [1 0 0] /Border [0 0 0] /BS << /W 3 >>",
          "/Link",
          "/Square /IC [1 0 0]",
          "/Square /IC [1 0 0] /RD [9 9 9 9]",
          "/Square /IC [1 0 0] /F 2",
          "/FreeText /DA (/Helv 12 Tf 0 g) /Contents (a) /Q 0",
          "/FreeText /DA (/Helv 12 Tf 0 g) /Contents (a) /Q 2",
          "/Line /L [20 20 90 60] /C [0 0 1] /LL 9"
        ),
        " >>]",
        collapse = ""
      )
    )
  ),
  `/Type /Catalog$` = changeTable(
    "PageMode | /UseOutlines",
    "AcroForm | << /Fields [] /NeedAppearances true >>",
    "OCProperties | << /OCGs [] /D << /BaseState /OFF >> >>"
  ),
  `/ca ` = changeTable(
    "BM | /Multiply | /Difference | /Compatible",
    "AIS | true | false",
    "op | true",
    "SA | true | false",
    "LW | 4",
    "D | [[3] 0]",
    "RI | /Perceptual",
    "TR | << /FunctionType 2 /Domain [0 1] /C0 [1] /C1 [0] /N 1 >> | /Identity"
  ),
  `/S /Transparency$` = changeTable("K | true | false", "I | true | false", "CS | /DeviceGray"),
  `/Subtype /Image$` = changeTable(
    "Interpolate | true | false",
    "Decode | [1 0 1 0 1 0] | [1 0]",
    "Mask | [0 128 0 128 0 128]",
    "Intent | /Saturation"
  ),
  `/ShadingType ` = changeTable("AntiAlias | true", "Background | [1 0 0]", "BBox | [0 0 60 60]"),
  `/Type /Font$` = changeTable(
    "Encoding | /MacRomanEncoding | << /Differences [49 /two] >>",
    paste0(
      "FontDescriptor",
      paste0("| << /FontName /Some /Flags ", c(1, 2, 32, 96, 262176), " >>", collapse = "")
    )
  ),
  `/ColorSpace <<$` = changeTable(
    "DefaultRGB | [/CalRGB << /WhitePoint [0.95 1 1.09] /Gamma [1 1 1] >>]",
    "DefaultGray | [/CalGray << /WhitePoint [0.95 1 1.09] /Gamma 1 >>]"
  )
)

# The same for a PDF in qpdf's editable form, which has a key on each line.
changePdf <- function(source, paths) {
  text <- readBin(source, "raw", file.size(source))
  ends <- which(text == as.raw(10))
  lines <- split(text, findInterval(seq_along(text) - 1, ends))
  words <- vapply(lines, function(line) rawToChar(line[line > 31 & line < 127]), "")
  anchors <- Filter(function(anchor) any(grepl(anchor, words)), names(pdfChanges))
  if (stats::runif(1) < 0.6) {
    anchor <- pick(anchors)
    at <- pick(grep(anchor, words))
    name <- pick(names(pdfChanges[[anchor]]))
    values <- sample(pdfChanges[[anchor]][[name]], 2)
    versions <- paste(words[at], ifelse(is.na(values), "", paste0("\n/", name, " ", values)))
  } else {
    own <- grep("^ +/[A-Za-z0-9]+ [^<[]+$", words)
    own <- own[!grepl("/(Length|Size|Root) ", words[own])]
    keys <- sub(" *(/[^ ]*).*", "\\1", words[own])
    at <- pick(own[keys == pick(unique(keys))])
    changed <- if (grepl("R$", words[at])) "" else sub(" [0-9.]+$| true$", " 2", words[at])
    versions <- c(words[at], if (changed == words[at]) "" else changed)
  }
  for (side in 1:2) {
    lines[[at]] <- charToRaw(paste0(versions[side], "\n"))
    writeBin(unlist(lines, use.names = FALSE), draft <- withr::local_tempfile())
    system2("fix-qdf", shQuote(draft), stdout = paths[side])
  }
  paste(gsub("\\s+", " ", versions), collapse = " -> ")
}

editablePdf <- function(path) {
  system2("qpdf", c("--qdf", "--object-streams=disable", "--replace-input", shQuote(path)))
  path
}

# Chromium's picture of each file. One page holds a hundred of them.
inChromium <- function(paths, cell = c(400, 320)) {
  sheets <- lapply(split(paths, (seq_along(paths) - 1) %/% 100), function(paths) {
    dir <- withr::local_tempdir()
    box <- "<div style='float:left; width:%dpx; height:%dpx; overflow:hidden'><img src='%s'></div>"
    size <- cell * c(10, ceiling(length(paths) / 10))
    writeLines(
      con = page <- file.path(dir, "sheet.html"),
      c(
        sprintf("<!doctype html><body style='margin: 0; width: %dpx'>", size[1]),
        sprintf(box, cell[1], cell[2], paste0("file://", normalizePath(paths)))
      )
    )
    options <- c(
      "--headless",
      # Its sandbox does not start as root, or in a container.
      "--no-sandbox",
      "--disable-background-networking",
      "--hide-scrollbars",
      # Or one file's blend mode would change how all the text on the page is smoothed.
      "--disable-lcd-text",
      # So that the screenshot waits for every image, and those inside it.
      "--virtual-time-budget=10000",
      "--run-all-compositor-stages-before-draw",
      "--disable-checker-imaging",
      "--disable-partial-raster",
      sprintf("--window-size=%d,%d", size[1], size[2] + 200),
      paste0(c("--user-data-dir=", "--screenshot="), file.path(dir, c("profile", "sheet.png")))
    )
    processx::run("chromium", c(options, page), timeout = 300, cleanup_tree = TRUE)
    sheet <- png::readPNG(file.path(dir, "sheet.png"), native = TRUE)
    pixels <- matrix(unclass(sheet), ncol(sheet))
    lapply(seq_along(paths) - 1, function(i) {
      rlang::hash(pixels[
        i %% 10 * cell[1] + seq_len(cell[1]),
        i %/% 10 * cell[2] + seq_len(cell[2])
      ])
    })
  })
  unlist(sheets, use.names = FALSE)
}

inPoppler <- function(paths) {
  vapply(paths, USE.NAMES = FALSE, FUN.VALUE = "", function(path) {
    image <- withr::local_tempfile()
    system2("pdftoppm", c("-r", 72, "-cropbox", shQuote(path)), stdout = image, stderr = FALSE)
    unname(tools::md5sum(image))
  })
}

# Makes `n` pairs in the working directory. For each: the `change`, whether the viewer `shows` it,
# and gdiff's `status`.
changedPairs <- function(sources, n, change, viewer) {
  names <- sprintf("%04d.%s", seq_len(n), tools::file_ext(sources[1]))
  Map(dir.create, c("Control", "Test"))
  paths <- lapply(c("Control", "Test"), file.path, names)
  changes <- mapply(
    function(control, test) change(pick(sources), c(control, test)),
    paths[[1]],
    paths[[2]]
  )
  data.frame(
    change = unname(changes),
    shows = viewer(paths[[1]]) != viewer(paths[[2]]),
    status = statusOf(gdiffCompare())
  )
}

# A small plot with text, a gradient, an image and translucent points.
busyPlot <- function() {
  graphics::par(mar = c(2, 2, 2, 1))
  plot(1:3, pch = 21, cex = 3, bg = "#0000FF80", main = "AVA of  office", type = "b")
  graphics::rasterImage(
    grDevices::as.raster(matrix(c("red", "blue", "gold", "grey"), 2)),
    1,
    2,
    2,
    3
  )
  grid::grid.circle(0.7, 0.4, 0.2, gp = grid::gpar(fill = grid::linearGradient()))
}
