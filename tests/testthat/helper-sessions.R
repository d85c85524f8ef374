# Writes a package with one help page for each of `examples`. A topic in `functions` is
# exported; `aliases` gives a topic's further names.
writePackage <- function(
  dir,
  examples = list(),
  functions = list(),
  aliases = list(),
  version = "1.0",
  name = "gdiffdemo"
) {
  for (part in c("R", "man")) {
    dir.create(file.path(dir, part), recursive = TRUE, showWarnings = FALSE)
  }
  write.dcf(
    file = file.path(dir, "DESCRIPTION"),
    data.frame(
      Package = name,
      Version = version,
      Title = "Plots for Tests",
      License = "CC0",
      Description = "Draws small plots for tests.",
      Author = "The gdiff authors",
      Maintainer = "The gdiff authors <maintainers@example.org>"
    )
  )
  writeLines(sprintf("export(`%s`)", names(functions)), file.path(dir, "NAMESPACE"))
  writeLines(
    sprintf("`%s` <- %s", names(functions), unlist(functions)),
    file.path(dir, "R", "code.R")
  )
  for (i in seq_along(examples)) {
    topic <- names(examples)[i]
    writeLines(
      con = file.path(dir, "man", paste0("page", i, ".Rd")),
      c(
        sprintf("\\name{%s}\\title{Page}\\description{A page.}", topic),
        sprintf("\\alias{%s}", c(topic, aliases[[topic]])),
        "\\examples{",
        examples[[i]],
        "}"
      )
    )
  }
  dir
}

# Installs such a package, and returns its library.
libraryWith <- function(...) installPackage(writePackage(tempfile(), ...), localSession())$library

# Defines variables in the workspace for the rest of a test.
withGlobals <- function(..., env = parent.frame()) {
  values <- lapply(list(...), function(value) if (is.function(value)) inWorkspace(value) else value)
  list2env(values, globalenv())
  withr::defer(rm(list = names(values), envir = globalenv()), env)
}

inWorkspace <- function(f) `environment<-`(f, globalenv())

# Starts an sshd on loopback with throw-away keys. Returns it, and sessions through it.
startSshd <- function(env = parent.frame()) {
  needsTime()
  needs(file.exists("/usr/sbin/sshd"), "/usr/sbin/sshd")
  dir <- withr::local_tempdir(.local_envir = env)
  keys <- file.path(dir, c("host", "user"))
  for (key in keys) {
    processx::run("ssh-keygen", c("-q", "-t", "ed25519", "-N", "", "-f", key))
  }
  port <- 20000 + Sys.getpid() %% 10000
  options <- c(
    "ListenAddress=127.0.0.1",
    "StrictModes=no",
    "UsePAM=no",
    "PidFile=none",
    paste0("AuthorizedKeysFile=", keys[2], ".pub")
  )
  arguments <- c("-D", "-e", "-f", "/dev/null", "-h", keys[1], "-p", port, rbind("-o", options))
  sshd <- processx::process$new("/usr/sbin/sshd", arguments, stderr = file.path(dir, "log"))
  withr::defer(sshd$kill(), env)
  waitFor(function() any(grepl("listening", readLines(file.path(dir, "log")))))
  session <- function(hosts = "127.0.0.1", ..., key = keys[2]) {
    options <- c("StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "IdentitiesOnly=yes")
    remoteSession(
      hosts,
      ...,
      port = port,
      sshArgs = c("-F", "/dev/null", "-i", key, rbind("-o", options))
    )
  }
  list(process = sshd, session = session, wrongKey = keys[1])
}

waitFor <- function(isDone, seconds = 20) {
  giveUp <- Sys.time() + seconds
  while (!isDone() && Sys.time() < giveUp) {
    Sys.sleep(0.05)
  }
  isDone()
}

dockerImage <- function() {
  image <- Sys.getenv("GDIFF_TEST_IMAGE")
  needs(nzchar(image), "GDIFF_TEST_IMAGE, a Docker image with R alone")
  image
}

containers <- function() system2("docker", c("ps", "-aq", "--filter", "name=gdiff-"), stdout = TRUE)

# Runs a shell command in the background as soon as `file` exists.
onceExists <- function(file, command, env = parent.frame()) {
  script <- sprintf("while [ ! -e %s ]; do sleep 0.05; done; %s", shQuote(file), command)
  watcher <- processx::process$new("sh", c("-c", script))
  withr::defer(watcher$kill(), env)
}

# A figure that says it has started, and then hangs.
hangs <- function(file) {
  inWorkspace(eval(bquote(function() {
    plot(1)
    writeLines(as.character(Sys.getpid()), .(file))
    Sys.sleep(120)
  })))
}

# What every kind of session must do.
expectDrawsLikeHere <- function(session, ...) {
  withGlobals(gdiffTestData = c(3, 1, 2), gdiffTestHelper = function() {
    plot(gdiffTestData + rnorm(3))
  })
  withr::local_package("splines")
  figure <- inWorkspace(function() {
    if (!isNamespaceLoaded("testthat")) {
      cat("noise on the standard output")
    }
    gdiffTestHelper()
    matplot(bs(1:9, 4), col = "blue", main = "gr\u00f6\u00dfe")
  })
  sessions <- list(control = currentSession(), test = session)
  x <- gdiff(
    figure,
    "it's 100%",
    session = sessions,
    testDir = "a b/100%d 'x'",
    device = portableDevice(),
    ...
  )
  expect_equal(statusOf(x), c("identical", "identical"))
  invisible(x)
}
