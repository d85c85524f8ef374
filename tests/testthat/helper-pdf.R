# Writers of small PDF files, from their objects.
pdfOf <- function(...) {
  objects <- sprintf("%d 0 obj\n%s\nendobj\n", seq_len(...length()), c(...))
  starts <- cumsum(c(9, nchar(objects)))
  fromBytes(charToRaw(paste(
    collapse = "",
    c(
      "%PDF-1.4\n",
      objects,
      sprintf("xref\n0 %d\n0000000000 65535 f \n", length(starts)),
      sprintf("%010d 00000 n \n", head(starts, -1)),
      sprintf(
        "trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n",
        length(starts),
        max(starts)
      )
    )
  )))
}
pdfStream <- function(content, keys = "") {
  sprintf("<< %s /Length %d >>\nstream\n%s\nendstream", keys, nchar(content), content)
}
onePage <- function(content, resources = "", ..., size = 100) {
  pdfOf(
    "<< /Type /Catalog /Pages 2 0 R >>",
    "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
    sprintf(
      "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 %d %d] /Contents 4 0 R /Resources << %s >> >>",
      size,
      size,
      resources
    ),
    pdfStream(content),
    ...
  )
}
pdfForm <- function(content, resources) {
  pdfStream(content, sprintf("/Subtype /Form /BBox [0 0 9 9] /Resources << %s >>", resources))
}
