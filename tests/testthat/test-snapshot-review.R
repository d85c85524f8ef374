# Writes a figure as the snapshot at `path`.
writeFigure <- function(figure, path) {
  page <- gdiffOutput(figure, withr::local_tempdir(), "f", device = portableDevice(format = "svg"))
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  file.copy(page, path, overwrite = TRUE)
}

labelled <- function(label) function() plot(1, ylab = label)

# Snapshots under `root` of each kind that can wait: changed, vdiffr's, gained, lost and first.
writeWaiting <- function(root, baselines = TRUE, proposals = TRUE) {
  at <- function(name) file.path(root, name)
  if (baselines) {
    for (name in c("a/same-001.svg", "a/unit-001.svg", "a/lost-002.svg", "v1/b/vdiffr.svg")) {
      writeFigure(labelled("kg"), at(name))
    }
  }
  if (proposals) {
    for (name in c("a/unit-001", "a/gained-002", "a/first-001", "v1/b/vdiffr")) {
      writeFigure(labelled("lb"), at(paste0(name, ".new.svg")))
    }
    for (name in c("a/gained-002.svg", "a/lost-002.new.svg")) {
      writeBin(noPage(name), at(name))
    }
    writeLines("text", at("a.new.md"))
  }
}

waiting <- c(
  "a/first-001.svg" = "test only",
  "a/gained-002.svg" = "test only",
  "a/lost-002.svg" = "control only",
  "a/unit-001.svg" = "different",
  "v1/b/vdiffr.svg" = "different"
)
accepted <- sort(c(setdiff(names(waiting), "a/lost-002.svg"), "a/same-001.svg"))
statusesOf <- function(x) setNames(statusOf(x), rowsOf(x)$name)
snapshotFiles <- function() {
  setdiff(list.files("tests/testthat/_snaps", recursive = TRUE, all.files = TRUE), "a.new.md")
}

test_that("waiting snapshots are found from a package or its tests, and accepted by group", {
  inScratch()
  writeLines("Package: mine", "DESCRIPTION")
  expect_length(statusOf(gdiffSnapshots()), 0)
  writeWaiting("tests/testthat/_snaps")
  for (path in c(".", "tests", "tests/testthat/", "tests/testthat/_snaps")) {
    expect_equal(statusesOf(gdiffSnapshots(path)), waiting)
  }
  expect_equal(statusesOf(gdiffSnapshots("tests/testthat/_snaps/a")), waiting[1:4])

  x <- gdiffSnapshots()
  why <- gdiffExplain(x)
  expect_equal(why$detail, rep('text in the y axis: "kg" -> "lb"', 2))
  for (suffix in c("html", "xml", "json", "md")) {
    expect_match(readLines(gdiffReport(x, paste0("r.", suffix), why)), "vdiffr.svg", all = FALSE)
  }
  expect_message(gdiffAccept(x, why[why$group == 1, ]), "Accepted 2 files")
  x <- gdiffSnapshots()
  expect_equal(statusesOf(x), waiting[1:3])
  expect_message(gdiffAccept(x, rowsOf(x)), "Accepted 3 files")
  expect_equal(sort(snapshotFiles()), accepted)
  expect_match(readLines("tests/testthat/_snaps/a/unit-001.svg"), ">lb<", all = FALSE)
})

test_that("accepting from a check directory or an artefact updates the package", {
  for (root in c("mine.Rcheck/tests/testthat/_snaps", "artefact", "artefact/testthat/_snaps")) {
    inScratch()
    writeLines("Package: mine", "DESCRIPTION")
    writeWaiting("tests/testthat/_snaps", proposals = FALSE)
    writeWaiting(root)
    expect_length(statusOf(gdiffSnapshots()), 0)
    x <- gdiffSnapshots(sub("/.*", "", root))
    expect_equal(statusesOf(x), waiting)
    expect_message(gdiffAccept(x, rowsOf(x)), "Accepted 5 files")
    expect_equal(sort(snapshotFiles()), accepted)
    expect_match(readLines("tests/testthat/_snaps/v1/b/vdiffr.svg"), ">lb<", all = FALSE)
  }
})

test_that("nothing is accepted into another package, or over a file that has changed", {
  inScratch()
  writeLines("Package: mine", "DESCRIPTION")
  writeWaiting("other.Rcheck/tests/testthat/_snaps")
  x <- gdiffSnapshots("other.Rcheck")
  expect_equal(statusesOf(x), waiting)
  expect_error(gdiffAccept(x, rowsOf(x)), class = "gdiff_error_not_acceptable")

  writeWaiting("tests/testthat/_snaps")
  x <- gdiffSnapshots()
  writeFigure(labelled("stone"), "tests/testthat/_snaps/a/unit-001.svg")
  before <- contentsOf(".")
  expect_error(gdiffAccept(x, rowsOf(x)), class = "gdiff_error_stale")
  expect_equal(contentsOf("."), before)

  writeWaiting("runs/linux/_snaps")
  writeWaiting("runs/macos/_snaps")
  expect_error(gdiffSnapshots("runs"), "several places", class = "gdiff_error_argument")
  expect_error(gdiffSnapshots("nowhere"), class = "gdiff_error_argument")
})

test_that("three unrelated edits to a hundred snapshots are three groups", {
  inScratch()
  plots <- list(plot, barplot, hist, boxplot, function(x, ...) plot(sort(x), type = "s", ...))
  figure <- function(changed) {
    function() {
      for (i in 1:100) {
        edit <- if (changed) i %% 3 + 1 else 0
        par(mar = c(5, if (edit == 2) 7 else 4, 4, 2), cex.main = if (edit == 1) 2 else 1.2)
        unit <- if (edit == 3) "(lb)" else "(kg)"
        plots[[i %% 5 + 1]](rexp(i + 3), main = paste("Plot", i), ylab = paste("Mass", i, unit))
      }
    }
  }
  dir.create("_snaps/plots", recursive = TRUE)
  for (changed in c(FALSE, TRUE)) {
    pages <- gdiffOutput(figure(changed), "drawn", "f", device = portableDevice(format = "svg"))
    file.copy(pages, sprintf("_snaps/plots/p%d-001%s.svg", 1:100, if (changed) ".new" else ""))
  }
  why <- gdiffExplain(gdiffSnapshots())
  edits <- as.integer(sub("plots/p([0-9]+).*", "\\1", why$name)) %% 3
  expect_equal(nrow(why), 100)
  expect_equal(match(why$group, unique(why$group)), match(edits, unique(edits)))
})
