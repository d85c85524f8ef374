# A tab in a browser context of its own, so that it shares nothing with any other. It has:
#   send(method, ...)  sends a command to it, or to the `session` of a frame or worker in it
#   shot               what it is to show
#   deadline           when to give it up, and `waitingFor`, what to blame then
#   scopes             its inner frames and workers, each of which runs the page script too
#   changes            a count of the events after which the page must be looked at again
#   time               the milliseconds that its clock has moved
#   outcome, error     how its work has ended
#   passwords          what its steps have typed into password fields
# web-events.R and web-problems.R keep the rest.
newTab <- function(connection, shot, settings, stage) {
  tab <- list2env(list(
    connection = connection,
    shot = shot,
    stage = stage,
    seed = settings$seed,
    timeout = settings$webTimeout,
    waitingFor = "the browser",
    scopes = list(),
    changes = 0,
    time = 0,
    requests = list(),
    isReady = FALSE,
    isInert = FALSE,
    servesFiles = FALSE,
    closed = FALSE
  ))
  tab$send <- function(method, ..., session = tab$session) {
    # This is what ends the promises of a tab that was given up on.
    if (tab$closed) {
      stop("the tab is closed")
    }
    sendCommand(connection, method, ..., session = session)
  }
  renewDeadline(tab)
  tab
}

secondsNow <- function() proc.time()[["elapsed"]]

renewDeadline <- function(tab) tab$deadline <- secondsNow() + tab$timeout

pauseTab <- function(tab, seconds) {
  tab$deadline <- tab$deadline + seconds
  after(seconds)
}

openTab <- function(tab) {
  tab$send("Target.createBrowserContext") |>
    then(function(context) {
      tab$context <- context$browserContextId
      tab$send("Browser.setDownloadBehavior", behavior = "deny", browserContextId = tab$context)
      tab$send("Target.createTarget", url = "about:blank", browserContextId = tab$context)
    }) |>
    then(function(created) {
      tab$mainFrame <- created$targetId
      openSession(tab$connection, created$targetId, eventHandlers(tab))
    }) |>
    then(function(id) {
      tab$session <- id
      prepareTab(tab)
    })
}

prepareTab <- function(tab) {
  allOf(
    followSession(tab, tab$session),
    interceptRequests(tab),
    # Only one of the open tabs can really have the focus.
    tab$send("Emulation.setFocusEmulationEnabled", enabled = TRUE),
    tab$send(
      "Emulation.setDeviceMetricsOverride",
      width = tab$shot$size[1],
      height = tab$shot$size[2],
      deviceScaleFactor = 1,
      mobile = FALSE
    )
  )
}

# Has a session report its events, run the page script, and hold back each new frame or worker
# until that is watched too.
followSession <- function(tab, session, isWorker = FALSE) {
  send <- function(method, ...) tab$send(method, ..., session = session)
  allOf(
    # A larger file would not fit in a message.
    send("Network.enable", maxResourceBufferSize = 2e7, maxPostDataSize = 1),
    send("Runtime.enable"),
    send("Log.enable"),
    if (!isWorker) send("Page.enable"),
    if (!isWorker) send("Page.addScriptToEvaluateOnNewDocument", source = pageScript(tab)),
    # A worker has no timers to replace until its script is about to run: see prepareWorker().
    if (isWorker) send("Debugger.enable"),
    if (isWorker) {
      send("Debugger.setInstrumentationBreakpoint", instrumentation = "beforeScriptExecution")
    },
    send(
      "Target.setAutoAttach",
      autoAttach = TRUE,
      waitForDebuggerOnStart = TRUE,
      flatten = TRUE,
      filter = records(type = c("iframe", "worker"))
    )
  )
}

# Opening a tab is most of a plain page's time. A file with no code that nobody has touched leaves
# nothing behind, so the next file can have its tab.
canReuseTab <- function(tab, shot) {
  setUp <- c("size", "steps", "selector", "ready", "hide", "remove", "login", "headers")
  isClean <- tab$isInert && isTRUE(tab$hasNoCode) && is.null(tab$hasUsedNetwork)
  isUntouched <- is.null(tab$error) && length(c(tab$shot$steps, tab$shot$login)) == 0
  # Going to a fragment of the same file would not load it again.
  isNextFile <- grepl("^file:[^#]*$", shot$url) && identical(shot[setUp], tab$shot[setUp])
  isClean && isUntouched && is.null(shot$selector) && isNextFile
}

reuseTab <- function(tab, shot) {
  list2env(list(shot = shot, outcome = NULL, hasNoCode = NULL, isReady = FALSE), tab)
  renewDeadline(tab)
  tab
}

closeTab <- function(tab) {
  tab$closed <- TRUE
  if (!is.null(tab$context) && tab$connection$is_active()) {
    ignoreFailure(
      sendCommand(tab$connection, "Target.disposeBrowserContext", browserContextId = tab$context)
    )
  }
}

# The files under inst/web as one script, which leaves the page a single global name.
pageScript <- function(tab) {
  if (is.null(the$pageCode)) {
    files <- list.files(system.file("web", package = "gdiff"), "[.]js$", full.names = TRUE)
    lines <- unlist(lapply(sort(files, method = "radix"), readLines))
    the$pageCode <- paste(lines, collapse = "\n")
  }
  shot <- tab$shot
  options <- list(
    seed = tab$seed,
    hide = as.list(unname(shot$hide)),
    remove = as.list(unname(shot$remove)),
    typedInto = as.list(field(typingSteps(shot$login), "selector"))
  )
  paste0("(() => {", the$pageCode, "\n", javaScriptCall("start", options), "})();")
}

# The arguments travel as JSON, so a selector is never read as code.
javaScriptCall <- function(name, ...) {
  arguments <- jsonlite::toJSON(list(...), auto_unbox = TRUE, null = "null", digits = NA)
  paste0(name, "(...", arguments, ");")
}

# Calls one of the page script's functions, in the main frame or in one of the tab's scopes, and
# gives its answer.
callScript <- function(tab, name, ..., scope = NULL) {
  readAnswer <- function(reply) {
    if (!is.null(problem <- reply$exceptionDetails)) {
      stop(gsub("^Error: |\n +at .*", "", problem$exception$description %||% problem$text))
    }
    reply$result$value
  }
  # A redirect or a link takes the question away with the document.
  noAnswer <- function(error) {
    if (!grepl("navigated|context", conditionMessage(error), ignore.case = TRUE)) {
      stop(error)
    }
    list(waitingFor = "the page to load")
  }
  tab$send(
    "Runtime.evaluate",
    expression = javaScriptCall(paste0("globalThis.__gdiff?.", name), ...),
    uniqueContextId = scope$id,
    awaitPromise = TRUE,
    returnByValue = TRUE,
    session = scope$session %||% tab$session
  ) |>
    then(readAnswer, noAnswer)
}

# Calls a function in the main frame until it is waiting for nothing, and gives its value.
askPage <- function(tab, name, ...) {
  keepTrying(function() {
    callScript(tab, name, ...) |>
      then(function(answer) {
        if (is.null(answer$waitingFor)) {
          return(list(answer$value))
        }
        tab$waitingFor <- answer$waitingFor
        after(0.05)
      })
  }) |>
    then(function(values) values[[1]])
}
