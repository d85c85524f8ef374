needsBrowser <- function() {
  needsTime()
  needsPackage("chromote", "httpuv", "png")
  needs(!is.null(suppressMessages(chromote::find_chrome())), "Chrome or Chromium")
}

webFixtures <- normalizePath(test_path("fixtures", "web"))

# Runs the rest of a test in a directory that holds a copy of the fixtures.
inSite <- function(env = parent.frame()) {
  needsBrowser()
  inScratch(env)
  withr::local_options(cli.progress_show_after = Inf, .local_envir = env)
  file.copy(list.files(webFixtures, full.names = TRUE), ".")
}

# Serves the working directory on loopback, and returns its URL. `routes` are functions that
# answer for particular paths.
localServer <- function(routes = list(), env = parent.frame()) {
  dir <- getwd()
  answer <- function(request) {
    route <- routes[[request$PATH_INFO]]
    if (!is.null(route)) {
      return(route(request))
    }
    file <- file.path(dir, sub("/$", "/index.html", request$PATH_INFO))
    if (!file.exists(file)) {
      return(httpReply("Not here", 404L))
    }
    type <- if (is.na(typeOf(file))) "application/octet-stream" else typeOf(file)
    list(status = 200L, headers = list("Content-Type" = type), body = readBytes(file))
  }
  port <- httpuv::randomPort()
  server <- httpuv::startServer("127.0.0.1", port, list(call = answer))
  withr::defer(server$stop(), env)
  sprintf("http://127.0.0.1:%d/", port)
}

httpReply <- function(body, status = 200L, ...) {
  headers <- list("Content-Type" = "text/html", ...)
  list(status = status, headers = headers, body = paste(body, collapse = "\n"))
}

# The same server as another site, whose frames the browser runs in another process.
asOtherSite <- function(url) sub("127.0.0.1", "localhost", url, fixed = TRUE)

replyAfter <- function(seconds, body) {
  function(request) {
    promises::promise(function(resolve, reject) {
      later::later(function() resolve(httpReply(body)), seconds)
    })
  }
}

# Writes a page, and returns its path. `green()` in a script turns the whole of it green.
htmlFile <- function(name, ...) {
  start <- c(
    "<!doctype html><meta charset=utf-8><body style='margin: 0'>",
    "<script>const green = () => document.body.style.background = '#00ff00'</script>"
  )
  path <- paste0(name, ".html")
  writeLines(enc2utf8(c(start, ...)), path, useBytes = TRUE)
  path
}

# Writes each piece of HTML as a page of that name.
htmlFiles <- function(...) {
  pages <- list(...)
  mapply(htmlFile, names(pages), pages)
}

editFile <- function(path, old, new, to = path) {
  lines <- readLines(path)
  stopifnot(any(grepl(old, lines, fixed = TRUE)))
  writeLines(gsub(old, new, lines, fixed = TRUE), to)
  to
}

smallPage <- function(x, ...) webPage(x, ..., viewports = list(small = c(200, 150)))

picturesOf <- function(page, ...) gdiffOutput(page, "Pictures", "p", ...)

colourAt <- function(path, x = 190, y = 140) {
  pixel <- png::readPNG(path)[y + 1, x + 1, ]
  grDevices::rgb(pixel[1], pixel[2], pixel[3])
}

sizeOfPicture <- function(path) dim(png::readPNG(path))[2:1]

expectGreen <- function(paths, count = 1) {
  colours <- vapply(paths, colourAt, "")
  expect_equal(colours, stats::setNames(rep("#00FF00", count), paths))
}

# The message of each job that fails, by the job's name.
failuresOf <- function(page, ...) {
  dir.create("Control", showWarnings = FALSE)
  rows <- rowsOf(gdiff(list(control = NULL, test = page), "p", ...))
  stats::setNames(rows$message, rows$name)[rows$status == "failed"]
}

featureFile <- function(..., path = "a.feature") {
  writeLines(c(...), path)
  path
}
