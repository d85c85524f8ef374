# pdf() fails on a font family that it does not know. Such a family is given Helvetica's
# measurements under its own name, so that a change of family shows, and the job starts again.
withAnyFont <- function(draw) {
  repeat {
    withRestarts(again = function() NULL, {
      return(withCallingHandlers(draw(), warning = function(warning) {
        text <- conditionMessage(warning)
        family <- sub("^[^']*'(.*)'[^']*$", "\\1", text)
        isUnknown <- grepl("PostScript", text) && family != text
        if (isUnknown && !family %in% names(grDevices::pdfFonts())) {
          addFont(family)
          invokeRestart("again")
        }
      }))
    })
  }
}

addFont <- function(family) {
  faces <- c("", "-Bold", "-Oblique", "-BoldOblique")
  metrics <- vapply(faces, FUN.VALUE = "", USE.NAMES = FALSE, function(face) {
    lines <- readLines(system.file(
      "afm",
      paste0("Helvetica", face, ".afm.gz"),
      package = "grDevices"
    ))
    name <- gsub("%", "", utils::URLencode(gsub(" ", "", enc2utf8(family)), reserved = TRUE))
    lines[startsWith(lines, "FontName ")] <- paste0("FontName ", substr(name, 1, 60), face)
    writeLines(lines, file <- tempfile(fileext = ".afm"))
    file
  })
  font <- list(grDevices::Type1Font(family, metrics))
  do.call(grDevices::pdfFonts, structure(font, names = family))
}
