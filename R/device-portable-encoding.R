# pdf() converts text to a one-byte encoding, and turns what does not fit into dots.
# It takes the encoding's name from the path of its file, so a file at this path has it
# convert to UTF-8, which loses nothing.
utf8Encoding <- "UTF-8//IGNORE.enc"

# A glyph name for each byte. R measures a string by its bytes, so those above ASCII
# borrow glyphs whose widths add up to about a letter's: narrow ones, except for the
# first byte of three or four. R lets a name serve two bytes.
utf8Glyphs <- function() {
  words <- function(...) strsplit(paste(...), " ", fixed = TRUE)[[1]]
  ascii <- c(
    words(
      "space exclam quotedbl numbersign dollar percent ampersand quotesingle parenleft parenright",
      "asterisk plus comma hyphen period slash zero one two three four five six seven eight nine",
      "colon semicolon less equal greater question at"
    ),
    LETTERS,
    words("bracketleft backslash bracketright asciicircum underscore grave"),
    letters,
    words("braceleft bar braceright asciitilde")
  )
  narrow <- words(
    "acute breve caron cedilla circumflex dieresis dotaccent hungarumlaut macron ogonek ring tilde",
    "commaaccent periodcentered quoteright quoteleft quotesinglbase guilsinglleft guilsinglright",
    "exclamdown brokenbar onesuperior twosuperior threesuperior racute rcaron rcommaaccent",
    "tcommaaccent tcaron lcaron lslash lacute lcommaaccent iacute icircumflex idieresis igrave",
    "imacron iogonek dotlessi Iacute Icircumflex Idieresis Igrave Imacron Iogonek Idotaccent",
    "quotedblbase"
  )
  wider <- words(
    "ordfeminine ordmasculine quotedblleft quotedblright degree bullet cacute ccaron ccedilla",
    "sacute scaron"
  )
  c(rep(".notdef", 32), ascii, ".notdef", rep(c(narrow, wider), each = 2), rep(".notdef", 10))
}

# Code for a device's `open`, in any session. It goes to where that path leads to the file.
enterEncodingDirectory <- bquote({
  dir.create(file.path(scratch <- tempfile(), "UTF-8"), recursive = TRUE)
  home <- setwd(scratch)
  on.exit({
    setwd(home)
    unlink(scratch, recursive = TRUE)
  })
  writeLines(.(c("/Utf8Encoding [", paste0("/", utf8Glyphs()), "]")), .(utf8Encoding))
})
