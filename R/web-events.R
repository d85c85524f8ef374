# What a tab does on each event from the browser. They keep:
#   requests  the `url`, `type` and `frame` of each request that is on its way
#   images    the image files that have arrived, and have not been looked at
#   url       the main frame's address, and `origins`, all that it has been at
#
# An error in one fails the tab. `session` is that of a frame or worker, or NULL for the tab's own.
eventHandlers <- function(tab, session = NULL) {
  handlers <- list(
    Inspector.targetCrashed = function(...) stop("the page crashed"),
    Target.attachedToTarget = watchChild,
    Debugger.paused = prepareWorker,
    Target.detachedFromTarget = function(tab, event, ...) {
      dropScopes(tab, field(tab$scopes, "session") == event$sessionId)
    },
    Runtime.executionContextCreated = addScope,
    Runtime.executionContextDestroyed = function(tab, event, ...) {
      dropScopes(tab, field(tab$scopes, "id") == event$executionContextUniqueId)
    },
    Runtime.executionContextsCleared = function(tab, event, session) {
      dropScopes(tab, field(tab$scopes, "session") == session)
    },
    Runtime.exceptionThrown = noteException,
    Runtime.exceptionRevoked = function(tab, event, session) {
      isRevoked <- field(tab$problems, "id") %in% paste(session, event$exceptionId)
      tab$problems <- tab$problems[!isRevoked]
    },
    Log.entryAdded = noteLogEntry,
    # An open alert() would block the page.
    Page.javascriptDialogOpening = function(tab, event, session) {
      ignoreFailure(tab$send("Page.handleJavaScriptDialog", accept = TRUE, session = session))
    },
    Page.frameRequestedNavigation = noteChange,
    Page.frameNavigated = noteNavigation,
    Page.frameDetached = function(tab, event, ...) {
      if (event$reason == "remove") dropRequests(tab, field(tab$requests, "frame") == event$frameId)
    },
    Network.requestWillBeSent = beginRequest,
    Network.responseReceived = noteResponse,
    Network.loadingFinished = finishRequest,
    Network.loadingFailed = failRequest,
    Fetch.requestPaused = answerRequest
  )
  lapply(handlers, function(handler) {
    function(event) {
      tryCatch(handler(tab, event, session %||% tab$session), error = function(error) {
        tab$error <- tab$error %||% error
      })
    }
  })
}

noteChange <- function(tab, ...) tab$changes <- tab$changes + 1

watchChild <- function(tab, event, ...) {
  id <- event$sessionId
  adoptSession(tab$connection, id, eventHandlers(tab, id))
  noteChange(tab)
  # It may be gone at any moment.
  ignoreFailure(followSession(tab, id, isWorker = event$targetInfo$type == "worker"))
  ignoreFailure(tab$send("Runtime.runIfWaitingForDebugger", session = id))
}

prepareWorker <- function(tab, event, session) {
  tab$send("Runtime.evaluate", expression = pageScript(tab), session = session) |>
    andThen(tab$send("Debugger.disable", session = session)) |>
    ignoreFailure()
}

addScope <- function(tab, event, session) {
  about <- event$context$auxData
  if (isFALSE(about$isDefault) || identical(about$frameId, tab$mainFrame)) {
    return()
  }
  scope <- list(id = event$context$uniqueId, session = session, frame = about$frameId)
  tab$scopes <- c(tab$scopes, list2env(scope))
  noteChange(tab)
}

dropScopes <- function(tab, isGone) tab$scopes <- tab$scopes[!isGone]

dropRequests <- function(tab, isGone) tab$requests <- tab$requests[!isGone %in% TRUE]

noteNavigation <- function(tab, event, ...) {
  frame <- event$frame
  noteChange(tab)
  isMain <- frame$id == tab$mainFrame
  isOfFrame <- isMain | field(tab$requests, "frame") == frame$id
  dropRequests(tab, isOfFrame & names(tab$requests) != frame$loaderId)
  if (isMain) {
    tab$url <- frame$url
    tab$origins <- union(tab$origins, originOf(frame$url))
    tab$images <- NULL
    # The earlier document is not in the picture.
    tab$problems <- tab$problems[field(tab$problems, "id") %in% frame$loaderId]
  }
}

# The page script waits for its own requests for data, but cannot see these.
awaitedTypes <- c("Document", "Script", "Stylesheet", "Image")

# No picture depends on these.
unseenTypes <- c("Ping", "CSPViolationReport", "Manifest", "Prefetch", "Preflight")

beginRequest <- function(tab, event, ...) {
  type <- event$type %||% "Other"
  if (!grepl("^(file|data):", event$request$url)) {
    tab$hasUsedNetwork <- TRUE
  }
  # Such as for the tab's icon, or for the PDF viewer.
  isBrowsersOwn <- type == "Other" &&
    event$initiator$type == "other" ||
    startsWith(event$request$url, "chrome")
  if (isBrowsersOwn || type %in% unseenTypes) {
    return()
  }
  isPage <- type == "Document" && identical(event$frameId, tab$mainFrame)
  if (isPage) {
    tab$lastPageUrl <- event$request$url
  }
  # After a redirect, the page still knows it by its first address.
  tab$requests[[event$requestId]] <- tab$requests[[event$requestId]] %||%
    list(
      id = event$requestId,
      url = event$request$url,
      type = type,
      frame = event$frameId,
      isPage = isPage,
      # The end of a worker's script is not always reported.
      isAwaited = type %in% awaitedTypes && nzchar(event$loaderId)
    )
}

noteResponse <- function(tab, event, ...) {
  request <- tab$requests[[event$requestId]]
  response <- event$response
  if (is.null(request)) {
    return()
  }
  tab$requests[[request$id]][c("mimeType", "status")] <- response[c("mimeType", "status")]
  if (response$status >= 400) {
    noteUnloaded(tab, request, paste("HTTP error", response$status))
  } else if (request$type == "Stylesheet" && isMislabelledStyle(response)) {
    noteUnloaded(tab, request, paste("its type is", response$mimeType))
  } else if (response$mimeType == "application/pdf" && !request$type %in% c("Fetch", "XHR")) {
    text <- paste("the browser cannot draw the PDF", request$url)
    addProblem(tab, text, request$url, id = request$id)
  } else {
    return()
  }
  endRequest(tab, request$id)
}

# The browser drops such a style sheet without a word.
isMislabelledStyle <- function(response) {
  "content-type" %in% tolower(names(response$headers)) && response$mimeType != "text/css"
}

finishRequest <- function(tab, event, session) {
  request <- endRequest(tab, event$requestId)
  if (identical(request$type, "Image")) {
    tab$images <- c(tab$images, list(c(request, session = session)))
  }
}

failRequest <- function(tab, event, session) {
  request <- endRequest(tab, event$requestId)
  if (is.null(request)) {
    return()
  }
  isFrame <- request$type == "Document" && !request$isPage
  if (!isTRUE(event$canceled)) {
    blocked <- sub("^other$", "blocked", event$blockedReason)
    causes <- c(event$corsErrorStatus$corsError, blocked, event$errorText)
    noteUnloaded(tab, request, toString(causes[nzchar(causes)]))
  } else if (isFrame && identical(request$status, 200L) && request$mimeType != "text/html") {
    noteUnloaded(tab, request, "it is a download")
  } else if (request$type == "Image" && identical(request$status, 200L)) {
    # The browser also gives up on an image that it cannot decode.
    tab$images <- c(tab$images, list(c(request, session = session)))
  }
}

endRequest <- function(tab, id) {
  request <- tab$requests[[id]]
  tab$requests[[id]] <- NULL
  if (isTRUE(request$isAwaited)) {
    noteChange(tab)
  }
  request
}
