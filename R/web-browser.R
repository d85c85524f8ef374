# A function that gives the one browser of a run. It starts when first asked for, and is gone
# when the function that owns `frame` returns.
localBrowser <- function(frame = parent.frame()) {
  force(frame)
  browser <- NULL
  function() {
    if (is.null(browser)) {
      browser <<- startBrowser(frame)
    }
    browser
  }
}

startBrowser <- function(frame) {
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
      "The browser '",
      path,
      "' did not start. ",
      conditionMessage(error),
      hint = "To use another, set the environment variable CHROMOTE_CHROME to its path."
    )
  }
  chrome <- tryCatch(chromote::Chrome$new(path, browserFlags(profile)), error = cannotStart)
  withr::defer(stopChrome(chrome), frame)
  # Told that the process is not its own, chromote's close() only hangs up. Otherwise it would
  # ask the browser to quit, and report the missing answer on the console ten seconds later.
  borrowed <- c(mget(c("get_host", "get_port", "is_alive"), chrome), is_local = function() FALSE)
  browser <- tryCatch(chromote::Chromote$new(borrowed), error = cannotStart)
  withr::defer(try(hangUp(browser), silent = TRUE), frame)
  browser
}

# The websocket library prints a complaint about any message that crosses the goodbye.
hangUp <- function(browser) {
  waitBriefly(function() {
    !browser$is_active() || length(browser$Target$getBrowserContexts()$browserContextIds) == 0
  })
  waitBriefly(function() !later::run_now(0.01, loop = browser$get_child_loop()))
  browser$close()
  later::run_now(0.5, loop = browser$get_child_loop())
}

stopChrome <- function(chrome) {
  # They can outlive the browser, and they erase the mark by which kill_tree() would find them.
  helpers <- tryCatch(
    ps::ps_children(chrome$get_process()$as_ps_handle(), recursive = TRUE),
    error = function(error) list()
  )
  # Politely first, so that it clears up its own files.
  chrome$close(wait = 5)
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

browserFlags <- function(profile, user = Sys.info()[["effective_user"]]) {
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
    "--use-mock-keychain",
    paste0("--disable-features=", paste(unusedFeatures, collapse = ","))
  )
  c(
    # Chromium refuses to start its sandbox as root.
    if (user == "root") "--no-sandbox",
    # Or a chart on disk could not load its data, nor say what its errors are.
    "--allow-file-access-from-files",
    paste0("--user-data-dir=", profile),
    samePixels,
    everyTabRuns,
    nothingElse,
    "about:blank"
  )
}

# Sends a command of the DevTools protocol, to the browser or to one tab's `session`.
sendCommand <- function(browser, method, ..., session = NULL) {
  params <- Filter(Negate(is.null), list(...))
  command <- c(list(method = method), if (length(params) > 0) list(params = params))
  browser$send_command(command, sessionId = session)
}
