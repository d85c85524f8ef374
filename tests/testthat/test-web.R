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

test_that("only root goes without the sandbox", {
  expect_true("--no-sandbox" %in% browserFlags("profile", "root"))
  expect_false("--no-sandbox" %in% browserFlags("profile", "ada"))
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

test_that("a page on disk can load its data", {
  inSite()
  expectGreen(picturesOf(smallPage(htmlFile(
    "a",
    "<script>fetch('shapes.js').then(green)</script>"
  ))))
})

test_that("a selector crops to its element, wherever that is", {
  inSite()
  box <- "<div id=a style='width: 300px; height: 400px; background: #0f0'></div>"
  gap <- "<div style='height: 900px'></div>"
  files <- picturesOf(smallPage(
    selector = "#a",
    htmlFiles(
      top = box,
      below = c(gap, box, gap),
      panel = c("<div style='height: 400px; width: 300px; overflow: auto'>", gap, box, "</div>")
    )
  ))
  expect_equal(lapply(files, sizeOfPicture), rep(list(c(300, 400)), 3))
  for (file in files) {
    expect_equal(c(colourAt(file, 0, 0), colourAt(file, 299, 399)), rep("#00FF00", 2))
  }
  expect_equal(sizeOfPicture(picturesOf(smallPage("below.html", selector = "html"))), c(300, 2200))
})

test_that("a crop shows what is drawn only on scrolling, and what a panel cuts off", {
  inSite()
  gap <- "<div style='height: 5000px'></div>"
  box <- "<div style='height: 50px; background: #0f0'></div>"
  writeLines(
    "<svg xmlns='http://www.w3.org/2000/svg'><rect width='200' height='50' fill='#0f0'/></svg>",
    "green.svg"
  )
  observed <- c(
    "<div id=b style='height: 50px'></div><script>new IntersectionObserver(([entry]) => {",
    "  if (entry.isIntersecting) b.style.background = '#0f0' }).observe(b)</script>"
  )
  endsGreen <- function(files) {
    colours <- vapply(files, colourAt, "", x = 9, y = 5040)
    expect_equal(colours, stats::setNames(rep("#00FF00", length(files)), files))
  }
  endsGreen(picturesOf(smallPage(
    selector = "html",
    htmlFiles(
      lazy = c(gap, "<img loading=lazy width=200 height=50 src=green.svg>"),
      deferred = c(gap, "<div style='content-visibility: auto; height: 50px'>", box, "</div>"),
      observed = c(gap, observed),
      body = c("<style>html, body { height: 100%; overflow: auto }</style>", gap, box)
    )
  )))
  inPanel <- function(style, last = box) {
    c(sprintf("<div style='overflow: auto; %s'><div id=a>", style), gap, last, "</div></div>", gap)
  }
  endsGreen(picturesOf(smallPage(
    selector = "#a",
    htmlFiles(
      panel = inPanel("height: 99px"),
      fixed = inPanel("position: fixed; inset: 0"),
      observed = inPanel("height: 99px", observed)
    )
  )))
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
