# The distinct pictures among ten captures of one page.
tenCaptures <- function(x, ...) {
  files <- picturesOf(webPage(stats::setNames(rep(x, 10), 1:10), ...), ncpu = 4)
  expect_length(files, 10)
  files[!duplicated(tools::md5sum(files))]
}

test_that("ten captures of each chart are identical", {
  inSite()
  expect_length(tenCaptures("bars.html", webHover(".bar")), 1)
  expect_length(tenCaptures("scatter.html", webHover(".dot")), 1)
  expect_length(
    tenCaptures("tree.html", list(webClick(".nodeCircle"), webDrag(".nodeCircle", c(9, 40)))),
    1
  )
})

test_that("ten captures of a page that signals late all show its drawing", {
  inSite()
  expectGreen(tenCaptures("late.html", ready = ".drawn"))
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
    worker = "<script>green(); new Worker('data:text/javascript,')</script>",
    chain = "<script>setTimeout(() => setTimeout(green, 400), 400)</script>",
    redirect = "<script>location = 'fade.html'</script>",
    idleLoop = "<script>green(); (function loop() { requestAnimationFrame(loop) })()</script>"
  )
  expectGreen(picturesOf(smallPage(paste0(url, pages)), ncpu = 4), 8)
})

test_that("the page's clock moves on by 30 seconds, in every frame and worker", {
  inSite()
  url <- localServer(list("/slow" = replyAfter(0.3, "")))
  writeLines("setTimeout(() => postMessage(1), 20000)", "later.js")
  htmlFiles(
    green = "<script>green()</script>",
    inner = "<script>setTimeout(() => parent.postMessage(1, '*'), 20000)</script>"
  )
  scripts <- c(
    last = "setTimeout(green, 30000); setTimeout(() => document.body.style = '', 50000)",
    frames = "let n = 0; (function f() { ++n < 900 ? requestAnimationFrame(f) : green() })()",
    date = "const t = Date.now(); setTimeout(() => new Date() - t == 7000 && green(), 7000)",
    spin = "const t = performance.now(); while (performance.now() - t < 50); green()",
    request = "setTimeout(() => fetch('slow').then(() => setTimeout(green, 9000)), 9000)",
    worker = "new Worker('later.js').onmessage = green"
  )
  bodies <- c(
    lapply(scripts, sprintf, fmt = "<script>%s</script>"),
    refresh = "<meta http-equiv=refresh content='20; url=green.html'>",
    frame = sprintf(
      "<script>onmessage = green</script><iframe hidden src=%sinner.html></iframe>",
      asOtherSite(url)
    )
  )
  expectGreen(picturesOf(smallPage(paste0(url, do.call(htmlFiles, bodies)))), length(bodies))
})

test_that("an animation stops at its end or, if it has none, at its start", {
  inSite()
  svg <- function(attributes) {
    paste(
      "<svg xmlns='http://www.w3.org/2000/svg' width='200' height='150'>",
      "<rect width='200' height='150' fill='blue'><animate attributeName='fill'",
      attributes,
      "/></rect></svg>"
    )
  }
  ending <- svg("to='#0f0' begin='99s' dur='99s' fill='freeze'")
  endless <- svg("values='#0f0; red; red' dur='0.7s' repeatCount='indefinite'")
  writeLines(ending, "ending.svg")
  writeLines(endless, "endless.svg")
  pages <- htmlFiles(
    css = "<style>@keyframes k { from { background: #0f0 } 1% { background: red } }
      body { animation: k 1s 1s infinite }</style>",
    svgEnding = ending,
    svgEndless = endless,
    svgLoop = svg("id='a' values='#0f0; red; red' dur='0.7s' begin='0s; a.end'"),
    fileEnding = "<img src=ending.svg>",
    fileEndless = "<img src=endless.svg>",
    gifEnding = "<img src=once.gif>",
    gifEndless = "<img src=endless.gif>",
    gifInline = sprintf("<img src='data:image/gif;base64,%s'>", asBase64(readBytes("once.gif"))),
    background = "<style>body { background: url(once.gif) }</style>",
    png = "<img src=endless.png>"
  )
  url <- localServer(list("/strict" = function(request) {
    page <- readLines("gifEnding.html")
    httpReply(page, "Content-Security-Policy" = "img-src 'self'")
  }))
  pages <- c(pages, strict = paste0(url, "strict"))
  expectGreen(picturesOf(smallPage(pages)), length(pages))
})

test_that("a spinner, a progress bar and a caret are stopped", {
  inSite()
  moving <- htmlFile(
    "moving",
    "<style>@keyframes s { to { rotate: 1turn } } p { animation: s 1s infinite }</style>",
    "<p>A</p><progress></progress><input autofocus style='outline: 0'>"
  )
  still <- htmlFile("still", "<p>A</p><progress></progress><input>")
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

test_that("a file that follows another in a tab shows only itself", {
  inSite()
  writeLines("<body bgcolor=red>", "a.html")
  writeLines("<body bgcolor=lime onload='localStorage.seen = 1'>", "b.html")
  htmlFile("c", "<script>if (!localStorage.seen) green()</script>")
  files <- picturesOf(smallPage(c("a.html", "b.html", "c.html")), ncpu = 1)
  expect_equal(unname(vapply(files, colourAt, "")), c("#FF0000", "#00FF00", "#00FF00"))
})
