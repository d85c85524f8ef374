# One page that draws a square. `more` are the objects from number 5 on.
pageWith <- function(page = "", catalog = "", resources = "", more = NULL, content = "") {
  do.call(
    pdfOf,
    as.list(c(
      sprintf("<< /Type /Catalog /Pages 2 0 R %s >>", catalog),
      "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
      sprintf(
        "<</Type /Page /Parent 2 0 R /MediaBox [0 0 99 99] /Contents 4 0 R /Resources <<%s>> %s>>",
        resources,
        page
      ),
      pdfStream(paste(content, "9 9 20 20 re f")),
      more
    ))
  )
}
link <- function(keys) sprintf("/Annots [<< /Subtype /Link /Rect [20 20 90 60] %s >>]", keys)

test_that("a key that the renderer lacks counts, and the message names it", {
  field <- function(value) {
    pageWith(
      "/Annots [6 0 R]",
      "/AcroForm << /Fields [5 0 R] /NeedAppearances true >>",
      more = c(
        sprintf("<< /FT /Tx /T (n) /V (%d) /Kids [6 0 R] >>", value),
        "<< /Subtype /Widget /Parent 5 0 R /Rect [20 20 90 60] >>"
      )
    )
  }
  layer <- function(state) {
    pageWith(
      catalog = "/OCProperties << /OCGs [5 0 R] /D << /AS [<< /Event /View /OCGs [5 0 R] >>] >> >>",
      more = sprintf("<< /Type /OCG /Usage << /View << /ViewState /%s >> >> >>", state)
    )
  }
  state <- function(keys) pageWith(resources = sprintf("/ExtGState << /a << %s >> >>", keys))
  blended <- function(isolated) {
    pageWith(
      sprintf("/Group << /S /Transparency /I %s >>", isolated),
      resources = "/ExtGState << /a << /BM /Multiply >> >>"
    )
  }
  font <- function(flags) {
    font <- "/Font << /a << /Subtype /Type1 /BaseFont /Some /FontDescriptor << /Flags %d >> >> >>"
    pageWith(resources = sprintf(font, flags))
  }
  tiled <- function(type = 1, opacity = 1) {
    pageWith(
      resources = sprintf("/Pattern << /a 5 0 R >> /ExtGState << /a << /CA %d >> >>", opacity),
      more = pdfStream("", sprintf("/PatternType %d", type))
    )
  }
  cases <- list(
    `/PatternType` = list(tiled(), tiled(type = 2)),
    `lines in tiles` = list(tiled(), tiled(opacity = 0)),
    `/UserUnit` = list(pageWith(), pageWith("/UserUnit 3")),
    `/UnheardOf` = list(pageWith("/UnheardOf 1"), pageWith("/UnheardOf 2")),
    `repeated key` = list(pageWith("/Rotate 0 /Rotate 0"), pageWith("/Rotate 90 /Rotate 0")),
    `/Link annotation` = list(pageWith(link("/Border [0 0 0]")), pageWith(link("/Border [0 0 5]"))),
    `/AcroForm` = list(field(1), field(2)),
    `/OCProperties` = list(layer("ON"), layer("OFF")),
    `/OP` = list(state("/OP false"), state("/OP true")),
    `/DefaultRGB` = list(
      pageWith(),
      pageWith(resources = "/ColorSpace << /DefaultRGB /DeviceRGB >>")
    ),
    `transparency groups` = list(blended("true"), blended("false")),
    `font Some` = list(font(32), font(34))
  )
  for (name in names(cases)) {
    row <- compareWritten("a.pdf", cases[[name]][[1]], cases[[name]][[2]], maxPercent = 50)
    expect_equal(row$status, "different", label = name)
    expect_match(row$message, name, fixed = TRUE)
  }
})

test_that("what cannot show does not count", {
  same <- function(control, test) {
    expect_equal(compareWritten("a.pdf", control, test)$status, "identical")
  }
  same(pageWith(), pageWith("/UserUnit 1.0", "/Lang (en)"))
  same(pageWith(), pageWith(link("/Border [0 0 0] /A << /S /URI /URI (a.html) >>")))
  note <- function(id, number) {
    objects <- c(
      sprintf("<< /Subtype /Text /Rect [0 0 9 9] /NM (%d) /M (D:202%d) >>", id, id),
      pdfStream(sprintf("<x>%d</x>", id), "/Type /Metadata /Subtype /XML")
    )
    pageWith(
      sprintf("/Annots [%d 0 R]", number),
      sprintf("/Metadata %d 0 R", 11 - number),
      more = if (number == 5) objects else rev(objects)
    )
  }
  same(note(1, 5), note(2, 6))
})

test_that("R's own PDF files use nothing that the renderer lacks", {
  for (device in list(pdf, cairo_pdf)) {
    specked <- function(col) {
      drawnOn(device, function() {
        busyPlot()
        mask <- grid::circleGrob(gp = grid::gpar(fill = "#00000080"))
        grid::grid.rect(
          width = 0.2,
          vp = grid::viewport(mask = mask),
          gp = grid::gpar(fill = "red")
        )
        graphics::points(3, 1, pch = ".", col = col)
      })
    }
    row <- compareWritten("a.pdf", specked("red"), specked("blue"), maxPixels = 9)
    expect_equal(c(row$status, row$message), c("tolerated", NA))
  }
})
