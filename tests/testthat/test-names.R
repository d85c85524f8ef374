test_that("any name gives a safe file of its own inside the directory", {
  skip_if_not(l10n_info()[["UTF-8"]])
  inScratch()
  names <- c(
    "%>%",
    "%/%",
    "[.foo",
    "a(b",
    ".hid",
    "../up",
    "gr\u00f6\u00dfe",
    strrep("x", 260),
    strrep("x", 261),
    "a/b",
    "a_b",
    "nul.x",
    "a\nb",
    "%d"
  )
  files <- vapply(
    names,
    function(name) {
      x <- gdiff(list(control = function() plot(1), test = function() plot(2)), name)
      expect_true(all(file.exists(x$controlFiles, diffFiles(x))))
      x$controlFiles
    },
    ""
  )
  expect_equal(unique(dirname(files)), "Control")
  expect_false(anyDuplicated(tolower(files)) > 0)
  expect_false(any(grepl('[<>:"\\\\|?*%[:cntrl:]]|^[.]|^nul[.]', basename(files))))
  expect_lt(max(nchar(basename(files), "bytes")), 140)
})

test_that("plain names stay, and a percent sign is spelt out", {
  expect_equal(fileStems(c("plot.lm", "a_b", "%in%")), c("plot.lm", "a_b", "percentinpercent"))
})

test_that("names that would collide get a hash", {
  stems <- fileStems(c("Axis", "axis", "AXIS", "%x", "percentx"))
  expect_equal(stems[2], "axis")
  expect_match(stems[1], "^Axis-[0-9a-f]{8}$")
  expect_length(unique(tolower(stems)), 5)
})

test_that("a figure is named after its variable", {
  inScratch()
  figures <- list(bars = function() barplot(1))
  expect_equal(gdiffOutput(figures$bars, "out"), "out/bars-001.png")
  expect_equal(gdiffOutput(function() plot(1), "out"), "out/figure-001.png")
})
