test_that("a page that cannot be loaded is a failed job, and the others are drawn", {
  inSite()
  url <- localServer(list(
    "/broken" = function(request) httpReply("", 500L),
    "/loop" = function(request) httpReply("", 302L, Location = "/loop")
  ))
  pages <- c(
    "absent",
    "broken",
    "loop",
    "bars.html",
    htmlFiles(
      script = "<script src=gone.js></script>",
      leaves = "<script>location = 'gone'</script>"
    )
  )
  failures <- failuresOf(smallPage(paste0(url, pages)))
  expect_match(failures[["p-absent"]], "HTTP error 404")
  expect_match(failures[["p-broken"]], "HTTP error 500")
  expect_match(failures[["p-loop"]], "cannot load .*TOO_MANY_REDIRECTS")
  expect_match(failures[["p-script"]], "cannot load the script .*gone.js")
  expect_match(failures[["p-leaves"]], "HTTP error 404 from .*gone")
  expect_equal(list.files("Test"), "p-bars-small-001.png")
})

test_that("a damaged image counts in a shadow root that the HTML declares", {
  inSite()
  writeLines("<html>", "a.png")
  page <- htmlFile("a", "<p><template shadowrootmode=open><img src=a.png></template></p>")
  expect_match(failuresOf(smallPage(page)), "cannot load the image .*a.png")
})

test_that("a page that never finishes says what it was waiting for", {
  inSite()
  url <- localServer(list("/never" = function(request) {
    promises::promise(function(resolve, reject) NULL)
  }))
  pages <- c(
    "never",
    htmlFiles(
      data = "<script>fetch('never?data')</script>",
      stuck = "<script>onload = () => setTimeout(() => { for (;;); })</script>"
    )
  )
  failures <- failuresOf(smallPage(paste0(url, pages)), timeout = 10, ncpu = 4)
  expect_match(failures[["p-never"]], "timed out after 10 seconds, waiting for the page to load")
  expect_match(failures[["p-data"]], "an answer from .*never[?]data")
  expect_match(failures[["p-stuck"]], "timed out")
  expect_match(failuresOf(smallPage("bars.html", ready = "#no"), timeout = 4), "matches '#no'")
})

test_that("a selector that matches nothing is named", {
  inSite()
  has <- function(...) sprintf("<p id=%s>Text</p>", c(...))
  pages <- htmlFiles(
    step = has("crop", "hide"),
    crop = has("step", "hide"),
    hide = has("step", "crop"),
    unseen = c(has("crop", "hide"), "<p id=step hidden></p>")
  )
  page <- smallPage(pages, webClick("#step"), selector = "#crop", hide = "#hide")
  failures <- failuresOf(page, ncpu = 4)
  for (name in c("step", "crop", "hide")) {
    expect_match(failures[[paste0("p-", name)]], sprintf("no element matches '#%s'", name))
  }
  expect_match(failures[["p-unseen"]], "no visible element")
  expect_match(failuresOf(smallPage("bars.html", webHover("'); x('"))), "is not a CSS selector")
})

test_that("a click that a backdrop would take fails", {
  inSite()
  page <- htmlFile("a", "<p id=a>A</p><div class=veil style='position: fixed; inset: 0'></div>")
  expect_match(failuresOf(smallPage(page, webClick("#a"))), "'#a' is covered by 'div.veil'")
})

test_that("a failed page keeps its earlier picture, and does not pass", {
  inSite()
  page <- smallPage(paste0(localServer(), "bars.html"))
  picture <- gdiffOutput(page, "Control", "p")
  before <- tools::md5sum(picture)
  file.remove("bars.html")
  x <- gdiff(page, "p")
  expect_equal(tools::md5sum(picture), before)
  expect_error(gdiffAssert(x), "HTTP error 404", class = "gdiff_error_assertion")
})

test_that("a page that is not whole fails, with the `allow` that accepts it", {
  inSite()
  url <- localServer(list("/strict" = function(request) {
    httpReply("<script>draw()</script>", "Content-Security-Policy" = "script-src 'none'")
  }))
  htmlFiles(lacking = "<script src=gone.js></script>", throwing = "<script>inFrame()</script>")
  writeLines("fetch('gone.json').catch(() => {})", "fetching.js")
  writeLines("Promise.reject(new Error('inWorker'))", "rejecting.js")
  writeLines("not what its name says", "junk.png")
  file.copy("junk.png", "junk.ttf")
  withr::with_pdf("a.pdf", plot(1))
  font <- "<style>@font-face { font-family: f; src: url(%s) }</style><p style='font-family: f'>a"
  frame <- function(src) sprintf("<iframe src='%s'></iframe>", src)
  script <- function(code) sprintf("<script>%s</script>", code)
  # By what the message must say.
  bodies <- c(
    "the image \\S*/gone.png" = "<img src=gone.png>",
    "tile/0/[1-9].png" = paste0("<img src=tile/0/", 1:9, ".png>", collapse = ""),
    "junk.png" = "<p style='background: url(junk.png)'>a",
    "the font \\S*/gone.ttf" = sprintf(font, "gone.ttf"),
    "junk.ttf" = sprintf(font, "junk.ttf"),
    "the style sheet \\S*/gone.css" = "<link rel=stylesheet href=gone.css>",
    "bars.html .its type is text/html" = "<link rel=stylesheet href=bars.html>",
    "the frame \\S*/gone.htm" = frame("gone.htm"),
    "the script \\S*/gone.js" = frame(paste0(asOtherSite(url), "lacking.html")),
    "inFrame is not defined" = frame(paste0(asOtherSite(url), "throwing.html")),
    "gone.csv" = script("fetch('gone.csv').catch(() => {})"),
    "goneWorker.js" = script("new Worker('goneWorker.js')"),
    "gone.json" = script("new Worker('fetching.js')"),
    "inWorker" = script("new Worker('rejecting.js')"),
    "late is not defined" = script("setTimeout(() => late(), 9000)"),
    "hushed is not defined" = script("onerror = () => true; hushed()"),
    "policy blocked inline" = frame("strict"),
    "cannot draw the PDF" = "<embed src=a.pdf>",
    "the output plot failed: no data" = "<div id=plot class=shiny-output-error>no data</div>"
  )
  keys <- letters[seq_along(bodies)]
  pages <- paste0(url, mapply(htmlFile, keys, bodies))
  failures <- failuresOf(smallPage(pages))[paste0("p-", keys)]
  for (i in seq_along(bodies)) {
    expect_match(failures[[i]], names(bodies)[i])
  }
  suggested <- lapply(sub(".* allow = (.*) [(]viewport.*", "\\1", failures), str2lang)
  allow <- unlist(lapply(suggested, eval))
  expect_true("/tile/[-0-9]+/[-0-9]+[.]png" %in% allow)
  expect_length(picturesOf(smallPage(pages, allow = allow)), length(bodies))
})

test_that("a missing file on disk fails, and icons, beacons and aborted requests do not", {
  inSite()
  writeLines("<link rel=icon href=gone.png><p>a", "icon.html")
  whole <- htmlFile(
    "whole",
    "<iframe src=bars.html></iframe><iframe sandbox srcdoc='<p>a'></iframe>",
    "<img src=pixel.gif width=1 height=1><script>",
    "navigator.sendBeacon('collect'); fetch('log', { keepalive: true });",
    "fetch('bars.html', { signal: AbortSignal.abort() }).catch(() => {})</script>"
  )
  onDisk <- htmlFile("disk", "<img src='a (1).png'>")
  failures <- failuresOf(smallPage(c(paste0(localServer(), c("icon.html", whole)), onDisk)))
  expect_named(failures, "p-disk")
  expect_match(failures, 'allow = "/a%20[(]1[)][.]png"', fixed = TRUE)
})

test_that("a page that stops the browser fails alone", {
  inSite()
  needsPackage("ps")
  url <- localServer(list("/fatal" = function(request) {
    for (child in ps::ps_children()) {
      if (grepl("chrom", ps::ps_name(child), ignore.case = TRUE)) ps::ps_kill(child)
    }
    httpReply("")
  }))
  failures <- failuresOf(smallPage(paste0(url, c("fatal", "bars.html", "tree.html"))), ncpu = 2)
  expect_named(failures, "p-fatal")
  expect_match(failures, "the browser stopped")
  expect_length(list.files("Test"), 2)
})
