# The one browser of a call. It starts when first needed, and is gone when the function that owns
# `frame` returns. It has:
#   connect(hasLogin)  gives the connection to it. Another browser starts if that was lost, or if
#                      `hasLogin` changes, since a login's cookies must stay with their port
#   logins             the logins that have been run: see logIn()
localBrowser <- function(frame = parent.frame()) {
  force(frame)
  browser <- new.env()
  connection <- NULL
  bindsCookies <- FALSE
  browser$connect <- function(hasLogin = bindsCookies) {
    if (is.null(connection) || !connection$is_active() || hasLogin != bindsCookies) {
      bindsCookies <<- hasLogin
      connection <<- startBrowser(frame, if (hasLogin) "--enable-features=EnablePortBoundCookies")
    }
    connection
  }
  browser
}

startBrowser <- function(frame, extraFlags) {
  path <- findBrowser()
  profile <- scratchDirectory("browser")
  withr::defer(removeDirectory(profile), frame)
  withr::local_options(chromote.timeout = max(60, getOption("chromote.timeout")))
  # chromote picks a port at random: not with the user's seed, which other processes may share.
  withr::local_preserve_seed()
  set.seed(NULL)
  cannotStart <- function(error) {
    abort(
      "browser",
      sprintf("The browser '%s' did not start. %s", path, conditionMessage(error)),
      hint = "To use another, set the environment variable CHROMOTE_CHROME to its path."
    )
  }
  flags <- browserFlags(profile, given = c(extraFlags, chromote::get_chrome_args()))
  chrome <- tryCatch(newChrome(path, flags), error = cannotStart)
  connection <- NULL
  withr::defer(stopChrome(chrome, connection), frame)
  connection <- tryCatch(connectTo(chrome), error = cannotStart)
  connection
}

# The websocket library prints a complaint about any message that crosses the goodbye.
disconnect <- function(connection) {
  waitBriefly(function() {
    !connection$is_active() ||
      length(connection$Target$getBrowserContexts(timeout_ = 5)$browserContextIds) == 0
  })
  waitBriefly(function() !later::run_now(0.01, loop = connection$get_child_loop()))
  connection$close()
  later::run_now(0.5, loop = connection$get_child_loop())
}

stopChrome <- function(chrome, connection) {
  # They can outlive the browser, and they erase the mark by which kill_tree() would find them.
  helpers <- tryCatch(
    ps::ps_children(chrome$get_process()$as_ps_handle(), recursive = TRUE),
    error = function(error) list()
  )
  if (!is.null(connection)) {
    try(disconnect(connection), silent = TRUE)
  }
  # Politely first, so that it clears up its own files.
  chrome$get_process()$signal(tools::SIGTERM)
  chrome$get_process()$wait(5000)
  chrome$get_process()$kill_tree()
  for (helper in Filter(isRunning, helpers)) {
    try(ps::ps_kill(helper), silent = TRUE)
  }
  waitBriefly(function() length(Filter(isRunning, helpers)) == 0)
}

isRunning <- function(process) {
  tryCatch(ps::ps_status(process) != "zombie", error = function(error) FALSE)
}

waitBriefly <- function(isDone) {
  for (attempt in 1:100) {
    if (isDone()) {
      break
    }
    Sys.sleep(0.01)
  }
}

findBrowser <- function() {
  checkInstalled("chromote", "to take pictures of web pages")
  checkChromote()
  path <- suppressMessages(chromote::find_chrome())
  if (is.null(path) || !file.exists(path) && !nzchar(Sys.which(path))) {
    abort(
      "no_browser",
      "Pictures of web pages need Chrome or Chromium, and none was found",
      sprintf(" at '%s'", path),
      ".",
      hint = paste(
        "Install one (`apt-get install chromium`, `brew install --cask google-chrome`, or from",
        "google.com/chrome), or set the environment variable CHROMOTE_CHROME to its path."
      )
    )
  }
  path
}

# gdiff's own, and then those that chromote or its user has `given`.
browserFlags <- function(profile, user = Sys.info()[["effective_user"]], given = NULL) {
  samePixels <- c(
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    "--disable-lcd-text",
    "--disable-partial-raster",
    "--disable-checker-imaging",
    "--disable-smooth-scrolling",
    "--disable-threaded-animation",
    "--disable-gpu",
    # Without a GPU, a WebGL chart would be equally blank on both sides.
    "--enable-unsafe-swiftshader"
  )
  everyTabRuns <- c(
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-dev-shm-usage"
  )
  # Each of these would start a process for every tab.
  unusedFeatures <- c(
    "SpareRendererForSitePerProcess",
    "BackForwardCache",
    "RenderDocument",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "InitialWebUI",
    "WebUIReloadButton",
    "PreloadTopChromeWebUI"
  )
  nothingElse <- c(
    "--no-first-run",
    "--disable-extensions",
    "--disable-background-networking",
    "--mute-audio",
    "--disable-component-update",
    "--disable-sync",
    "--password-store=basic",
    "--use-mock-keychain"
  )
  flags <- unique(c(
    # Chromium refuses to start its sandbox as root.
    if (user == "root") "--no-sandbox",
    # Or a chart on disk could not load its data, nor say what its errors are.
    "--allow-file-access-from-files",
    paste0("--user-data-dir=", profile),
    samePixels,
    everyTabRuns,
    nothingElse,
    paste0("--disable-features=", paste(unusedFeatures, collapse = ",")),
    given
  ))
  # The browser reads only the last list of each kind.
  for (start in c("--disable-features=", "--enable-features=")) {
    isList <- startsWith(flags, start)
    joined <- paste(substring(flags[isList], nchar(start) + 1), collapse = ",")
    flags <- c(flags[!isList], if (any(isList)) paste0(start, joined))
  }
  c(flags, "about:blank")
}
