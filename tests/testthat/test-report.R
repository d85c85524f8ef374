textReport <- function(x, suffix, ...) {
  paste(
    readLines(gdiffReport(x, paste0("report.", suffix), ...), encoding = "UTF-8"),
    collapse = "\n"
  )
}

jsonReport <- function(x, ...) {
  needsPackage("jsonlite")
  jsonlite::fromJSON(gdiffReport(x, "report.json", ...))
}

junitReport <- function(x, ...) {
  needsPackage("xml2")
  xml2::read_xml(gdiffReport(x, "report.xml", ...))
}

htmlReport <- function(x, ...) {
  needsPackage("xml2", "jsonlite")
  xml2::read_html(gdiffReport(x, "report.html", ...))
}

textsAt <- function(document, path) xml2::xml_text(xml2::xml_find_all(document, path))

elementText <- function(page, id) textsAt(page, sprintf("//script[@id='%s']", id))

# The PNG files in the page for the row `name`: control and test for each page, then the difference.
embedded <- function(page, name) {
  data <- jsonlite::fromJSON(elementText(page, "data"))
  id <- data$pictureIds[data$rows$name == name]
  lapply(
    textsAt(page, sprintf("//script[starts-with(@id, 'image-%s-')]", id)),
    jsonlite::base64_dec
  )
}

test_that("JSON has every row, count and cause", {
  inScratch()
  x <- everyStatus()
  report <- jsonReport(x)
  expect_false(report$passed)
  expect_equal(report$rows[names(rowsOf(x))], rowsOf(x))
  expect_mapequal(report$counts, as.list(c(table(statusOf(x)))))
  expect_length(report$counts, 7)
  why <- as.data.frame(gdiffExplain(x))
  report$rows$where <- as.character(report$rows$where)
  expect_equal(report$rows[statusOf(x) == "different", names(why)], why, ignore_attr = TRUE)
  expect_equal(report$criteria, "exactMetric(delta = 0), maxPixels = 1")
})

test_that("the report says what let a pair pass", {
  inScratch()
  x <- versus(function() plot(1), function() plot(1), metric = tolerantMetric(), ignore = 1:4)
  expect_equal(
    jsonReport(x)$criteria,
    "tolerantMetric(threshold = 0.1, antialias = TRUE), ignore = list(c(1, 2, 3, 4))"
  )
})

test_that("JUnit marks changes as failures and faults as errors, and skips nothing", {
  inScratch()
  report <- junitReport(everyStatus())
  expect_equal(
    textsAt(report, "//testcase[failure]/@name"),
    c("lost-001.png", "new.png", "old.png", "spot.png", "spot2.png", "two.png")
  )
  expect_equal(textsAt(report, "//testcase[error]/@name"), c("cut.png", "lost"))
  expect_equal(
    xml2::xml_attrs(xml2::xml_child(report))[c("tests", "failures", "errors", "skipped")],
    c(tests = "10", failures = "6", errors = "2", skipped = "0")
  )
  expect_match(textsAt(report, "//testcase[@name='lost']/error"), "no data")
  expect_match(
    textsAt(report, "//testcase[@name='spot.png']/failure"),
    "c(20, 10, 10, 5)",
    fixed = TRUE
  )
  expect_equal(
    textsAt(report, "//testcase[@name='spot.png']/system-out"),
    "[[ATTACHMENT|Compare/spot.png.png]]"
  )
})

test_that("each status alone passes in every format only if it is identical or tolerated", {
  inScratch()
  whole <- everyStatus()
  for (status in c(unique(statusOf(whole)), "nothing compared")) {
    x <- whole
    x$rows <- lapply(whole$rows, `[`, whole$rows$status == status)
    passes <- status %in% c("identical", "tolerated")
    expect_equal(jsonReport(x)$passed, passes)
    expect_equal(jsonlite::fromJSON(elementText(htmlReport(x), "data"))$passed, passes)
    expect_equal(length(textsAt(junitReport(x), "//failure | //error")) == 0, passes)
    expect_match(textReport(x, "md"), if (passes) "^## gdiff passed" else "^## gdiff failed")
  }
})

test_that("empty directories give a report that says so", {
  inScratch()
  lapply(c("Control", "Test"), dir.create)
  x <- gdiffCompare()
  expect_equal(textsAt(junitReport(x), "//error"), "No files were compared")
  expect_equal(textsAt(junitReport(x), "//testsuite/@errors"), "1")
  expect_match(textReport(x, "md"), "No files were compared")
})

test_that("Markdown lists the most serious first, and leaves out what is identical", {
  inScratch()
  lines <- strsplit(textReport(everyStatus(), "md"), "\n")[[1]]
  expect_equal(
    sub("^- `([^`]*)`.*", "\\1", grep("^- ", lines, value = TRUE)),
    c("lost", paste0(c("cut", "spot", "spot2", "two", "lost-001", "old", "new", "faint"), ".png"))
  )
  expect_true("- `spot.png`: 50 pixels changed (2.08%)" %in% lines)
})

test_that("Markdown stays within a comment's limit, and counts what it leaves out", {
  inScratch()
  needsPackage("png")
  for (i in 1:200) {
    writeMarked(sprintf("Control/%d.png", i))
    writeMarked(sprintf("Test/%d.png", i), 1 + i %% 40, 1 + i %/% 40)
  }
  x <- gdiffCompare()
  x$rows$label[] <- strrep("long ", 100)
  text <- textReport(x, "md")
  expect_lt(nchar(text, "bytes"), 65536)
  listed <- lengths(gregexpr("\n- ", text))
  expect_match(text, paste("Not listed:", 200 - listed, "more"))
})

test_that("names, labels and details stay text", {
  inScratch()
  awkward <- awkwardComparison()
  page <- htmlReport(awkward$x, awkward$why)
  for (report in list(
    jsonReport(awkward$x, awkward$why),
    jsonlite::fromJSON(elementText(page, "data"))
  )) {
    expect_equal(
      unlist(report$rows[c("name", "label", "detail")], use.names = FALSE),
      c(awkward$name, awkwardText, awkwardText)
    )
  }
  expect_length(textsAt(page, "//img"), 0)
  junit <- junitReport(awkward$x, awkward$why)
  expect_equal(textsAt(junit, "//testcase/@name"), sprintf("%s (%s)", awkwardText, awkward$name))
  expect_match(textsAt(junit, "//failure"), awkwardText, fixed = TRUE)

  needsPackage("commonmark")
  rendered <- commonmark::markdown_html(textReport(awkward$x, "md", awkward$why), extensions = TRUE)
  rendered <- xml2::read_html(rendered, encoding = "UTF-8")
  expect_equal(textsAt(rendered, "//li/code"), c(awkward$name, awkwardText))
  expect_equal(textsAt(rendered, "//h3/code"), awkwardText)
})

test_that("an error with colours and several lines leaves JUnit well formed", {
  inScratch()
  dir.create("Control")
  recordFailure("job", "\\u001b[31mone\\n# two")
  x <- gdiffCompare()
  expect_match(textsAt(junitReport(x), "//error/@message"), "one\n# two")
  expect_match(textReport(x, "md"), "one # two")
})

test_that("every format tells how the sessions differ", {
  inScratch()
  x <- versus(function() plot(1), function() plot(2))
  x$controlInfo[[1]]$info$R.version[c("major", "minor")] <- list("3", "6.1")
  now <- as.character(getRversion())
  expect_equal(jsonReport(x)$sessions, data.frame(what = "R", control = "3.6.1", test = now))
  expect_equal(
    textsAt(junitReport(x), "//property[@name='session.R']/@value"),
    paste("3.6.1 ->", now)
  )
  expect_match(textReport(x, "md"), "`R`: `3.6.1`", fixed = TRUE)
})

test_that("a report runs no figure, and uses the explanation that it is given", {
  inScratch()
  log <- file.path(getwd(), "log")
  labelled <- function(unit) {
    function() {
      cat("drawn\n", file = log, append = TRUE)
      plot(1, ylab = unit)
    }
  }
  x <- versus(labelled("kg"), labelled("lb"))
  expect_equal(jsonReport(x)$rows$cause, "pixels")
  htmlReport(x)
  expect_length(readLines(log), 2)
  expect_equal(jsonReport(x, gdiffExplain(x))$rows$cause, "text")
})

test_that("pairs that an explanation leaves out are still reported", {
  inScratch()
  x <- everyStatus()
  why <- gdiffExplain(x)
  expect_match(textReport(x, "md", why[why$group == 1, ]), "no explanation\n\n- `two.png`")
})

test_that("the page needs no other file, and holds the compared pixels once", {
  inScratch()
  page <- htmlReport(everyStatus())
  expect_length(textsAt(page, "//@src | //@href"), 0)
  files <- c("Control/spot.png", "Test/spot.png", "Compare/spot.png.png")
  expect_equal(lapply(embedded(page, "spot2.png"), png::readPNG), lapply(files, png::readPNG))
  # Three each for spot, two and faint, and one each for lost, old and new.
  expect_length(textsAt(page, "//script[starts-with(@id, 'image-')]"), 12)
})

test_that("a PNG loses the chunks that the comparison did not read", {
  inScratch()
  needsPackage("png")
  writeMarked("Control/a.png")
  dir.create("Test")
  png::writePNG(matrix(0, 40, 60), "Test/a.png", text = c(note = "private"))
  expect_equal(embedded(htmlReport(gdiffCompare()), "a.png")[[2]], png::writePNG(matrix(0, 40, 60)))
})

test_that("a vector file shows the pages that differ, as they were rendered", {
  inScratch()
  needsPackage("png", "grid")
  images <- lapply(embedded(htmlReport(pagedComparison()), "book.pdf"), png::readPNG)
  expect_equal(vapply(images, nrow, 0), c(rep(72, 5), 3 * 72))
  expect_equal(images[[1]][36, 72, 1:3], c(0, 0, 1))
  expect_equal(images[[2]][36, 72, 1:3], c(1, 0, 0))
})

test_that("other formats, and portable PNGs, show the pixels that were compared", {
  needsPackage("png")
  for (device in list(svgDevice(), portableDevice(2, 2))) {
    inScratch()
    filled <- function(colour) function() grid::grid.rect(gp = grid::gpar(fill = colour))
    x <- versus(filled("blue"), filled("red"), device = device)
    images <- lapply(embedded(htmlReport(x), rowsOf(x)$name), png::readPNG)
    expect_equal(lapply(images[1:2], `[`, 50, 50, 1:3), list(c(0, 0, 1), c(1, 0, 0)))
    expect_equal(dim(images[[1]])[1:2], dim(images[[3]])[1:2])
  }
})

test_that("a file that cannot be read costs only its own pictures", {
  inScratch()
  everyStatus()
  writeLines("not a picture", "Test/new.png")
  page <- htmlReport(gdiffCompare())
  expect_length(embedded(page, "new.png"), 0)
  expect_length(textsAt(page, "//script[@type and contains(., 'Cannot show this')]"), 1)
  expect_length(embedded(page, "spot.png"), 3)
})

test_that("files that changed since the comparison are neither shown nor explained", {
  inScratch()
  x <- everyStatus()
  writeMarked("Test/two.png", 1:40, 1:60)
  unlink("Control/old.png")
  expect_warning(report <- jsonReport(x), "old.png, two.png", class = "gdiff_warning_stale")
  expect_equal(report$rows$name[report$rows$stale], c("old.png", "two.png"))
  expect_equal(report$rows$status, statusOf(x))
  expect_equal(report$rows$name[!is.na(report$rows$cause)], c("spot.png", "spot2.png"))
  expect_warning(page <- htmlReport(x), class = "gdiff_warning_stale")
  expect_length(embedded(page, "two.png"), 0)
  expect_length(embedded(page, "spot.png"), 3)
})

test_that("a difference image that a later comparison replaced is made again", {
  inScratch()
  x <- everyStatus()
  original <- png::readPNG("Compare/spot.png.png")
  writeMarked("Other/spot.png", 1:40, 1:60)
  gdiffCompare("Control", "Other")
  expect_equal(png::readPNG(embedded(htmlReport(x), "spot.png")[[3]]), original)
  expect_length(textsAt(junitReport(x), "//system-out"), 0)
})

test_that("a report can be written from another directory, into a new one, and replaced", {
  inScratch()
  x <- everyStatus()
  inScratch()
  expect_invisible(gdiffReport(x, "a/b/report.HTML"))
  expect_silent(gdiffReport(x, "a/b/report.HTML"))
  expect_equal(list.files(all.files = TRUE, recursive = TRUE), "a/b/report.HTML")
  file.create("ordinary")
  expect_equal(file.mode("a/b/report.HTML"), file.mode("ordinary"))
})

test_that("bad arguments are errors, and write nothing", {
  inScratch()
  other <- gdiffExplain(versus(function() plot(1), function() plot(3)), redraw = FALSE)
  x <- versus(function() plot(1), function() plot(2))
  dir.create("taken.md")
  before <- contentsOf(".")
  expectRefused <- function(call, why) expect_error(call, why, class = "gdiff_error_argument")
  expectRefused(gdiffReport(list(), "a.md"), "`x` must be")
  expectRefused(gdiffReport(x), "which `file`")
  expectRefused(gdiffReport(x, NA), "`file` must be")
  expectRefused(gdiffReport(x, "a.txt"), "ends in .html")
  expectRefused(gdiffReport(x, "taken.md"), "is a directory")
  expectRefused(gdiffReport(x, "Control/gdiff-manifest.json"), "gdiff's record")
  expectRefused(gdiffReport(x, "a.md", "text"), "`explanation` must be")
  expectRefused(gdiffReport(x, "a.md", other), "another comparison")
  expect_error(gdiffReport(x, "Control/f-001.png/a.md"), "a.md", class = "gdiff_error_io")
  expect_equal(contentsOf("."), before)
})
