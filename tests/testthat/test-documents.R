chunk <- function(header, ...) c(paste0("```{", trimws(paste("r", header)), "}"), ..., "```", "")

writeDocument <- function(path, ...) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  writeLines(enc2utf8(c(...)), path, useBytes = TRUE)
  path
}

pixelSizes <- function(files) {
  sizes <- vapply(files, function(file) paste(dim(png::readPNG(file))[2:1], collapse = "x"), "")
  setNames(sizes, basename(files))
}

test_that("two drafts are compared chunk by chunk, and explained", {
  needsPackage("knitr", "png")
  inScratch()
  draft <- function(path, unit) {
    writeDocument(
      path,
      chunk("rain, fig.width = 4, fig.height = 3", sprintf("hist(precip, xlab = '%s')", unit)),
      chunk("noise", "plot(rnorm(9))")
    )
  }
  drafts <- list(control = draft("old/report.Rmd", "in"), test = draft("new/revised.Rmd", "mm"))
  x <- gdiffDocuments(drafts)
  expect_equal(rowsOf(x)$name, c("report-noise-001.png", "report-rain-001.png"))
  expect_equal(statusOf(x), c("identical", "different"))
  expect_match(gdiffExplain(x)$detail, '"in" -> "mm"')
})

test_that("the pages are the plots that knitr keeps, at the chunks' sizes", {
  needsTime()
  needsPackage("knitr", "png")
  inScratch()
  writeDocument("doc/child.Rmd", chunk("inner", "plot(1)"))
  png::writePNG(matrix(0, 2, 3), "doc/logo.png")
  writeDocument(
    "doc/a.Rmd",
    c("---", "output:", "  html_document:", "    fig_height: 4", "---"),
    chunk("setup", "knitr::opts_chunk$set(fig.width = 5, cache = TRUE, dev = 'svg')"),
    chunk("two", "plot(1); abline(h = 1)", "plot(2)"),
    chunk("last, fig.keep = 'last', fig.asp = 1", "plot(1)", "plot(2)"),
    chunk("steps, fig.keep = 'all', fig.dim = c(3, 3)", "plot(1)", "abline(h = 1)"),
    chunk("none, fig.keep = 'none'", "plot(1)"),
    chunk("off, eval = FALSE", "plot(1)"),
    chunk("child = 'child.Rmd'"),
    chunk("shown, error = TRUE", "stop('as expected')", "grid::grid.circle()"),
    chunk("hooks", "knitr::knit_hooks$restore(); knitr::render_markdown()"),
    chunk("again, ref.label = 'off'"),
    chunk("logo", "knitr::include_graphics('logo.png')")
  )
  expected <- c(
    "again-001" = "360x288",
    "inner-001" = "360x288",
    "last-001" = "360x360",
    "logo.included-001" = "3x2",
    "shown-001" = "360x288",
    "steps-001" = "216x216",
    "steps-002" = "216x216",
    "two-001" = "360x288",
    "two-002" = "360x288"
  )
  names(expected) <- paste0("a-", names(expected), ".png")
  expect_equal(pixelSizes(gdiffDocumentsOutput("doc/a.Rmd", "out")), expected)
})

test_that("Quarto's options, projects and includes apply", {
  needsTime()
  needsPackage("knitr", "png")
  inScratch()
  writeDocument("book/_quarto.yml", "format:", "  html:", "    fig-height: 3")
  writeDocument("book/_shared.qmd", chunk("", "#| label: fig-shared", "plot(params$n)"))
  lines <- c(
    c("\ufeff---", "fig-width: 4", "params:", "  n: 2", "---"),
    chunk("", "#| label: own", "#| fig-width: 3", "plot(1)"),
    c("```{mermaid}", "graph TD", "```"),
    "{{< include /_shared.qmd >}}"
  )
  writeDocument("book/part/a.qmd", paste0(lines, "\r"))
  expect_equal(
    pixelSizes(gdiffDocumentsOutput("book/part/a.qmd", "out")),
    c("a-fig-shared-001.png" = "288x216", "a-own-001.png" = "216x216")
  )
  writeDocument("python.qmd", "```{python}", "1", "```")
  expect_warning(gdiffDocumentsOutput("python.qmd", "out"), "does not use knitr")
})

test_that("a document reads its files and params, and writes nothing beside itself", {
  needsTime()
  needsPackage("knitr")
  inScratch()
  writeDocument("project/data/title.txt", "Title")
  writeDocument("project/doc/notes/log.txt", "mine")
  writeDocument(
    "project/doc/it's 100%.Rmd",
    c("---", "params:", "  n: 2", "  file: !r file.path('..', 'data', 'title.txt')", "---"),
    chunk("a, cache = TRUE", "plot(params$n, main = readLines(params$file))"),
    chunk(
      "b",
      "for (file in c('new', paste0('notes', '/log.txt'), '../data/new')) cat(1, file = file)"
    ),
    chunk("c, dev.args = list(pointsize = params$n * 4, bg = 'red')", "plot(1)"),
    chunk("d", "plot(1)")
  )
  before <- contentsOf("project")
  params <- list(control = list(), test = list(n = 3))
  devices <- list(pdfDevice(), portableDevice())
  x <- gdiffDocuments("project/doc/it's 100%.Rmd", params = params, device = devices)
  expect_equal(statusOf(x), rep(c("different", "different", "identical"), each = 2))
  expect_equal(contentsOf("project"), before)
})

test_that("a chunk that fails is a row, and costs no page", {
  needsTime()
  needsPackage("knitr")
  inScratch()
  write <- function(...) {
    writeDocument("doc/a.Rmd", chunk("one", "plot(1)"), ..., chunk("two", "plot(2)"))
  }
  gdiffDocumentsOutput(write(chunk("load", "plot(3)")), "Control")
  pages <- list.files("Control")
  against <- function(...) rowsOf(gdiffDocuments(list(control = NULL, test = write(...))))
  rows <- against(chunk("load", "plot(3); stop('no data')"), "It is `r nothing`.")
  expect_equal(rows$name[rows$status == "failed"], c("a/inline code", "a/load"))
  expect_match(rows$message[rows$name == "a/load"], "chunk 'load': no data")
  expect_equal(sum(rows$status == "identical"), 2)
  rows <- against("```{sh shell}", "exit 1", "```", chunk("load, eval = nothing"))
  expect_equal(rows$name[rows$status == "failed"], c("a", "a/shell"))
  expect_match(rows$message[rows$name == "a"], "'nothing' not found, at .*a.Rmd")

  gdiffDocumentsOutput(write(), "Test")
  expect_warning(gdiffDocumentsOutput(write(chunk("load", "quit()")), "Control"), "a: .*quit")
  expect_equal(list.files("Control"), pages)
  x <- gdiffCompare()
  expect_false("identical" %in% statusOf(x))
  suppressMessages(gdiffAccept(x, c("a-one-001.png", "a-two-001.png")))
  expect_equal(sum(statusOf(gdiffCompare()) == "identical"), 2)
})

test_that("a cluster is sent a document with its files", {
  needsTime()
  needsPackage("knitr")
  inScratch()
  writeDocument("project/data/title.txt", "Title")
  writeDocument("project/doc/.secret", "mine")
  writeDocument("project/doc/sub.txt", "Subtitle")
  code <- "plot(1, main = readLines('../data/title.txt'), sub = readLines(dir(pattern = 'txt')))"
  path <- writeDocument("project/doc/a.Rmd", chunk("a", code))
  expect_setequal(
    names(worker$contentsToSend(path)),
    c("a.Rmd", "sub.txt", "../data", "../data/title.txt")
  )
  cluster <- withr::with_dir(tempdir(), parallel::makeCluster(1))
  withr::defer(parallel::stopCluster(cluster))
  x <- gdiffDocuments(path, session = list(control = localSession(), test = remoteSession(cluster)))
  expect_equal(statusOf(x), "identical")
})

test_that("a document's letters are drawn alike in any locale", {
  needsTime()
  needsPackage("knitr")
  skip_on_os(c("windows", "mac"))
  inScratch()
  path <- writeDocument("doc/a.Rmd", chunk("a", "plot(1, main = 'gr\u00f6\u00dfe')"))
  for (locale in c("C.UTF-8", "C")) {
    withr::with_envvar(c(LC_ALL = locale), gdiffDocumentsOutput(path, locale))
  }
  expect_equal(statusOf(gdiffCompare("C.UTF-8", "C")), "identical")
})

test_that("documents' arguments are checked", {
  needsPackage("knitr")
  inScratch()
  paths <- c(writeDocument("a/index.Rmd", "Text"), writeDocument("b/index.Rmd", "Text"))
  refuses <- function(call, text) expect_error(call, text, class = "gdiff_error_argument")
  refuses(gdiffDocuments("absent.Rmd"), "does not exist")
  refuses(gdiffDocuments("notes.txt"), ".Rmd or .qmd")
  refuses(gdiffDocuments(NULL), ".Rmd or .qmd")
  refuses(gdiffDocuments(paths, "one"), "each of 2 documents")
  refuses(gdiffDocuments(paths, params = list(1)), "named list")
  expect_equal(documentNames(paths), c("a-index", "b-index"))
  expect_error(
    gdiffDocumentsOutput(paths[1], "out"),
    "No chunk",
    class = "gdiff_error_nothing_drawn"
  )
})
