# The requests that gdiff changes or answers itself. Each costs a message both ways, so the browser
# is asked to hold back only those.

interceptRequests <- function(tab, session = tab$session) {
  patterns <- c(
    if (length(tab$shot$headers) > 0 && session == tab$session) "http*",
    if (tab$servesFiles) "file:*",
    if (length(tab$answers) > 0) "*gdiff-*"
  )
  if (length(patterns) > 0) {
    tab$send("Fetch.enable", patterns = records(urlPattern = patterns), session = session)
  }
}

# From now on this URL, which must hold "gdiff-", never reaches a server.
answerItself <- function(tab, url, type, base64, session = tab$session) {
  tab$answers <- replace(as.list(tab$answers), url, list(list(type = type, base64 = base64)))
  interceptRequests(tab, session)
}

answerRequest <- function(tab, event, session) {
  url <- event$request$url
  send <- function(method, ...) {
    ignoreFailure(tab$send(method, requestId = event$requestId, ..., session = session))
  }
  answer <- tab$answers[[url]]
  if (is.null(answer) && startsWith(url, "file:") && isFile(pathOf(url))) {
    answer <- list(type = typeOf(pathOf(url)), base64 = asBase64(readBytes(pathOf(url))))
  }
  if (is.null(answer)) {
    # The browser asks again at each redirect, and does not carry these over.
    isOwn <- length(tab$shot$headers) > 0 && originOf(url) == originOf(tab$shot$url)
    return(send("Fetch.continueRequest", headers = if (isOwn) withHeaders(event$request, tab$shot)))
  }
  headers <- if (!is.na(answer$type)) records(name = "Content-Type", value = answer$type)
  send("Fetch.fulfillRequest", responseCode = 200, responseHeaders = headers, body = answer$base64)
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
  url <- paste0(origin, "/gdiff-blank")
  html <- "<!doctype html><link rel=icon href=data:,>"
  answerItself(tab, url, "text/html", asBase64(charToRaw(html))) |>
    andThen(tab$send("Network.setBypassServiceWorker", bypass = TRUE)) |>
    andThen(tab$send("Page.navigate", url = url)) |>
    andThen(tab$send("Network.setBypassServiceWorker", bypass = FALSE))
}
