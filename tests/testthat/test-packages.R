test_that("examples are found by name or by function", {
  inScratch()
  expect_equal(statusOf(gdiffExamples("rug")), "identical")
  expect_equal(gdiffExamplesOutput(graphics::rug, "out"), "out/rug-001.png")
  expect_equal(gdiffExamplesOutput("rug", "out", "mat", package = "graphics"), "out/mat-001.png")
  expect_gt(length(gdiffExamplesOutput(plot, "out")), 1)
  expect_length(gdiffExamplesOutput("nchar", "out"), 0)
})

test_that("a mistyped package or topic leaves the earlier output whole", {
  inScratch()
  gdiff(function() plot(1))
  before <- contentsOf(".")
  expect_error(gdiffPackage("graphcs"), "graphcs", class = "gdiff_error_session")
  expect_error(gdiffExamples("axsi"), "axsi", class = "gdiff_error_no_examples")
  expect_error(
    gdiffExamples("axsi", package = "graphics"),
    "axsi",
    class = "gdiff_error_no_examples"
  )
  expect_equal(contentsOf("."), before)
})

test_that("each topic runs once, and is filed under its functions", {
  needsTime()
  needsPackage("ggplot2", "lattice")
  inScratch()
  examples <- list(
    pic = sprintf("cat('ran\\\\n', file = '%s/log', append = TRUE); plot(1)", getwd()),
    dataset = c("plot(1)", "\\donttest{plot(2)}", "\\dontrun{plot(3)}", "\\dontshow{plot(4)}"),
    quiet = "1 + 1",
    objects = c("lattice::xyplot(1 ~ 1)", "ggplot2::ggplot()")
  )
  functions <- list(pic = "function() 1", Pic = "function() 1", `%o%` = "function(a, b) 1")
  library <- libraryWith(examples, functions, list(pic = c("Pic", "\\%o\\%", "notExported")))
  files <- basename(gdiffPackageOutput("gdiffdemo", "out", session = localSession(library)))
  expect_setequal(
    files,
    paste0(
      c(
        paste0("Pic-", shortHash("Pic")),
        "pic",
        "percentopercent",
        "dataset",
        "objects",
        "dataset",
        "objects"
      ),
      rep(c("-001.png", "-002.png"), c(5, 2))
    )
  )
  expect_equal(readLines("log"), "ran")
})

test_that("jobs cannot affect each other or the caller", {
  needsTime()
  home <- inScratch()
  example <- c(
    "seen <- c(ls(), search(), list.files(), list.files(tempdir(), 'left'),",
    "palette(), Sys.getenv('LEFT'))",
    "plot(rnorm(9), main = length(seen), sub = paste(nchar(toString(seen)), format(pi)))",
    "left <- 1; library(splines); file.create('left', file.path(tempdir(), 'left'))",
    "palette(c('red', 'blue')); options(digits = 3); Sys.setenv(LEFT = 'yes')"
  )
  session <- currentSession(libraryWith(setNames(rep(list(example), 4), letters[1:4])))
  before <- list(ls(globalenv()), search(), getwd())
  files <- c(
    gdiffPackageOutput("gdiffdemo", "one", session = session, ncpu = 1),
    gdiffPackageOutput("gdiffdemo", "two", session = session, ncpu = 2)
  )
  expect_length(files, 8)
  expect_length(unique(tools::md5sum(files)), 1)
  expect_equal(list(ls(globalenv()), search(), getwd()), before)
  expect_equal(list.files(), c("one", "two"))
})

test_that("a job that fails in any way is a row, and the rest finish", {
  needsTime()
  inScratch()
  examples <- list(
    asks = "menu('a')",
    crashes = "tools::pskill(Sys.getpid(), 11)",
    errors = "plot(1); stop('no data')",
    fine = "plot(1)",
    hangs = "Sys.sleep(60)",
    quits = "quit()",
    works = "plot(2)"
  )
  x <- gdiffPackage("gdiffdemo", session = localSession(libraryWith(examples)), timeout = 2)
  expect_equal(statusOf(x) == "failed", !names(examples) %in% c("fine", "works"))
  messages <- rowsOf(x)$message[statusOf(x) == "failed"]
  Map(expect_match, messages, c("non-interactively", "crashed", "no data", "timed out", "quit"))
  expect_output(
    print(x, detail = FALSE),
    "Identical files [2/2]\nCode that failed [5]",
    fixed = TRUE
  )
})

test_that("a failed job's pages are kept, but never compared or accepted away", {
  needsTime()
  inScratch()
  works <- localSession(libraryWith(list(a = "plot(1)", b = "plot(2)")))
  breaks <- localSession(libraryWith(list(a = "stop('no data')", b = "plot(2)")))
  gdiffPackage("gdiffdemo", session = works)
  expect_warning(
    gdiffPackageOutput("gdiffdemo", "Test", session = breaks),
    "no data",
    class = "gdiff_warning_failed_jobs"
  )
  expect_true(file.exists("Test/a-001.png"))
  x <- gdiffCompare()
  expect_equal(statusOf(x), c("failed", "control only", "identical"))
  expect_error(gdiffAccept(x, "a-001.png"), class = "gdiff_error_not_acceptable")
  gdiffPackageOutput("gdiffdemo", "Test", session = works)
  expect_equal(statusOf(gdiffCompare()), c("identical", "identical"))
})

test_that("a worker that is killed is an error that loses nothing", {
  needsTime()
  needs(file.exists("/proc/self/stat"), "Linux")
  skip_if(nzchar(Sys.getenv("GDIFF_TEST_NO_FORK")), "only a fork has the worker as its parent")
  inScratch()
  gdiffOutput(function() plot(1), "out")
  before <- contentsOf("out")
  library <- libraryWith(list(
    a = "tools::pskill(read.table('/proc/self/stat')[[4]], 9); Sys.sleep(60)"
  ))
  expect_error(
    gdiffPackageOutput("gdiffdemo", "out", session = localSession(library)),
    "stopped in mid-run"
  )
  expect_equal(contentsOf("out"), before)
})

test_that("tests, vignettes and demos are drawn from a source directory or an installation", {
  needsTime()
  needsPackage("knitr")
  inScratch()
  writePackage("pkg", functions = list(pic = "function() plot(1)"))
  cat("VignetteBuilder: knitr\n", file = "pkg/DESCRIPTION", append = TRUE)
  for (dir in c("tests", "demo", "vignettes")) {
    dir.create(file.path("pkg", dir))
  }
  writeLines("Title", "pkg/tests/title.txt")
  writeLines("plot(1, main = readLines('title.txt')); file.create('litter')", "pkg/tests/read.R")
  writeLines("pic()", "pkg/demo/show.R")
  writeLines(
    c(
      "%\\VignetteEngine{knitr::knitr}",
      "```{r shown}",
      "pic()",
      "```",
      "```{r, eval = FALSE}",
      "pic()",
      "```"
    ),
    "pkg/vignettes/intro.Rmd"
  )
  before <- contentsOf("pkg")
  x <- gdiffPackage("pkg", what = c("tests", "vignettes", "demos"))
  expect_equal(
    rowsOf(x)$name,
    paste0(c("demo-show", "test-read", "vignette-intro-shown"), "-001.png")
  )
  expect_equal(unique(statusOf(x)), "identical")
  expect_equal(contentsOf("pkg"), before)
  expect_match(
    gdiffPackageOutput("graphics", "out", what = "demos", device = pdfDevice()),
    "out/demo-"
  )
  expect_error(
    gdiffPackage("graphics", what = "tests"),
    "source directory",
    class = "gdiff_error_no_examples"
  )
})

test_that("two revisions are compared, and the work tree is left alone", {
  needsTime()
  needsProgram("git")
  inScratch()
  git <- function(...) {
    processx::run(
      "git",
      c("-C", "repo", "-c", "user.name=Test", "-c", "user.email=test@example.org", ...)
    )
  }
  write <- function(label) {
    writePackage(
      "repo/pkg",
      list(pic = "pic()"),
      list(pic = sprintf("function() plot(1, ylab = '%s')", label))
    )
  }
  write("kg")
  git("init")
  git("add", ".")
  git("commit", "-m", "First")
  write("lb")
  before <- contentsOf("repo")
  expect_match(gdiffExplain(gdiffRevisions(path = "repo/pkg"))$detail, '^text.*: "kg" -> "lb"$')
  expect_equal(statusOf(gdiffRevisions("HEAD", "HEAD", "repo/pkg")), "identical")
  expect_error(gdiffRevisions("nonesuch", path = "repo/pkg"), "nonesuch", class = "gdiff_error_git")
  expect_equal(contentsOf("repo"), before)
})

test_that("an example's code is what R's own tools extract", {
  pages <- Filter(
    function(page) "\\examples" %in% vapply(page, attr, "", "Rd_tag"),
    c(tools::Rd_db("graphics"), tools::Rd_db("utils"))
  )
  read <- function(lines) parse(text = lines, keep.source = FALSE, encoding = "UTF-8")
  extracted <- function(page) {
    tools::Rd2ex(page, file <- withr::local_tempfile(), commentDonttest = TRUE)
    read(worker$readText(file))
  }
  expect_equal(
    lapply(pages, function(page) read(worker$exampleCode(page))),
    lapply(pages, extracted)
  )
})
