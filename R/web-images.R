# Has each frame look at the image files that have arrived in it: see inst/web/images.js.
checkImages <- function(tab) {
  isRepeat <- duplicated(lapply(tab$images, `[`, c("url", "frame")))
  images <- tab$images[!isRepeat & !field(tab$images, "url") %in% names(tab$answers)]
  tab$images <- NULL
  inTurn(split(images, field(images, "frame", "")), function(images) {
    scope <- Find(function(scope) identical(scope$frame, images[[1]]$frame), tab$scopes)
    do.call(allOf, lapply(images, stopImage, tab = tab, scope = scope)) |>
      then(function(isSound) {
        urls <- field(images, "url")[!vapply(isSound, isTRUE, NA)]
        if (length(urls) > 0) callScript(tab, "checkStyleImages", as.list(urls), scope = scope)
      }) |>
      ignoreFailure()
  })
}

# Has the page make a still of an image that may be animated. Gives TRUE if the file is sound.
stopImage <- function(image, tab, scope) {
  if (identical(image$mimeType, "image/jpeg")) {
    return(resolved(NA))
  }
  tab$send("Network.getResponseBody", requestId = image$id, session = image$session) |>
    then(function(response) {
      body <- if (response$base64Encoded) response$body else asBase64(charToRaw(response$body))
      if (isStillPng(body)) {
        return(TRUE)
      }
      callScript(tab, "makeStill", image$url, image$mimeType, body, scope = scope) |>
        then(function(answer) {
          still <- answer$value
          if (!is.list(still) || is.null(still$url)) {
            return(is.list(still))
          }
          answerItself(tab, still$url, still$type, still$base64, image$session) |> andThen(TRUE)
        })
    }) |>
    ignoreFailure()
}

# An animated PNG says so before its pixels.
isStillPng <- function(base64) {
  start <- jsonlite::base64_dec(substr(base64, 1, 2^14))
  chunk <- grepRaw("acTL|IDAT", start, value = TRUE)
  startsWith(base64, "iVBORw0KGg") && identical(chunk, charToRaw("IDAT"))
}

asBase64 <- function(bytes) processx::base64_encode(bytes)
