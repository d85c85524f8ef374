# A tab in a browser context of its own, so that it shares nothing with any other. It has:
#   send(method, ...)  sends it a command
#   waitingFor         what to blame if time runs out
#   paused             the seconds spent in pauses, which do not count against its time
#   loading            the `url` and `type` of each request that is on its way
#   lost               the URLs that could not be loaded
#   crashed, closed
newTab <- function(browser) {
  tab <- list2env(list(
    browser = browser,
    waitingFor = "the browser",
    paused = 0,
    loading = list(),
    lost = list(),
    crashed = FALSE,
    closed = FALSE
  ))
  tab$send <- function(method, ...) {
    # This is what ends the promises of a tab that was given up on.
    if (tab$closed) {
      stop("the tab is closed")
    }
    sendCommand(browser, method, ..., session = tab$session)
  }
  tab
}

openTab <- function(tab) {
  tab$send("Target.createBrowserContext") |>
    then(function(context) {
      tab$context <- context$browserContextId
      tab$send("Browser.setDownloadBehavior", behavior = "deny", browserContextId = tab$context)
    }) |>
    andThen(tab$send("Target.createTarget", url = "about:blank", browserContextId = tab$context)) |>
    then(function(target) {
      tab$send("Target.attachToTarget", targetId = target$targetId, flatten = TRUE)
    }) |>
    then(function(attached) {
      tab$session <- attached$sessionId
      tab$browser$register_session(tabListener(tab))
    })
}

# Stands in for a ChromoteSession, which would first build a method for each of the protocol's
# hundreds of commands.
tabListener <- function(tab) {
  list(
    get_session_id = function() tab$session,
    mark_closed = function(...) NULL,
    invoke_event_callbacks = function(event, params) if (!tab$closed) noteEvent(tab, event, params)
  )
}

noteEvent <- function(tab, event, params) {
  switch(
    event,
    Inspector.targetCrashed = tab$crashed <- TRUE,
    # An open alert() would block the page.
    Page.javascriptDialogOpening = ignoreFailure(tab$send(
      "Page.handleJavaScriptDialog",
      accept = TRUE
    )),
    Page.frameNavigated = if (is.null(params$frame$parentId)) tab$loading <- tab$lost <- list(),
    Network.requestWillBeSent = beginRequest(tab, params),
    Network.responseReceived = if (params$response$status >= 400) {
      endRequest(tab, params, isLost = TRUE)
    },
    Network.loadingFinished = endRequest(tab, params, isLost = FALSE),
    Network.loadingFailed = endRequest(tab, params, isLost = !isTRUE(params$canceled))
  )
}

beginRequest <- function(tab, params) {
  type <- params$type %||% "Other"
  # Such as for the tab's icon, which no picture shows.
  isBrowsersOwn <- type == "Other" && params$initiator$type == "other"
  # A worker's script has no loader, and its end is not reported here.
  if (!isBrowsersOwn && nzchar(params$loaderId)) {
    tab$loading[[params$requestId]] <- list(url = params$request$url, type = type)
  }
}

endRequest <- function(tab, params, isLost) {
  if (isLost) {
    tab$lost <- c(tab$lost, tab$loading[[params$requestId]]$url)
  }
  tab$loading[[params$requestId]] <- NULL
}

# The page script can wait for its own requests for data, but not for these.
awaitedTypes <- c("Script", "Stylesheet", "Image")

closeTab <- function(tab) {
  tab$closed <- TRUE
  if (!is.null(tab$context) && tab$browser$is_active()) {
    ignoreFailure(
      sendCommand(tab$browser, "Target.disposeBrowserContext", browserContextId = tab$context)
    )
  }
}

ignoreFailure <- function(promise) promises::catch(promise, function(error) NULL)

pauseTab <- function(tab, seconds) {
  tab$paused <- tab$paused + seconds
  after(seconds)
}

# The files under inst/web as one script, which leaves the page a single global name.
pageScript <- function(wishes) {
  the$pageCode <- the$pageCode %||%
    unlist(lapply(
      list.files(system.file("web", package = "gdiff"), "[.]js$", full.names = TRUE),
      readLines
    ))
  paste(
    collapse = "\n",
    c(
      "(() => {",
      the$pageCode,
      javaScriptCall("prepare", wishes),
      "window.__gdiff =",
      "  { loaded, appeared, holds, settled, tour, scene, pointAt, giveFocus, bringToTop };",
      "})();"
    )
  )
}

# The arguments travel as JSON, so a selector is never read as code.
javaScriptCall <- function(name, ...) {
  arguments <- jsonlite::toJSON(list(...), auto_unbox = TRUE, null = "null", digits = NA)
  paste0(name, "(...", arguments, ");")
}

# Calls one of the page script's functions until it is waiting for nothing, and gives its value.
askPage <- function(tab, name, ...) {
  expression <- javaScriptCall(paste0("__gdiff.", name), ...)
  readAnswer <- function(reply) {
    if (!is.null(problem <- reply$exceptionDetails)) {
      stop(gsub("^Error: |\n +at .*", "", problem$exception$description %||% problem$text))
    }
    answer <- reply$result$value
    if (is.null(answer$waitingFor)) {
      return(list(answer$value))
    }
    tab$waitingFor <- answer$waitingFor
    after(0.05)
  }
  # A redirect or a link takes the question away with the document. The next one is asked.
  askAgain <- function(error) {
    if (!grepl("navigated|context", conditionMessage(error))) {
      stop(error)
    }
    after(0.05)
  }
  keepTrying(function() {
    tab$send(
      "Runtime.evaluate",
      expression = expression,
      awaitPromise = TRUE,
      returnByValue = TRUE
    ) |>
      then(readAnswer, askAgain)
  }) |>
    then(function(values) values[[1]])
}
