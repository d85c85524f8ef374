f <- inWorkspace(function() plot(1))

expectStopsCleanly <- function(session, started, ...) {
  gdiffOutput(f, "out")
  before <- contentsOf("out")
  expect_error(gdiffOutput(hangs(started), "out", session = session), ...)
  expect_equal(contentsOf("out"), before)
}

test_that("ssh carries jobs and files, with paths quoted", {
  sshd <- startSshd()
  home <- inScratch()
  dir.create("R's $HOME")
  file.symlink(thisRscript(), "R's $HOME/Rscript")
  expectDrawsLikeHere(sshd$session(Rpath = file.path(home, "R's $HOME/Rscript")))
})

test_that("a package's jobs are shared among hosts", {
  sshd <- startSshd()
  inScratch()
  example <- sprintf(
    "plot(%1$d); Sys.sleep(0.2); writeLines(readLines('/proc/self/stat'), '%2$s/log%1$d')",
    1:6,
    getwd()
  )
  library <- libraryWith(setNames(as.list(example), letters[1:6]))
  session <- sshd$session(rep("127.0.0.1", 2), library, thisRscript())
  expect_length(gdiffPackageOutput("gdiffdemo", "out", session = session, ncpu = 1), 6)
  parents <- vapply(paste0("log", 1:6), function(log) read.table(log)[[4]], 0)
  expect_length(unique(parents), 2)
})

test_that("ssh failures are errors that name the cause", {
  sshd <- startSshd()
  home <- inScratch()
  fails <- function(session, message) {
    expect_error(gdiff(f, session = session), message, class = "gdiff_error_session")
  }
  fails(sshd$session(Rpath = "no-such-R"), "no-such-R")
  fails(sshd$session(key = sshd$wrongKey), "cannot answer prompts")
  started <- file.path(home, "started")
  onceExists(started, sprintf("pkill -KILL -P %1$d; kill -KILL %1$d", sshd$process$get_pid()))
  expectStopsCleanly(sshd$session(Rpath = thisRscript()), started, "stopped in mid-run")
  expect_true(waitFor(function() !tools::pskill(as.integer(readLines(started)), 0)))
  fails(sshd$session(), "Connection refused")
})

# Not in a test's own directory, which is gone before the nodes are.
newCluster <- function(...) withr::with_dir(tempdir(), parallel::makeCluster(...))

test_that("a cluster draws, and its nodes are left as they were", {
  needsTime()
  inScratch()
  cluster <- newCluster(2)
  withr::defer(parallel::stopCluster(cluster))
  state <- function() {
    parallel::clusterEvalQ(cluster, list(ls(globalenv()), search(), getwd(), dev.list()))
  }
  before <- state()
  expectDrawsLikeHere(remoteSession(cluster))
  library <- libraryWith(list(a = "plot(1)", b = "quit()", c = "plot(2)", d = "Sys.sleep(60)"))
  x <- gdiffPackage(
    "gdiffdemo",
    timeout = 3,
    session = list(control = localSession(library), test = remoteSession(cluster, library))
  )
  expect_equal(statusOf(x), c("identical", "failed", "identical", "failed"))
  expect_match(rowsOf(x)$message[c(2, 4)], "^control and test: (the code called quit|timed out)")
  expect_equal(state(), before)
})

test_that("nodes of different versions get a warning, and a dead node an error", {
  rscript <- otherRscript("4.6.1")
  home <- inScratch()
  writeLines(
    c("#!/bin/sh", "unset R_HOME R_LIBS LD_LIBRARY_PATH", paste(rscript, '"$@"')),
    "Rscript"
  )
  Sys.chmod("Rscript")
  other <- newCluster(1, rscript = file.path(home, "Rscript"))
  cluster <- structure(c(newCluster(1), other), class = class(other))
  withr::defer(
    for (node in cluster) {
      close(node$con)
    }
  )
  expect_warning(
    gdiffOutput(f, "out", session = remoteSession(cluster)),
    class = "gdiff_warning_mixed_versions"
  )
  tools::pskill(parallel::clusterEvalQ(other, Sys.getpid())[[1]], tools::SIGKILL)
  expect_error(gdiffOutput(f, "out", session = remoteSession(cluster)), "node has stopped")
  expect_equal(list.files("out"), "f-001.png")
})

test_that("Docker draws with volumes, env and network, and leaves no container", {
  image <- dockerImage()
  inScratch()
  expectDrawsLikeHere(dockerSession(image, network = "none"))
  dir.create("my data")
  writeLines("Title", "my data/title")
  session <- dockerSession(image, "my data:/data", c(SUB = "it's $x"), "none")
  reads <- inWorkspace(function() {
    writeLines(list.files("/sys/class/net"), "/data/network")
    plot(1, main = readLines("/data/title"), sub = Sys.getenv("SUB"))
  })
  x <- versus(
    function() plot(1, main = "Title", sub = "it's $x"),
    reads,
    device = portableDevice(),
    session = list(control = currentSession(), test = session)
  )
  expect_equal(statusOf(x), "identical")
  expect_false("eth0" %in% readLines("my data/network"))
  expect_length(unique(file.info(c(".", x$testFiles, "my data/network"))$uid), 1)
  expect_length(containers(), 0)
})

test_that("rootless Docker or Podman runs R as the container's root, who is the caller", {
  skip_on_os("windows")
  home <- inScratch()
  withr::local_path(home)
  setsUser <- function(options) {
    writeLines(c("#!/bin/sh", sprintf("echo '[%s]'", options)), "docker")
    Sys.chmod("docker")
    any(startsWith(dockerCommand(dockerSession("r", home))$arguments, "--user="))
  }
  expect_true(setsUser("name=seccomp,profile=builtin"))
  expect_false(setsUser("name=seccomp,profile=builtin name=rootless"))
  expect_true(setsUser('{"host":{"security":{"rootless":false}}}'))
  expect_false(setsUser('{"host":{"security":{"rootless":true}}}'))
})

test_that("Docker failures are errors that leave no container", {
  image <- dockerImage()
  home <- inScratch()
  expect_error(
    gdiff(f, session = dockerSession("gdiff-no-such-image")),
    "docker pull",
    class = "gdiff_error_session"
  )
  expect_error(gdiff(f, session = dockerSession(image, Rpath = "no-such-R")), "no-such-R")
  session <- dockerSession(image, paste0(home, ":/mounted"))
  onceExists("killed", "docker kill $(docker ps -q --filter name=gdiff-)")
  expectStopsCleanly(session, "/mounted/killed", "stopped in mid-run")
  onceExists("interrupted", paste("kill -INT", Sys.getpid()))
  stopped <- tryCatch(
    gdiffOutput(hangs("/mounted/interrupted"), "out", session = session),
    interrupt = function(condition) TRUE
  )
  expect_true(stopped)
  expect_length(containers(), 0)
})
