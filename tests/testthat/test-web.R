test_that("arguments are checked before any browser starts", {
  inScratch()
  page <- htmlFile("a")
  refused <- function(code, message) expect_error(code, message, class = "gdiff_error_argument")
  refused(webPage(1), "`x` must be")
  refused(webPage("absent.html"), "neither a file nor a URL")
  refused(webPage(page, steps = list("hover")), "`steps` must be")
  refused(webPage(page, viewports = list(c(0, 10))), "whole pixels")
  refused(webPage(page, viewports = list(a = c(9, 9), a = c(8, 8))), "Two viewports")
  refused(webPage(page, selector = c("a", "b")), "`selector` must be")
  refused(webPage(page, allow = "a("), "regular expressions")
  refused(webDrag("a"), "`by` must be")
  refused(webWait(2), "seconds = ")
  expect_output(print(webPage(page, webClick("#a"))), "a.html.*1024x768.*click '#a'")
})

test_that("a web page cannot be drawn in another session", {
  inScratch()
  page <- webPage(htmlFile("a"))
  expect_error(gdiff(page, session = localSession()), "browser", class = "gdiff_error_session")
})

test_that("without a browser the error says what to install", {
  needsPackage("chromote")
  inScratch()
  withr::local_envvar(CHROMOTE_CHROME = file.path(getwd(), "absent"))
  expect_error(gdiff(webPage(htmlFile("a"))), "install chromium", class = "gdiff_error_no_browser")
})

test_that("the browser gets chromote's arguments, and root goes without the sandbox", {
  flags <- function(user, given = NULL) browserFlags("profile", user, as.character(given))
  expect_true("--no-sandbox" %in% flags("root"))
  expect_false("--no-sandbox" %in% flags("ada"))
  given <- flags("ada", c("--no-sandbox", "--disable-features=Mine"))
  expect_true("--no-sandbox" %in% given)
  expect_match(grep("disable-features", given, value = TRUE), "BackForwardCache.*,Mine$")
})

test_that("a chromote that gdiff cannot use is named", {
  expect_error(checkChromote("0.4.0"), "0.5.0 or later", class = "gdiff_error_missing_package")
  expect_error(checkChromote("9.0.0", "close"), "send_command", class = "gdiff_error_browser")
})

test_that("each viewport is a file of its name and size", {
  inSite()
  dir.create("100% #1 \u00e9")
  page <- htmlFile("100% #1 \u00e9/a%20b", "<script>green()</script>")
  files <- picturesOf(webPage(page, viewports = list(phone = c(320, 480), c(640, 200))))
  expect_equal(basename(files), c("p-640x200-001.png", "p-phone-001.png"))
  expect_equal(lapply(files, sizeOfPicture), list(c(640, 200), c(320, 480)))
  expectGreen(files, 2)
})

test_that("a page on disk can load its data, and have a query and a fragment", {
  inSite()
  pages <- htmlFiles(
    data = "<script>fetch('shapes.js').then(green)</script>",
    query = "<script>if (location.search + location.hash == '?a=b/c.html#d') green()</script>"
  )
  expectGreen(picturesOf(smallPage(paste0(pages, c("", "?a=b/c.html#d")))), 2)
})

test_that("a browser that cannot read the temporary directory is given its files", {
  inSite()
  needsPackage("htmltools")
  needsProgram("unshare")
  needs(system2("unshare", c("-rm", "true"), stderr = FALSE) == 0, "user namespaces")
  # As in Ubuntu's snap, the browser has a temporary directory of its own.
  launch <- sprintf(
    "mount -t tmpfs none %s && exec %s --no-sandbox \"$@\"",
    shQuote(tempdir()),
    shQuote(chromote::find_chrome())
  )
  writeLines(c("#!/bin/sh", paste("exec unshare -rm sh -c", shQuote(launch), 'sh "$@"')), "snap")
  Sys.chmod("snap")
  withr::local_envvar(CHROMOTE_CHROME = normalizePath("snap"))
  dir.create("lib")
  writeLines("html { background: #0f0 }", "lib/a b.css")
  style <- htmltools::htmlDependency("a", "1", normalizePath("lib"), stylesheet = "a b.css")
  expectGreen(picturesOf(smallPage(htmltools::p("A", style), selector = NULL)))
})

test_that("a URL that is a PDF is downloaded and compared as one", {
  inSite()
  for (colour in c("red", "blue")) {
    withr::with_pdf(paste0(colour, ".pdf"), plot(1, col = colour))
  }
  url <- localServer(list(
    "/moved" = function(request) httpReply("", 302L, Location = "/report"),
    "/report" = function(request) {
      headers <- list("Content-Type" = "application/pdf", "Content-Disposition" = "attachment")
      list(status = 200L, headers = headers, body = readBytes("red.pdf"))
    }
  ))
  pages <- c(disk = "red.pdf", shown = paste0(url, "red.pdf"), sent = paste0(url, "moved"))
  x <- versus(smallPage(pages), smallPage(replace(pages, 1, "blue.pdf")))
  expect_equal(rowsOf(x)$name, sprintf("f-%s-small-001.pdf", c("disk", "sent", "shown")))
  expect_equal(statusOf(x), c("different", "identical", "identical"))
  expect_equal(readBytes(x$controlFiles[2]), readBytes("red.pdf"))
})

test_that("hide keeps an element's space, and remove closes it", {
  inSite()
  page <- htmlFile(
    "a",
    "<div id=a title='\"); `x' style='height: 100px; background: red'></div>",
    "<div style='height: 50px; background: #0f0'></div>"
  )
  hidden <- picturesOf(smallPage(page, hide = "[title='\"); `x']"))
  expect_equal(c(colourAt(hidden, 9, 9), colourAt(hidden)), c("#FFFFFF", "#00FF00"))
  removed <- picturesOf(smallPage(page, remove = "#a"))
  expect_equal(c(colourAt(removed, 9, 9), colourAt(removed)), c("#00FF00", "#FFFFFF"))
})

test_that("a change can be explained and accepted", {
  inSite()
  changed <- editFile("bars.html", "steelblue", "teal", to = "teal.html")
  x <- versus(smallPage("bars.html"), smallPage(changed))
  expect_equal(gdiffExplain(x)$name, "f-small-001.png")
  expect_null(x$recipe)
  expect_match(x$testInfo[[1]]$info$browser, "Chrome/[0-9]+")
  suppressMessages(gdiffAccept(x, gdiffExplain(x)))
  expect_equal(
    rowsOf(gdiffCompare())[c("status", "message")],
    data.frame(status = "identical", message = NA_character_)
  )
})

test_that("expect_gdiff() records a page, passes it, and fails it once it changes", {
  inSite()
  writeLines(
    con = "test-page.R",
    c(
      "test_that('bars', {",
      "  gdiff::expect_gdiff('bars', gdiff::webPage('bars.html', gdiff::webHover('.bar')))",
      "})"
    )
  )
  withr::local_envvar(CI = "false")
  run <- function() {
    results <- as.data.frame(test_file("test-page.R", reporter = "silent"))
    c(passed = results$passed, failed = results$failed)
  }
  run()
  expect_equal(list.files("_snaps/page"), "bars_1024x768-001.png")
  expect_equal(run(), c(passed = 1, failed = 0))
  editFile("bars.html", "brown", "red")
  expect_equal(run(), c(passed = 0, failed = 1))
})

test_that("one browser serves both sides, and nothing is left of it", {
  inSite()
  needsPackage("ps")
  descendants <- function() vapply(ps::ps_children(recursive = TRUE), ps::ps_pid, 0L)
  isBrowser <- function(child) grepl("chrom", ps::ps_name(child), ignore.case = TRUE)
  browsers <- started <- NULL
  url <- localServer(list("/" = function(request) {
    browsers <<- c(browsers, vapply(Filter(isBrowser, ps::ps_children()), ps::ps_pid, 0L))
    started <<- unlist(lapply(Filter(isBrowser, ps::ps_children()), ps::ps_children, TRUE))
    httpReply("Hello")
  }))
  profiles <- list.files(tempdir(), "^browser")
  withr::local_seed(7)
  seed <- .Random.seed
  expect_equal(statusOf(gdiff(smallPage(url))), "identical")
  expect_equal(.Random.seed, seed)
  expect_equal(browsers, rep(browsers[1], 2))
  expect_gt(length(started), 0)
  expect_length(Filter(isRunning, started), 0)
  expect_false(browsers[1] %in% descendants())
  expect_equal(list.files(tempdir(), "^browser"), profiles)
})
