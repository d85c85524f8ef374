# Takes a tab's shot. Gives the `path` of the picture, and a digest of the page's `source`.
takeShot <- function(tab) {
  startTab(tab) |>
    andThen(loadPage(tab)) |>
    then(function(navigation) {
      if (navigation$isFile) downloadPdf(tab) else picturePage(tab, navigation)
    })
}

startTab <- function(tab) {
  if (!is.null(tab$session)) {
    return(resolved())
  }
  state <- tab$shot$loginState
  openTab(tab) |> andThen(if (!is.null(state)) restoreLogin(tab, state))
}

# Gives the `id` of the page's request, and whether it `isFile` that the browser does not draw.
loadPage <- function(tab) {
  url <- tab$shot$url
  tab$waitingFor <- "the page to load"
  then(tab$send("Page.navigate", url = url), function(navigation) {
    # The status code comes as an event.
    error <- setdiff(navigation$errorText, c("", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"))
    if (length(error) == 0) {
      then(askPage(tab, "describePage"), function(page) {
        list(id = navigation$loaderId, isFile = identical(page$type, "application/pdf"))
      })
    } else if (isTRUE(navigation$isDownload) || error == "net::ERR_ABORTED") {
      list(isFile = TRUE)
    } else if (!tab$servesFiles && originOf(url) == "file://" && isFile(pathOf(url))) {
      # A browser in a sandbox, such as Ubuntu's snap, sees only some directories.
      tab$servesFiles <- TRUE
      interceptRequests(tab) |> andThen(loadPage(tab))
    } else {
      tab$problems <- NULL
      stop("cannot load ", url, " (", error, ")")
    }
  })
}

finishLoading <- function(tab) {
  ready <- tab$shot$ready
  if (is.null(ready)) {
    return(passTime(tab, longMove))
  }
  question <- if (inherits(ready, c("AsIs", "JS_EVAL"))) "holds" else "appeared"
  waitUntil(tab, question, as.vector(ready)) |>
    andThen(tab$isReady <- TRUE) |>
    andThen(passTime(tab, longMove))
}

picturePage <- function(tab, navigation) {
  shot <- tab$shot
  source <- NULL
  finishLoading(tab) |>
    # An object's HTML holds ids that are new each time.
    andThen(if (is.null(shot$object)) digestSource(tab, navigation$id)) |>
    then(function(digest) source <<- digest) |>
    andThen(if (!is.null(shot$selector)) prepareCrop(tab)) |>
    andThen(takeSteps(tab, shot$steps)) |>
    andThen(if (is.null(shot$selector)) pictureViewport(tab) else pictureElement(tab)) |>
    then(function(path) {
      stopIfNotWhole(tab, c(tab$problems, tab$currentProblems))
      if (length(tab$unmatched) > 0) {
        stop("no element matches '", tab$unmatched[1], "', which `hide` or `remove` names")
      }
      list(path = path, source = source)
    })
}

# Of the document as it was received. NULL if it is too large, or has sent the tab elsewhere.
digestSource <- function(tab, id) {
  ignoreFailure(tab$send("Network.getResponseBody", requestId = id)) |>
    then(function(response) {
      if (!is.null(response)) {
        code <- "script|on[a-z]+\\s*=|ENTITY"
        tab$hasNoCode <- !grepl(code, response$body, ignore.case = TRUE, perl = TRUE)
        digest(charToRaw(response$body))
      }
    })
}

downloadPdf <- function(tab) {
  url <- tab$lastPageUrl %||% tab$shot$url
  tab$waitingFor <- "the download"
  parts <- list()
  partBytes <- 2^22
  opened <- if (grepl("^data:", url)) {
    tab$send("Page.navigate", url = "about:blank")
  } else {
    openBlankPage(tab, originOf(url))
  }
  opened |>
    andThen(askPage(tab, "downloadPdf", withoutPassword(url))) |>
    then(function(size) {
      if (length(c(tab$shot$steps, tab$shot$selector, tab$shot$hide, tab$shot$remove)) > 0) {
        stop(url, " is a PDF, so it takes no steps or selectors")
      }
      inTurn(seq(0, size - 1, by = partBytes), function(start) {
        askPage(tab, "readDownload", start, partBytes) |>
          then(function(base64) parts <<- c(parts, list(jsonlite::base64_dec(base64))))
      })
    }) |>
    andThen(list(path = stageBytes(tab, unlist(parts), ".pdf")))
}

stageBytes <- function(tab, bytes, suffix) {
  path <- tempfile("shot", tab$stage, suffix)
  replaceFile(bytes, path)
  path
}
