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

test_that("a page that never finishes says what it was waiting for", {
  inSite()
  url <- localServer(list("/never" = function(request) {
    promises::promise(function(resolve, reject) NULL)
  }))
  pages <- c(
    "never",
    htmlFiles(
      clock = "<p id=a></p><script>setInterval(() => a.textContent = Date.now(), 1000)</script>",
      data = "<script>fetch('never?data')</script>",
      stuck = "<script>onload = () => setTimeout(() => { for (;;); })</script>"
    )
  )
  failures <- failuresOf(smallPage(paste0(url, pages)), timeout = 10, ncpu = 4)
  expect_match(failures[["p-never"]], "timed out after 10 seconds, waiting for the page to load")
  expect_match(failures[["p-clock"]], "the page to settle")
  expect_match(failures[["p-data"]], "an answer from never[?]data")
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

test_that("a script's error and a missing image are warnings", {
  inSite()
  page <- smallPage(htmlFile("a", "<script>drawChart()</script><img src=gone.png>"))
  expect_warning(
    picturesOf(page),
    "drawChart is not defined.*gone.png",
    class = "gdiff_warning_web_page"
  )
  page <- smallPage(htmlFile("a", "<div id=plot class=shiny-output-error>no data</div>"))
  expect_warning(picturesOf(page), "the output plot: no data", class = "gdiff_warning_web_page")
})

test_that("whatever else a page cannot load is named, from a disk or a server", {
  inSite()
  htmlFile("inner", "<script src=gone.js></script>")
  pages <- htmlFiles(
    gone.htm = "<iframe src=gone.htm></iframe>",
    gone.js = "<iframe src=inner.html></iframe>",
    gone.png = "<p style='background: url(gone.png)'>a",
    gone.ttf = "<style>@font-face { font-family: f; src: url(gone.ttf) }</style>
      <p style='font-family: f'>a",
    gone.svg = "<svg><use href='gone.svg#icon'/></svg>",
    gone.vtt = "<video><track default src=gone.vtt></video>",
    gone.csv = "<script>fetch('gone.csv').catch(() => {})</script>"
  )
  for (base in c("", localServer())) {
    for (lost in names(pages)) {
      expect_warning(
        picturesOf(smallPage(paste0(base, pages[[lost]]))),
        paste0("cannot load \\S*/", lost, "$"),
        class = "gdiff_warning_web_page"
      )
    }
  }
  writeLines("<link rel=icon href=gone.png><p>a", "icon.html")
  expect_silent(picturesOf(smallPage(paste0(localServer(), "icon.html"))))
  aborted <- "<script>fetch('inner.html', { signal: AbortSignal.abort() }).catch(() => {})</script>"
  expect_silent(picturesOf(smallPage(htmlFile(
    "whole",
    "<iframe src=bars.html></iframe>",
    aborted
  ))))
})

test_that("a browser that dies is an error, and the earlier output is whole", {
  inSite()
  needsPackage("ps")
  picturesOf(smallPage("bars.html"))
  before <- contentsOf("Pictures")
  url <- localServer(list("/" = function(request) {
    for (child in ps::ps_children()) {
      if (grepl("chrom", ps::ps_name(child), ignore.case = TRUE)) ps::ps_kill(child)
    }
    httpReply("")
  }))
  expect_error(picturesOf(smallPage(url)), "stopped", class = "gdiff_error_browser")
  expect_equal(contentsOf("Pictures"), before)
})
