# Writes a white PNG of 60 by 40 pixels, with a grey level at these rows and columns.
writeMarked <- function(path, rows = NULL, columns = NULL, level = 0) {
  pixels <- matrix(1, 40, 60)
  pixels[rows, columns] <- level
  dir.create(dirname(path), showWarnings = FALSE)
  png::writePNG(pixels, path)
}

# Leaves the test directory as a package's job does when it fails. `message` is escaped as in JSON.
recordFailure <- function(job, message) {
  dir.create("Test")
  failure <- sprintf('{"job": "%s", "message": "%s"}', job, message)
  writeLines(
    sprintf('{"format": 1, "contents": "pages", "files": [], "failures": [%s]}', failure),
    "Test/.gdiffManifest"
  )
}

# A row of every status, in the working directory. The job "lost" fails in the test.
everyStatus <- function() {
  needsPackage("png")
  gdiffOutput(function() plot(1), "Control", "lost")
  recordFailure("lost", "no data")
  for (name in c("same", "faint", "spot", "spot2", "two", "cut", "old")) {
    writeMarked(sprintf("Control/%s.png", name))
  }
  writeMarked("Test/same.png")
  writeMarked("Test/faint.png", 1, 1)
  writeMarked("Test/spot.png", 11:15, 21:30)
  writeMarked("Test/spot2.png", 11:15, 21:30)
  writeMarked("Test/two.png", 1:2, c(1:3, 58:60), 0.2)
  writeMarked("Test/new.png")
  writeBin(readBin("Test/same.png", "raw", 50), "Test/cut.png")
  gdiffCompare(maxPixels = 1)
}

awkwardText <- "</script><!-- <img src=x onerror=alert(1)> | `a` *b* &amp; ]]> \"\\ \u03b1 @me"

# One pair that differs, with `awkwardText` as its label and in its explanation. Its name is as
# awkward as the system allows.
awkwardComparison <- function() {
  needsPackage("png")
  name <- if (.Platform$OS.type == "unix") "<b>|`\"\\&'.png" else "`&'.png"
  writeMarked(file.path("Control", name))
  writeMarked(file.path("Test", name), 1, 1)
  x <- gdiffCompare()
  x$rows$label <- awkwardText
  why <- gdiffExplain(x)
  why$detail <- awkwardText
  list(x = x, why = why, name = name)
}

# Three pages, of which the second and third differ, and a fourth that only the test has.
pagedComparison <- function() {
  for (side in c("Control", "Test")) {
    dir.create(side)
    pdf(file.path(side, "book.pdf"), 2, 1)
    for (page in seq_len(if (side == "Test") 4 else 3)) {
      grid::grid.newpage()
      colour <- if (side == "Test" && page > 1) "red" else "blue"
      grid::grid.rect(page / 4, 0.5, 1 / 8, 1 / 2, gp = grid::gpar(fill = colour, col = NA))
    }
    dev.off()
  }
  gdiffCompare()
}
