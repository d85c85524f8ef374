bytes <- function(...) {
  unlist(lapply(list(...), function(x) if (is.character(x)) charToRaw(x) else as.raw(x)))
}
long <- function(...) writeBin(as.integer(c(...)), raw(), endian = "big")

pngChunk <- function(name, data = raw()) {
  body <- bytes(name, data)
  # A gzip file ends with the CRC-32 of its contents, and their length.
  zipped <- bytesOf(function(file) {
    withr::with_connection(list(to = gzfile(file, "wb")), writeBin(body, to))
  })
  c(long(length(data)), body, rev(utils::tail(zipped, 8)[1:4]))
}
packedRow <- function(levels) memCompress(bytes(0, levels), "gzip")
# A grey image of two pixels, with more chunks before and after them.
pngWith <- function(before = NULL, after = NULL, levels = c(0, 255), packed = packedRow(levels)) {
  fromBytes(c(
    bytes(0x89, "PNG\r\n", 0x1a, "\n"),
    pngChunk("IHDR", c(long(2, 1), bytes(8, 0, 0, 0, 0))),
    before,
    pngChunk("IDAT", packed),
    after,
    pngChunk("IEND")
  ))
}
exif <- function(turn) {
  pngChunk(
    "eXIf",
    bytes("MM", 0, 42, long(8), 0, 1, 1, 0x12, 0, 3, long(1), 0, turn, 0, 0, long(0))
  )
}
gammaOf <- function(value) pngChunk("gAMA", long(value))
profile <- function(description, date = 0) {
  icc <- bytes(rep(0, 24), date, rep(0, 103), description)
  pngChunk("iCCP", bytes("icc", 0, 0, memCompress(icc, "gzip")))
}
animatedPng <- function(default = 0, delay = 1, plays = 0) {
  frame <- function(number) {
    c(
      pngChunk("fcTL", c(long(number, 2, 1, 0, 0), bytes(0, delay, 0, 10, 0, 0))),
      pngChunk("fdAT", c(long(number + 1), packedRow(c(number, 9))))
    )
  }
  pngWith(pngChunk("acTL", long(2, plays)), c(frame(0), frame(2)), levels = c(default, 0))
}
gifWith <- function(delays = c(10, 10), repeats = NULL, after = NULL) {
  frame <- function(delay) {
    bytes("!", 0xf9, 4, 0, delay, 0, 0, 0, ",", 0, 0, 0, 0, 1, 0, 1, 0, 0, 2, 2, 0x44, 1, 0)
  }
  fromBytes(c(
    bytes("GIF89a", 1, 0, 1, 0, 0x80, 0, 0, 0, 0, 0, 255, 255, 255),
    if (!is.null(repeats)) bytes("!", 255, 11, "NETSCAPE2.0", 3, 1, repeats, 0, 0),
    unlist(lapply(delays, frame)),
    bytes(";", after)
  ))
}
# One pixel of these samples, which are RGB or CMYK.
tiffWith <- function(samples, length = base::length(samples)) {
  short <- function(...) writeBin(as.integer(c(...)), raw(), size = 2, endian = "big")
  n <- base::length(samples)
  tags <- c(
    `256` = 1,
    `257` = 1,
    `258` = 8,
    `262` = if (n == 4) 5 else 2,
    `273` = 8,
    `277` = n,
    `279` = length
  )
  entries <- Map(function(tag, value) c(short(tag, 3), long(1), short(value, 0)), names(tags), tags)
  fromBytes(bytes("MM", 0, 42, long(12), c(samples, 0)[1:4], short(7), unlist(entries), long(0)))
}

verdict <- function(control, test, ...) {
  row <- compareWritten("a.png", control, test, ...)
  if (is.na(row$message)) row$status else paste0(row$status, ": ", row$message)
}

test_that("a PNG is turned as its orientation says", {
  expect_equal(verdict(pngWith(), pngWith(exif(1))), "identical")
  expect_equal(verdict(pngWith(), pngWith(exif(2))), "different")
  expect_equal(verdict(pngWith(levels = c(255, 0)), pngWith(exif(2))), "identical")
  expect_match(verdict(pngWith(), pngWith(exif(6))), "sizes differ")
  expect_match(verdict(pngWith(), pngWith(after = exif(2))), "^different.*orientation")
})

test_that("gammas and profiles count where both files have them", {
  srgb <- pngChunk("sRGB", bytes(0))
  for (pair in list(
    list(NULL, gammaOf(1e5)),
    list(NULL, profile("Display P3")),
    list(gammaOf(45454), gammaOf(45455)),
    list(srgb, gammaOf(45455)),
    list(srgb, profile("sRGB")),
    list(profile("sRGB", date = 1), profile("sRGB", date = 2))
  )) {
    expect_equal(verdict(pngWith(pair[[1]]), pngWith(pair[[2]])), "identical")
  }
  differs <- function(control, test, name) {
    expect_match(
      verdict(pngWith(control), pngWith(test), maxPixels = 9),
      paste0("^different.*", name)
    )
  }
  differs(gammaOf(45455), gammaOf(1e5), "gamma")
  differs(srgb, gammaOf(1e5), "gamma")
  differs(srgb, profile("Display P3"), "colour space")
  differs(profile("Adobe RGB"), profile("Display P3"), "colour profile")
})

test_that("an animation's timing and default image count", {
  expect_match(verdict(gifWith(), gifWith(c(10, 50))), "^different.*frame times")
  expect_match(verdict(gifWith(), gifWith(repeats = 0)), "^different.*repeats")
  expect_equal(verdict(gifWith(10), gifWith(50)), "identical")
  expect_match(verdict(animatedPng(), animatedPng(delay = 5)), "^different.*frame times")
  expect_match(verdict(animatedPng(), animatedPng(plays = 1)), "^different.*repeats")
  expect_match(verdict(animatedPng(), animatedPng(default = 99)), "^different.*default image")
})

test_that("a GIF may have bytes after its end, but must reach it", {
  expect_equal(verdict(gifWith(), gifWith(after = c(10, 0, 1))), "identical")
  cut <- fromBytes(utils::head(bytesOf(gifWith()), -2))
  expect_match(verdict(cut, cut), "truncated")
})

test_that("a CMYK TIFF is read, and its inks count", {
  expect_equal(verdict(tiffWith(c(0, 255, 255, 0)), tiffWith(c(255, 0, 0))), "identical")
  expect_equal(verdict(tiffWith(c(0, 255, 255, 0)), tiffWith(c(0, 254, 255, 0))), "different")
  expect_match(verdict(tiffWith(c(0, 0, 0, 255)), tiffWith(c(99, 0, 0, 255))), "^different.*inks")
})

test_that("a file with no pixel data is broken, even against itself", {
  plotted <- function(device) bytesOf(drawnOn(device, function() plot(1)))
  photo <- plotted(jpeg)
  scan <- max(grepRaw(bytes(0xff, 0xda), photo, fixed = TRUE, all = TRUE))
  header <- replace(plotted(bmp), 3:6, as.raw(0))
  empty <- list(
    pngWith(packed = raw()),
    pngWith(packed = memCompress(raw(), "gzip")),
    gifWith(delays = NULL),
    tiffWith(c(0, 0, 0), length = 0),
    fromBytes(c(photo[seq_len(scan + 13)], bytes(0xff, 0xd9))),
    fromBytes(header[seq_len(readBin(header[11:14], "integer", endian = "little"))]),
    fromBytes(bytes("RIFF", 18, 0, 0, 0, "WEBPVP8L", 5, 0, 0, 0, 0x2f, 0, 0, 0, 0, 0))
  )
  for (file in empty) {
    expect_match(verdict(file, file), "^broken.*damaged")
  }
})
