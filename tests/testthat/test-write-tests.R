test_that("the paper's example gives three tests, which follow the function as it is now", {
  needsTime()
  eval(paperIsPrime)
  calls <- gdiffRecord(c(isPrime(2), isPrime(3), isPrime(10)), "isPrime")
  dir <- withr::local_tempdir()
  expect_equal(basename(gdiffWriteTests(calls, dir)), "test-recorded-isPrime.R")
  expect_match(
    testTextOf(calls),
    "\n  expect_silent(expect_equal(isPrime(10), FALSE))\n",
    fixed = TRUE
  )
  expect_equal(runWritten(dir, before = paperIsPrime)$passes, c(TRUE, TRUE, TRUE))
  changed <- quote(isPrime <- function(x) TRUE)
  expect_equal(runWritten(dir, before = changed)$passes, c(TRUE, FALSE, FALSE))
})

test_that("a package's pruned suite passes twice, and fails when a drawing changes", {
  needsTime()
  onNullDevice()
  library <- localRecorded()
  heights <- sqrt(1:500)
  calls <- gdiffRecord(functions = "recorded", {
    pic(heights)
    pic(heights * 2)
    addMean(heights)
    pic(1:3, style = "bars")
    noisy(20)
  })
  expect_length(reasonsOf(calls), 0)
  expect_output(calls <- gdiffPrune(calls, recordedSource))
  dir <- withr::local_tempdir()
  gdiffWriteTests(calls, dir)
  expect_equal(runWritten(dir, library)$passes, c(TRUE, TRUE, TRUE))
  again <- runWritten(dir, library)
  expect_true(all(again$passes & again$warning == 0))
  changed <- runWritten(dir, recordedLibrary('"blue"', '"navy"'))
  expect_equal(changed$test[!changed$passes], "pic(heights * 2)")
})

test_that("a test draws the picture that was recorded, with its label and random numbers", {
  needsTime()
  onNullDevice()
  jittered <- function(x) plot(jitter(x), ylab = deparse(substitute(x)))
  heights <- 1:20
  figure <- function() withr::with_seed(99, jittered(heights))
  inScratch()
  gdiffWriteTests(gdiffRecord(figure(), "jittered"), "tests")
  expect_true(runWritten("tests")$passes)
  baseline <- list.files("tests/_snaps", recursive = TRUE, full.names = TRUE)
  drawn <- gdiffOutput(figure, "drawn", device = portableDevice(format = "svg"))
  dir.create("baseline")
  file.copy(baseline, file.path("baseline", basename(drawn)))
  expect_equal(statusOf(gdiffCompare("baseline", "drawn")), "identical")
})

test_that("plots that are returned, even invisibly, are drawn, and measuring is not drawing", {
  needsTime()
  needsPackage("lattice")
  onNullDevice()
  make <- function(what) {
    switch(
      what,
      lattice = lattice::xyplot(dist ~ speed, cars),
      hidden = invisible(grid::circleGrob()),
      width = grid::convertWidth(grid::unit(1, "in"), "cm", valueOnly = TRUE),
      warn = as.numeric("a")
    )
  }
  calls <- gdiffRecord(functions = "make", {
    make("lattice")
    make("hidden")
    make("width")
    suppressWarnings(make("warn"))
  })
  expect_equal(rowsOf(calls)$status, c("plot", "plot", "value", "value"))
  expectTestsPass(calls)
})

test_that("text stays text, and odd names get files of their own", {
  needsTime()
  `%"%` <- `a b` <- Same <- same <- function(x, ...) list(x, ...) # nolint: object_name_linter.
  text <- c("\"}); stop('run') # \\", "two\nlines", "gr\u00f6\u00dfe \u65e5\u672c", "%s `a` {{b}}")
  `odd name` <- text # nolint: object_name_linter.
  calls <- gdiffRecord(functions = c('%"%', "a b", "Same", "same"), {
    text[1] %"% "\"}); stop('run')"
    `a b`(`odd name`, `x\ny` = "two\nlines")
    Same("gr\u00f6\u00dfe")
    same(text)
  })
  expect_length(calls, 4)
  files <- basename(gdiffWriteTests(calls, withr::local_tempdir()))
  expect_match(files, "^test-recorded-[A-Za-z0-9-]+[.]R$")
  expect_length(unique(tolower(files)), 4)
  expectTestsPass(calls)
})

test_that("small values are inline, large ones are fixtures, and unused fixtures go", {
  inScratch()
  total <- function(x) sum(x)
  small <- c(a = 1, b = 2)
  large <- sqrt(1:1000)
  larger <- sqrt(1:2000)
  calls <- gdiffRecord(c(total(small), total(large), total(larger)), "total")
  code <- readLines(gdiffWriteTests(calls, "t[1]"))
  expect_true("  small <- c(a = 1, b = 2)" %in% code)
  fixtures <- list.files("t[1]/fixtures", full.names = TRUE)
  expect_identical(lapply(fixtures, readRDS), list(large, larger))

  writeLines(basename(fixtures[2]), "t[1]/test-mine.R")
  saveRDS(1, "t[1]/fixtures/mine-01234567.rds")
  expect_message(gdiffWriteTests(calls[1], "t[1]"), "Dropped 2")
  expect_equal(list.files("t[1]/fixtures"), c(basename(fixtures[2]), "mine-01234567.rds"))
})

test_that("only files that gdiff wrote, and nobody edited, are overwritten", {
  inScratch()
  f <- g <- function(x) length(x)
  large <- sqrt(1:1000)
  calls <- gdiffRecord(c(f(large), f(2), g(3)), c("f", "g"))
  paths <- gdiffWriteTests(calls, "tests")
  expectKept <- function(path) {
    before <- tools::md5sum(path)
    expect_warning(
      written <- gdiffWriteTests(calls, "tests"),
      basename(path),
      class = "gdiff_warning_not_overwritten"
    )
    expect_equal(written, paths[2])
    expect_equal(tools::md5sum(path), before)
    unlink(path)
  }
  writeLines(readLines(paths[1]), paths[1], sep = "\r\n")
  expect_message(again <- gdiffWriteTests(calls[-2], "tests"), '1 earlier test: "f[(]2[)]"')
  expect_equal(again, paths)
  expect_false(any(grepl("f(2)", readLines(paths[1]), fixed = TRUE)))

  cat("# A note\n", file = paths[1], append = TRUE)
  expectKept(paths[1])
  writeLines("# My own tests", paths[1])
  expectKept(paths[1])
  file.create(paths[1])
  expectKept(paths[1])
  saveRDS("edited", fixture <- list.files("tests/fixtures", full.names = TRUE))
  expectKept(fixture)

  expect_error(gdiffWriteTests(calls, paths[2]), class = "gdiff_error_directory")
  expect_error(gdiffWriteTests(calls), "`dir`", class = "gdiff_error_argument")
  expect_error(gdiffWriteTests(1, "tests"), "`calls`", class = "gdiff_error_argument")
})
