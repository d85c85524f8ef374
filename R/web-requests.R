# The requests that gdiff changes or answers itself. Each costs a message both ways, so the browser
# is asked to hold back only those.

interceptRequests <- function(tab) {
  patterns <- c(
    if (length(tab$shot$headers) > 0) "http*",
    if (tab$servesFiles) "file:*",
    tab$blankUrl
  )
  if (length(patterns) > 0) tab$send("Fetch.enable", patterns = records(urlPattern = patterns))
}

answerRequest <- function(tab, event, ...) {
  url <- event$request$url
  answer <- function(method, ...) ignoreFailure(tab$send(method, requestId = event$requestId, ...))
  answerWith <- function(bytes, type) {
    answer(
      "Fetch.fulfillRequest",
      responseCode = 200,
      responseHeaders = if (!is.na(type)) records(name = "Content-Type", value = type),
      body = asBase64(bytes)
    )
  }
  if (identical(url, tab$blankUrl)) {
    answerWith(charToRaw("<!doctype html><link rel=icon href=data:,>"), "text/html")
  } else if (startsWith(url, "file:")) {
    path <- pathOf(url)
    if (isFile(path)) answerWith(readBytes(path), typeOf(path)) else answer("Fetch.continueRequest")
  } else {
    # The browser asks again at each redirect, and does not carry these over.
    isOwn <- originOf(url) == originOf(tab$shot$url)
    answer("Fetch.continueRequest", headers = if (isOwn) withHeaders(event$request, tab$shot))
  }
}

withHeaders <- function(request, shot) {
  kept <- !tolower(names(request$headers)) %in% tolower(names(shot$headers))
  headers <- c(unlist(request$headers[kept]), shot$headers)
  records(name = names(headers), value = unname(headers))
}

checkHeaders <- function(headers) {
  if (length(headers) == 0) {
    return(NULL)
  }
  isValue <- function(value) {
    is.character(value) && length(value) == 1 && grepl("^[^[:cntrl:]]+$", value)
  }
  isName <- grepl("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$", namesOr(headers, ""))
  # The usual message would repeat the values.
  if (!is.vector(headers) || !all(isName, vapply(headers, isValue, NA))) {
    abort(
      "argument",
      "`headers` must be named strings, each of one line and not empty.",
      hint = 'For example: c(Authorization = paste("Bearer", Sys.getenv("TOKEN"))).'
    )
  }
  vapply(headers, enc2utf8, "")
}

pathOf <- function(url) {
  path <- utils::URLdecode(sub("^file://[^/]*([^?#]*).*", "\\1", url, ignore.case = TRUE))
  Encoding(path) <- "UTF-8"
  sub("^/([A-Za-z]:)", "\\1", path)
}

# The browser finds the type of other files from their contents.
typeOf <- function(path) {
  types <- c(
    css = "text/css",
    htm = "text/html",
    html = "text/html",
    js = "text/javascript",
    json = "application/json",
    mjs = "text/javascript",
    pdf = "application/pdf",
    svg = "image/svg+xml",
    wasm = "application/wasm",
    xht = "application/xhtml+xml",
    xhtml = "application/xhtml+xml"
  )
  unname(types[tolower(tools::file_ext(path))])
}

# Shows an empty page that has the rights of `origin`, without a word to its server.
openBlankPage <- function(tab, origin) {
  tab$blankUrl <- paste0(origin, "/gdiff-blank")
  interceptRequests(tab) |>
    andThen(tab$send("Network.setBypassServiceWorker", bypass = TRUE)) |>
    andThen(tab$send("Page.navigate", url = tab$blankUrl)) |>
    andThen(tab$send("Network.setBypassServiceWorker", bypass = FALSE))
}
