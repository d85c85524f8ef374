# The distinct pictures among fifty captures of one page.
fiftyCaptures <- function(x, ...) {
  files <- picturesOf(webPage(stats::setNames(rep(x, 50), 1:50), ...), ncpu = 4)
  expect_length(files, 50)
  files[!duplicated(tools::md5sum(files))]
}

test_that("fifty captures of each chart are identical", {
  inSite()
  expect_length(fiftyCaptures("bars.html", webHover(".bar")), 1)
  expect_length(fiftyCaptures("scatter.html", webHover(".dot")), 1)
  expect_length(
    fiftyCaptures("tree.html", list(webClick(".nodeCircle"), webDrag(".nodeCircle", c(9, 40)))),
    1
  )
})

test_that("fifty captures of a page that signals late all show its drawing", {
  inSite()
  expectGreen(fiftyCaptures("late.html", ready = ".drawn"))
  expectGreen(picturesOf(smallPage(
    "late.html",
    ready = I("document.querySelector('.drawn').tagName")
  )))
})

test_that("late work is waited for without a signal", {
  inSite()
  url <- localServer(list("/slow" = replyAfter(2.5, "green()")))
  fade <- c(
    "<style>@keyframes in { to { background: #0f0 } }",
    "body { animation: in 99s 9s forwards }</style>"
  )
  pages <- htmlFiles(
    fade = fade,
    fetch = "<script>fetch('slow?1').then((r) => r.text()).then(green)</script>",
    xhr = c(
      "<script>r = new XMLHttpRequest; r.open('GET', 'slow?2');",
      "r.onload = green; r.send()</script>"
    ),
    script = c(
      "<script>s = document.createElement('script'); s.src = 'slow?3';",
      "onload = () => setTimeout(() => document.body.append(s))</script>"
    ),
    worker = "<script>green(); new Worker('shapes.js')</script>",
    chain = "<script>setTimeout(() => setTimeout(green, 400), 400)</script>",
    redirect = "<script>location = 'fade.html'</script>",
    idleLoop = "<script>green(); (function loop() { requestAnimationFrame(loop) })()</script>"
  )
  expectGreen(picturesOf(smallPage(paste0(url, pages)), ncpu = 4), 8)
})

test_that("a spinner and a caret are stopped", {
  inSite()
  moving <- htmlFile(
    "moving",
    "<style>@keyframes s { to { rotate: 1turn } } p { animation: s 1s infinite }</style>",
    "<p>A</p><input autofocus style='outline: 0'>"
  )
  still <- htmlFile("still", "<p>A</p><input>")
  expect_equal(statusOf(versus(smallPage(moving), smallPage(still))), "identical")
})

test_that("Math.random() follows the seed", {
  inSite()
  digest <- function(seed) unname(tools::md5sum(picturesOf(smallPage("scatter.html"), seed = seed)))
  expect_false(digest(1) == digest(2))
})

test_that("pages share no cookies or storage", {
  inSite()
  htmlFile(
    "index",
    "<script>if (!document.cookie && !localStorage.seen && !window.name) green();",
    "document.cookie = 'seen=1'; localStorage.seen = window.name = 1</script>"
  )
  expectGreen(picturesOf(smallPage(paste0(localServer(), "?", 1:3)), ncpu = 1), 3)
})
