f <- function() plot(1)
g <- function() plot(2)

test_that("files that gdiff did not write stay", {
  inScratch()
  for (dir in c("Control", "Test", "Compare")) {
    dir.create(file.path(dir, ".git"), recursive = TRUE)
    for (name in c("notes.txt", ".git/HEAD")) {
      writeLines("mine", file.path(dir, name))
    }
    drawnOn(png, f)(file.path(dir, "photo.png"))
  }
  before <- contentsOf(".")
  versus(f, g)
  gdiff(g)
  expect_equal(contentsOf(".")[names(before)], before)
  expect_equal(list.files("Control"), c("g-001.png", "notes.txt", "photo.png"))
  expect_equal(list.files("Compare"), c("notes.txt", "photo.png"))
})

test_that("the working directory can be the output directory", {
  inScratch()
  writeLines("mine", "notes.txt")
  gdiffOutput(f, ".")
  expect_equal(gdiffOutput(g, "."), "./g-001.png")
  expect_equal(list.files(), c("g-001.png", "notes.txt"))
})

test_that("a name taken by a foreign file is an error, and neither side changes", {
  inScratch()
  gdiff(g)
  writeLines("mine", "Test/f-001.png")
  before <- contentsOf(".")
  expect_error(gdiff(f), "f-001.png", class = "gdiff_error_foreign_file")
  expect_equal(contentsOf("."), before)

  unlink("Test/f-001.png")
  writeLines("mine", "Compare/f-001.png.png")
  expect_error(versus(f, g), "f-001.png.png", class = "gdiff_error_foreign_file")
  expect_equal(readLines("Compare/f-001.png.png"), "mine")
})

test_that("a directory from gdiff 0.2-5 has its pages replaced and its session read", {
  inScratch()
  dir.create("Control")
  for (name in c("f-001.png", "f-002.png", "holiday-2024.png")) {
    drawnOn(png, f)(file.path("Control", name))
  }
  saveRDS(sessionInfo(), "Control/.gdiffSession", version = 2)
  x <- versus(NULL, f)
  expect_s3_class(x$controlInfo[[1]]$info, "sessionInfo")
  expect_error(gdiffOutput(g, "Control", clean = FALSE), class = "gdiff_error_has_output")
  gdiffOutput(g, "Control")
  expect_equal(list.files("Control"), c("g-001.png", "holiday-2024.png"))
})

test_that("a directory in format 1 opens", {
  inScratch()
  dir.create("Control")
  for (name in c("f-001.png", "old-001.png")) {
    drawnOn(png, f)(file.path("Control", name))
  }
  writeLines(
    con = "Control/.gdiffManifest",
    '{
    "format": 1, "contents": "pages",
    "files": [{"name": "f-001.png", "job": "f"}, {"name": "old-001.png", "job": "old"}],
    "failures": [{"job": "old", "message": "no data"}]
  }'
  )
  expect_equal(statusOf(versus(NULL, f)), c("identical", "failed"))
})

test_that("a manifest that is newer, damaged or names other directories stops everything", {
  inScratch()
  gdiffOutput(f, "out")
  writeLines("mine", "precious.txt")
  manifests <- c(
    `Upgrade gdiff` = '{"format": 99}',
    damaged = "<<<<<<< HEAD",
    `not a file name` = '{"format": 1, "contents": "pages", "failures": [],
      "files": [{"name": "../precious.txt"}]}'
  )
  for (problem in names(manifests)) {
    writeLines(manifests[[problem]], "out/.gdiffManifest")
    expect_error(gdiffOutput(g, "out"), problem, class = "gdiff_error")
    expect_true(all(file.exists("precious.txt", "out/f-001.png")))
  }
})

test_that("clean = FALSE refuses a directory with output, and NULL leaves its side alone", {
  inScratch()
  gdiffOutput(f, "Control", clean = FALSE)
  expect_error(
    gdiffOutput(g, "Control", clean = FALSE),
    "Directory already contains 'gdiff' output"
  )
  before <- contentsOf("Control")
  x <- gdiff(
    list(control = NULL, test = g),
    "f",
    clean = list(control = FALSE, test = TRUE, compare = TRUE)
  )
  expect_equal(statusOf(x), "different")
  expect_equal(contentsOf("Control"), before)
  expect_error(gdiffCompare(clean = FALSE), class = "gdiff_error_has_output")
})

test_that("a baseline cannot be used for difference images", {
  inScratch()
  gdiffOutput(f, "Baseline")
  expect_error(versus(f, g, compareDir = "Baseline"), class = "gdiff_error_has_output")
  expect_equal(list.files("Baseline"), "f-001.png")
})

test_that("paths are literal", {
  inScratch()
  for (dir in c("out1", "out2")) {
    gdiffOutput(f, dir)
  }
  gdiffOutput(f, "out[12]")
  gdiffOutput(g, "out[12]")
  expect_setequal(
    list.files(recursive = TRUE),
    c("out1/f-001.png", "out2/f-001.png", "out[12]/g-001.png")
  )
})

test_that("unusual directories work", {
  skip_if_not(l10n_info()[["UTF-8"]])
  home <- inScratch()
  for (dir in c("100%s %d", "it's", "gr\u00f6\u00dfe", "slash/", "no/such/parent")) {
    x <- versus(f, g, controlDir = dir, compareDir = paste0("diff ", dir))
    expect_true(all(file.exists(x$controlFiles, diffFiles(x))), label = dir)
  }
  expect_equal(gdiffOutput(f, "slash/"), "slash/f-001.png")
  withr::local_envvar(HOME = home)
  skip_if_not(path.expand("~") == home)
  expect_equal(gdiffOutput(f, "~/out"), "~/out/f-001.png")
  expect_true(file.exists("out/f-001.png"))
})

test_that("one directory under two names is refused before anything is written", {
  inScratch()
  refused <- function(...) expect_error(gdiff(f, ...), class = "gdiff_error_same_directory")
  refused(testDir = "./Control")
  refused(compareDir = "x/../Test/")
  expect_length(list.files(), 0)
  skip_on_os("windows")
  file.symlink("Control", "link")
  refused(testDir = "link")
  dir.create("Control")
  refused(testDir = "link")
})

test_that("directories can be inside each other", {
  inScratch()
  versus(f, g, controlDir = "out/control", testDir = "out/control/test", compareDir = "out")
  before <- contentsOf("out/control")
  expect_equal(statusOf(gdiffCompare("out/control", "out/control/test", "out")), "different")
  expect_equal(contentsOf("out/control"), before)
})

test_that("a failure or an interrupt leaves the earlier output whole", {
  inScratch()
  versus(f, g)
  before <- contentsOf(".")
  fails <- function() {
    plot(3)
    stop("100% broken")
  }
  expect_error(versus(g, fails), "100% broken", class = "gdiff_error_figure")
  interrupted <- function() {
    plot(3)
    signalCondition(structure(list(), class = c("interrupt", "condition")))
  }
  expect_equal(
    tryCatch(versus(g, interrupted), interrupt = function(condition) "stopped"),
    "stopped"
  )
  expect_equal(contentsOf("."), before)
})

test_that("a page that a full disk cut short is not put in place", {
  inScratch()
  gdiffOutput(f, "out")
  before <- contentsOf("out")
  for (kept in c(0, 500)) {
    cutShort <- gdiffDevice(
      "png",
      open = function(name) png(paste0(name, "-%03d.png")),
      close = function(dir, name) {
        dev.off()
        file <- list.files(dir, full.names = TRUE)
        writeBin(readBin(file, "raw", kept), file)
      }
    )
    expect_error(gdiffOutput(g, "out", "f", device = cutShort), "disk full")
    expect_equal(contentsOf("out"), before)
  }
})

test_that("a package's own directories hold no hidden file", {
  inScratch()
  writeLines("Package: demo", "DESCRIPTION")
  gdiffOutput(f, "tests/control")
  expect_setequal(
    list.files("tests/control", all.files = TRUE, no.. = TRUE),
    c("f-001.png", "gdiff-manifest.json", "gdiff-session.rds")
  )
  x <- versus(NULL, f, controlDir = "tests/control")
  expect_equal(statusOf(x), "identical")
  expect_s3_class(x$controlInfo[[1]]$info, "sessionInfo")

  writeLines("mine", "tests/gdiff-session.rds")
  expect_error(gdiffOutput(f, "tests"), "gdiff-session.rds", class = "gdiff_error_foreign_file")
  expect_equal(readLines("tests/gdiff-session.rds"), "mine")
})

# Writes version 1, 2, 3 and so on of twenty pages, each version's pages all alike.
startWriter <- function(dir, how) {
  script <- withr::local_tempfile(.local_envir = parent.frame())
  writeLines(
    con = script,
    c(
      "library(gdiff)",
      deparse(bquote({
        tiny <- pngDevice(width = 20, height = 20)
        for (version in seq_len(10000)) {
          pages <- function() {
            for (page in 1:20) {
              grid::grid.newpage()
              grid::grid.rect(gp = grid::gpar(fill = grey((version + Sys.getpid()) %% 100 / 100)))
            }
          }
          if (.(how) == "accept") {
            x <- gdiff(list(control = NULL, test = pages), "f", controlDir = .(dir), device = tiny)
            gdiffAccept(x, as.data.frame(x))
          } else {
            gdiffOutput(pages, .(dir), "f", device = tiny)
          }
          cat("written\n")
        }
      }))
    )
  )
  env <- c(
    "current",
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
    R_TESTS = "",
    TMPDIR = getwd()
  )
  writer <- processx::process$new(
    file.path(R.home("bin"), "Rscript"),
    script,
    stdout = "|",
    env = env
  )
  writer$poll_io(30000)
  writer
}

expectOneVersion <- function(dir) {
  dir.create("empty", showWarnings = FALSE)
  x <- gdiffCompare(dir, "empty", "scratch")
  expect_length(x$controlFiles, 20)
  expect_length(unique(x$rows$controlDigest), 1)
}

test_that("a process killed while it writes or accepts leaves one whole version", {
  needsTime()
  inScratch()
  dir.create("out")
  # GDIFF_TEST_KILLS=50 is the long run.
  for (how in rep(c("draw", "accept"), as.integer(Sys.getenv("GDIFF_TEST_KILLS", 4)))) {
    writer <- startWriter("out", how)
    Sys.sleep(runif(1, 0, 0.05))
    # Half the time, wait for the moment that matters.
    giveUp <- Sys.time() + sample(0:1, 1)
    while (!dir.exists("out/.gdiffPending") && Sys.time() < giveUp) {
      next
    }
    Sys.sleep(runif(1, 0, 0.001))
    expect_true(writer$kill())
    expectOneVersion("out")
  }
})

test_that("two processes that write to one directory do not mix their output", {
  needsTime()
  inScratch()
  writers <- list(startWriter("out", "draw"), startWriter("out", "draw"))
  for (look in 1:20) {
    Sys.sleep(0.03)
    expectOneVersion("out")
  }
  for (writer in writers) {
    expect_true(writer$kill())
  }
})
