# Takes one shot in a new tab. Gives the `png` in base 64, the page's `source`, the `scene`
# that the page script reported, and the URLs that the browser `lost`.
captureShot <- function(tab, shot, seed) {
  source <- NULL
  openTab(tab) |>
    andThen(prepareTab(tab, shot, seed)) |>
    andThen(loadPage(tab, shot$url)) |>
    then(function(text) source <<- text) |>
    andThen(awaitReady(tab, shot$ready)) |>
    # Before the steps, since scrolling would end a hover or close a menu.
    andThen(
      if (!is.null(shot$selector)) andThen(settle(tab), askPage(tab, "tour", shot$selector))
    ) |>
    andThen(inTurn(shot$steps, function(step) {
      settle(tab) |>
        andThen(tab$waitingFor <- paste("the step", format(step))) |>
        andThen(takeStep(tab, step))
    })) |>
    andThen(steadyPicture(tab, shot$selector)) |>
    then(function(picture) c(picture, list(source = source, lost = tab$lost)))
}

prepareTab <- function(tab, shot, seed) {
  script <- pageScript(list(
    seed = seed,
    hide = as.list(unname(shot$hide)),
    remove = as.list(unname(shot$remove)),
    signalsReady = !is.null(shot$ready)
  ))
  promises::promise_all(
    tab$send("Page.enable"),
    tab$send("Network.enable"),
    tab$send("Page.addScriptToEvaluateOnNewDocument", source = script),
    # Only one of the open tabs can really have the focus.
    tab$send("Emulation.setFocusEmulationEnabled", enabled = TRUE),
    tab$send(
      "Emulation.setDeviceMetricsOverride",
      width = shot$size[1],
      height = shot$size[2],
      deviceScaleFactor = 1,
      mobile = FALSE
    )
  )
}

# Gives the document as it was received, or NULL if it has already sent the tab elsewhere.
loadPage <- function(tab, url) {
  tab$waitingFor <- "the page to load"
  tab$send("Page.navigate", url = url) |>
    then(function(navigation) {
      # The browser's own error page knows the status code.
      problem <- setdiff(navigation$errorText, c("", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"))
      if (length(problem) > 0) {
        stop("cannot load ", url, " (", problem, ")")
      }
      askPage(tab, "loaded") |>
        andThen(ignoreFailure(tab$send("Network.getResponseBody", requestId = navigation$loaderId)))
    }) |>
    then(function(response) response$body)
}

awaitReady <- function(tab, ready) {
  if (inherits(ready, c("AsIs", "JS_EVAL"))) {
    askPage(tab, "holds", as.vector(ready))
  } else if (!is.null(ready)) {
    askPage(tab, "appeared", ready)
  }
}

settle <- function(tab) {
  if (tab$waitingFor != restless) {
    tab$waitingFor <- "the page's scripts to finish"
  }
  keepTrying(function() {
    askPage(tab, "settled") |>
      then(function(value) {
        awaited <- Find(function(request) request$type %in% awaitedTypes, tab$loading)
        if (is.null(awaited)) {
          return(TRUE)
        }
        tab$waitingFor <- paste("an answer from", substr(awaited$url, 1, 200))
        after(0.05)
      })
  })
}

restless <- "the page to settle. Use `hide` or `remove` on what keeps changing"

steadyPicture <- function(tab, selector) {
  previous <- NULL
  takePicture <- function(scene) {
    tab$send(
      "Page.captureScreenshot",
      clip = scene$clip,
      captureBeyondViewport = isTRUE(scene$overflows),
      optimizeForSpeed = TRUE
    ) |>
      then(function(picture) {
        if (identical(picture$data, previous)) {
          return(list(png = picture$data, scene = scene))
        }
        if (!is.null(previous)) {
          tab$waitingFor <- restless
        }
        previous <<- picture$data
        NULL
      })
  }
  keepTrying(function() {
    settle(tab) |> andThen(askPage(tab, "scene", selector)) |> then(takePicture)
  })
}
