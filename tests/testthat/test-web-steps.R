test_that("the mouse finds an element that is far down, hollow, partly covered or second", {
  inSite()
  style <- "<style>body:has(.a:hover) { background: #0f0 }</style>"
  pages <- htmlFiles(
    far = c(style, "<p class=a style='margin: 2000px 0'>A</p>"),
    ring = c(style, "<svg><circle class=a cx=50 cy=50 r=40 fill=none stroke=red /></svg>"),
    covered = c(style, "<p class=a>A</p><p style='position: fixed; inset: 0 60px 60px 0'></p>"),
    second = c(style, "<p class=a hidden>A</p><p class=a>B</p>")
  )
  expectGreen(picturesOf(smallPage(pages, webHover(".a"))), 4)
})

test_that("a click is trusted, and what it sets off is waited for", {
  inSite()
  url <- localServer(list("/slow" = replyAfter(1, "<body bgcolor=#00ff00>")))
  pages <- htmlFiles(
    trusted = "<p id=a onclick='event.isTrusted && green()'>A</p>",
    timer = "<p id=a onclick='setTimeout(green, 700)'>A</p>",
    request = "<p id=a onclick='fetch(`slow`).then(green)'>A</p>",
    dialog = "<p id=a onclick='confirm(`Sure?`) && green()'>A</p>",
    link = "<a id=a href=slow>A</a>"
  )
  expectGreen(picturesOf(smallPage(paste0(url, pages), webClick("#a"))), 5)
})

test_that("a drag goes as far as it is told, for pointer events and for drag and drop", {
  inSite()
  box <- "style='position: absolute; width: 40px; height: 40px; background: red"
  pages <- htmlFiles(
    pointer = c(
      "<div id=a",
      box,
      "'></div><script>",
      "a.onpointerdown = (from) => onpointerup = (to) =>",
      "  to.x - from.x == 100 && to.y - from.y == 30 && green()</script>"
    ),
    native = c(
      "<div id=a draggable=true",
      box,
      "'></div>",
      "<div ondragover='return false' ondrop='green()'",
      box,
      "; left: 70px; width: 80px; height: 80px'></div>"
    )
  )
  expectGreen(picturesOf(smallPage(pages, webDrag("#a", c(100, 30)))), 2)
})

test_that("typing adds to the text, key by key", {
  inSite()
  page <- htmlFile(
    "a",
    "<form><input id=a value=x></form><script>let keys = 0; a.onkeyup = () => keys++;",
    "document.forms[0].onsubmit = () => {",
    "  if (a.value == 'x\"\u00e9. B' && keys == 7) green();",
    "  return false }</script>"
  )
  expectGreen(picturesOf(smallPage(page, webType("#a", "\"\u00e9. Bq\b\n"))))
})

test_that("scrolling, the wheel and waiting happen in order", {
  inSite()
  page <- htmlFile(
    "a",
    "<div id=a style='margin: 900px 0; height: 100px'></div><script>",
    "const add = () => document.body.append(document.createElement('hr'));",
    "a.onwheel = (event) => {",
    "  if (scrollY == 900 && event.deltaY == 120)",
    "    setTimeout(() => { add(); setTimeout(green, 1100) }, 1100);",
    "  return false }</script>"
  )
  steps <- list(webScroll("#a"), webScroll("#a", by = c(0, 120)), webWait("hr", seconds = 1.2))
  expectGreen(picturesOf(smallPage(page, steps)))
})

test_that("a wait with `seconds` pictures what shows only for a while", {
  inSite()
  page <- htmlFile(
    "a",
    "<p id=a onclick='green(); a.className = `on`;",
    "  setTimeout(() => a.className = document.body.style = ``, 9000)'>A</p>"
  )
  expectGreen(picturesOf(smallPage(page, list(webClick("#a"), webWait(".on", seconds = 0.1)))))
  expect_match(failuresOf(smallPage(page, list(webClick("#a"), webWait(".on")))), "went away")
})

test_that("selectors reach into open shadow roots", {
  inSite()
  page <- htmlFile(
    "a",
    "<x-form id=form><template shadowrootmode=open><x-field><template shadowrootmode=open>",
    "<input oninput='if (value == `a`) getRootNode().lastElementChild.hidden = false'>",
    "<p class='ad a,b' style='position: fixed; inset: 0; background: red'></p>",
    "<button hidden onclick='green()'>Go</button></template></x-field></template></x-form>"
  )
  steps <- list(webType("input", "a"), webClick("body > #form x-field button, .absent"))
  expectGreen(picturesOf(smallPage(page, steps, remove = "#form [class='ad a,b']")))
})
