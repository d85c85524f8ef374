# The shell commands of the getting-started vignette, as they stand there.
recipe <- function(start) {
  paths <- c(
    test_path("../../vignettes/gdiff.Rmd"),
    system.file("doc/gdiff.Rmd", package = "gdiff")
  )
  needs(any(file.exists(paths)), "the vignette's source")
  lines <- readLines(paths[file.exists(paths)][1])
  lines[startsWith(lines, start)]
}

inShell <- function(commands) {
  env <- c(
    "current",
    PATH = paste0(R.home("bin"), ":", Sys.getenv("PATH")),
    R_LIBS = paste(.libPaths(), collapse = ":"),
    R_TESTS = ""
  )
  script <- paste(commands, collapse = "\n")
  processx::run("sh", c("-ec", script), env = env, error_on_status = FALSE)
}

writeDraft <- function(file, title) drawnOn(pdf, function() plot(1, main = title))(file)

test_that("the one-line Rscript exits with 1 unless two files match", {
  skip_on_os("windows")
  command <- recipe("Rscript")
  inScratch()
  writeDraft("old.pdf", "Before")
  writeDraft("new.pdf", "Before")
  expect_equal(inShell(command)$status, 0)
  writeDraft("new.pdf", "After")
  run <- inShell(command)
  expect_equal(run$status, 1)
  expect_match(run$stdout, '"Before" -> "After"')
  writeLines("junk", "new.pdf")
  expect_equal(inShell(command)$status, 1)
})

test_that("git difftool says what changed, and leaves the work tree alone", {
  skip_on_os("windows")
  needsProgram("git")
  commands <- recipe("git ")
  inScratch()
  writeDraft("it's a plot.pdf", "Before")
  writeDraft("gone.pdf", "Gone")
  inShell(
    "git init -q; git add .; git -c user.name=Test -c user.email=test@example.org commit -qm First"
  )
  writeDraft("it's a plot.pdf", "After")
  unlink("gone.pdf")
  run <- inShell(commands)
  expect_match(run$stdout, '"Before" -> "After"')
  expect_match(run$stdout, "Mismatched files [1]", fixed = TRUE)
  expect_equal(list.files(), "it's a plot.pdf")
})
