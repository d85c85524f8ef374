# What differs on macOS and Windows, and with other shells, as far as Linux can show it.

saysVersion <- function(file) {
  inWorkspace(eval(bquote(function() c(plot(1), writeLines(format(getRversion()), .(file))))))
}

# An R home that holds a copy of this R's Rscript, and whose `R` starts the one in `home`.
homeThatStarts <- function(home) {
  dir.create("moved/library/base", recursive = TRUE)
  dir.create("moved/bin")
  file.copy(thisRscript(), "moved/bin")
  writeLines(c("#!/bin/sh", sprintf('exec "%s/bin/R" "$@"', home)), "moved/bin/R")
  Sys.chmod("moved/bin/R")
  normalizePath("moved/bin/Rscript")
}

otherHome <- function(version) file.path(dirname(dirname(otherRscript(version))), "lib", "R")

test_that("RHOME does not change which R a local session runs", {
  needsTime()
  inScratch()
  withr::local_envvar(RHOME = otherHome("3.6.1"))
  gdiffOutput(saysVersion("this"), "out", "f", session = localSession())
  gdiffOutput(saysVersion("old"), "out", "f", session = localSession(Rpath = otherRscript("3.5.1")))
  expect_equal(c(readLines("this"), readLines("old")), c(format(getRversion()), "3.5.1"))
})

test_that("an Rscript that starts another R than its own is an error", {
  needsTime()
  skip_on_os("windows")
  inScratch()
  session <- localSession(Rpath = homeThatStarts(R.home()))
  expect_error(
    gdiffOutput(function() plot(1), "out", session = session),
    "not its own in .*moved",
    class = "gdiff_error_session"
  )
})

test_that("RHOME on another machine is an error, unless it names the same R", {
  needsTime()
  skip_on_os("windows")
  withr::local_path(inScratch())
  rscript <- otherRscript("3.5.1")
  drawWith <- function(home) {
    login <- sprintf('exec env -i PATH="$PATH" RHOME="%s" sh -c "$last"', home)
    writeLines(c("#!/bin/sh", "for last; do :; done", login), "ssh")
    Sys.chmod("ssh")
    gdiffOutput(inWorkspace(function() plot(1)), "out", session = remoteSession("a", NULL, rscript))
  }
  expect_error(drawWith(R.home()), "Unset the variable RHOME", class = "gdiff_error_session")
  expect_length(drawWith(otherHome("3.5.1")), 1)
})

test_that("the command for ssh is quoted in a way that other shells read too", {
  program <- function(path) sub(" --no-init-file.*", "", remoteCommandLine(path))
  for (plain in c("Rscript", "~/R-4.5/bin/Rscript", "C:/R/bin/Rscript", "C:\\R\\Rscript.exe")) {
    expect_equal(program(plain), plain)
  }
  expect_equal(program("C:\\Program Files\\R\\Rscript"), '"C:\\Program Files\\R\\Rscript"')
  expect_equal(program("~/my R/$Rscript"), "~/'my R/$Rscript'")
  expect_match(remoteCommandLine("Rscript"), '^Rscript --no-init-file -e "[^"$%!`\\\\ ]+"$')
})

test_that("a write that blocks ends at the worker's deadline", {
  needsTime()
  needsProgram("sleep")
  stalled <- processx::process$new("sleep", "600")
  withr::defer(stalled$kill())
  expect_equal(withWatchdog(stalled, 600, "written"), "written")
  expect_true(stalled$is_alive())
  withWatchdog(stalled, 0.1, stalled$wait(60000))
  expect_false(stalled$is_alive())
})

test_that("without fork(), jobs are still kept apart, timed, and allowed to fail", {
  needsTime()
  inScratch()
  withr::local_envvar(GDIFF_TEST_NO_FORK = "true")
  library <- libraryWith(list(
    a = "assign('mark', 1, .AutoloadEnv); plot(1)",
    b = "stopifnot(!exists('mark'), !parallel:::isChild()); plot(2)",
    crashes = "tools::pskill(Sys.getpid(), tools::SIGKILL)",
    errs = "stop('no data')",
    hangs = "Sys.sleep(600)",
    quits = "quit('no')"
  ))
  session <- localSession(library)
  suppressWarnings(gdiffPackageOutput("gdiffdemo", "out", session = session, ncpu = 1, timeout = 5))
  manifest <- engine("manifest", normalizePath("out"))
  expect_equal(field(manifest$files, "name"), c("a-001.png", "b-001.png"))
  causes <- stats::setNames(field(manifest$failures, "message"), field(manifest$failures, "job"))
  Map(
    expect_match,
    causes[c("crashes", "errs", "hangs", "quits")],
    c("crashed", "no data", "timed out", "quit")
  )
})

test_that("without fork(), a cluster node draws as this session does", {
  needsTime()
  withr::local_envvar(GDIFF_TEST_NO_FORK = "true")
  cluster <- parallel::makeCluster(1)
  withr::defer(parallel::stopCluster(cluster))
  inScratch()
  expectDrawsLikeHere(remoteSession(cluster))
})
