# One browser for this file, started by the first test that needs it.
sharedBrowser <- local({
  browser <- NULL
  file <- parent.env(environment())
  function() {
    needsTime()
    needsPackage("chromote")
    path <- suppressMessages(chromote::find_chrome())
    needs(length(path) == 1 && nzchar(path), "Chrome or Chromium")
    if (is.null(browser)) {
      arguments <- setdiff(chromote::default_chrome_args(), "--no-sandbox")
      if (Sys.info()[["effective_user"]] == "root") {
        arguments <- c(arguments, "--no-sandbox")
      }
      withr::local_options(chromote.timeout = 60)
      browser <<- chromote::Chromote$new(chromote::Chrome$new(path, arguments))
      withr::defer(browser$close(), file)
    }
    browser
  }
})

# Opens a report, and returns what a user can do with it. An error in its scripts fails the test.
openReport <- function(file, scheme = "light", env = parent.frame()) {
  force(file)
  tab <- sharedBrowser()$new_session(width = 1200, height = 800)
  run <- function(script, ...) {
    reply <- tab$Runtime$evaluate(sprintf(script, ...), returnByValue = TRUE, awaitPromise = TRUE)
    if (!is.null(reply$exceptionDetails)) {
      stop(reply$exceptionDetails$exception$description)
    }
    unlist(reply$result$value)
  }
  each <- function(selector, value) {
    run("[...document.querySelectorAll(`%s`)].map((e) => %s)", selector, value)
  }
  waitFor <- function(selector, text = "") {
    run(
      "(async () => {
      while (!document.querySelector(`%s`)?.textContent.includes(`%s`)) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
    })()",
      selector,
      text
    )
  }
  tab$Page$enable()
  tab$Page$addScriptToEvaluateOnNewDocument(
    "faults = []; onerror = onunhandledrejection = (e) => faults.push(`${e.reason ?? e}`)"
  )
  tab$Emulation$setEmulatedMedia(
    features = list(list(name = "prefers-color-scheme", value = scheme))
  )
  loaded <- tab$Page$loadEventFired(wait_ = FALSE)
  tab$Page$navigate(paste0("file:///", sub("^/", "", normalizePath(file, "/"))), wait_ = FALSE)
  tab$wait_for(loaded)
  withr::defer(tab$close(), env)
  withr::defer(expect_null(run("faults")), env)
  list(
    run = run,
    each = each,
    waitFor = waitFor,
    text = function(selector) each(selector, "e.textContent"),
    style = function(selector, name) each(selector, paste0("getComputedStyle(e).", name)),
    press = function(...) {
      for (key in c(...)) {
        tab$Input$dispatchKeyEvent("keyDown", key = key, text = if (nchar(key) == 1) key else "")
      }
    },
    click = function(selector, across = 0.5, whilePressed = NULL) {
      each(selector, "e.scrollIntoView({ block: 'nearest' })")
      box <- each(selector, "e.getBoundingClientRect().toJSON()")
      for (type in c("mousePressed", "mouseReleased")) {
        x <- box[["x"]] + across * box[["width"]]
        y <- box[["y"]] + box[["height"]] / 2
        tab$Input$dispatchMouseEvent(type, x, y, button = "left", buttons = 1, clickCount = 1)
        force(whilePressed)
      }
    }
  )
}

listedNames <- function(page) trimws(page$text(".row .text"))

goToSpot <- function(page) {
  page$click(".row[title^='spot.png']")
  page$waitFor(".region")
}

test_that("the page opens on its verdict, sessions and most serious row", {
  inScratch()
  x <- everyStatus()
  x$testInfo <- x$controlInfo
  x$controlInfo[[1]]$info$R.version[c("major", "minor")] <- list("3", "6.1")
  page <- openReport(gdiffReport(x, "report.html"))
  expect_equal(page$text("#result, #verdict"), c("failed", "8 of 10 pictures do not match"))
  expect_match(page$text("#sessions span"), "^R 3.6.1")
  expect_equal(
    page$text(".heading strong")[1:3],
    c("Code that failed", "Comparisons that are broken", "pixels")
  )
  expect_match(page$text("#outcome"), "no data")
  expect_null(page$run("performance.getEntriesByType('resource').map((entry) => entry.name)"))
})

test_that("each view shows its pictures", {
  inScratch()
  page <- openReport(gdiffReport(everyStatus(), "report.html"))
  goToSpot(page)
  # The colour of each image at a pixel that changed.
  colours <- function() {
    page$run(
      "Promise.all([...document.images].map(async (image) => {
      await image.decode();
      const context = new OffscreenCanvas(1, 1).getContext('2d');
      context.drawImage(image, -25, -12);
      return context.getImageData(0, 0, 1, 1).data.slice(0, 3).join();
    }))"
    )
  }
  expect_length(page$text("figure"), 2)
  expect_equal(colours(), c("255,255,255", "0,0,0"))

  page$click("button[data-view=slider]")
  expect_length(page$text("figure"), 1)
  page$press("ArrowRight")
  expect_match(page$style(".test", "clipPath"), "55%")
  page$click(".layer.test", across = 0.25)
  expect_equal(as.numeric(page$each("#wipe", "e.value")), 25, tolerance = 0.02)

  page$press("3")
  opacityAt <- function(time) {
    page$run("document.getAnimations().forEach((a) => { a.pause(); a.currentTime = %d })", time)
    page$style("figcaption span, .test", "opacity")
  }
  expect_equal(opacityAt(100), c("1", "0", "0"))
  expect_equal(opacityAt(700), c("0", "1", "1"))

  page$press("4")
  expect_equal(colours(), "255,0,0")
})

test_that("changed regions are outlined in every style, and zoom keeps pixels sharp", {
  inScratch()
  everyStatus()
  for (style in c("highlight", "xor")) {
    page <- openReport(gdiffReport(gdiffCompare(style = style), "report.html"))
    page$click(".row[title^='two.png']")
    page$waitFor(".region")
    expect_equal(
      page$each("figure:first-child .region", "e.title"),
      c("c(0, 0, 3, 2)", "c(57, 0, 3, 2)")
    )
  }
  page$press("+", "+", "+", "+", "-")
  expect_equal(page$style("img", "width"), c("960px", "960px"))
  expect_equal(page$style("img", "imageRendering"), c("pixelated", "pixelated"))
  page$press("n", "n")
  expect_true(all(page$each(".scroller", "e.scrollLeft") > 0))
  page$press("0", "o")
  expect_equal(page$each(".scroller", "e.scrollWidth - e.clientWidth"), c(0, 0))
  expect_equal(page$style(".regions", "display"), c("none", "none"))
})

test_that("pages turn, each with its own part of the difference image", {
  inScratch()
  page <- openReport(gdiffReport(pagedComparison(), "report.html"))
  page$waitFor(".region")
  expect_equal(page$text("#pages option"), paste("Page", 2:4))
  page$press("4", "]")
  page$waitFor(".region")
  expect_equal(page$each(".region", "e.title"), "c(99, 18, 18, 36)")
  expect_equal(page$each("img", "e.offsetTop / e.parentElement.offsetHeight"), -1)
  page$press("]")
  expect_equal(page$text("figure:first-child p"), "No such page")
})

test_that("the list filters by status and name, and the keyboard moves through it", {
  inScratch()
  page <- openReport(gdiffReport(everyStatus(), "report.html"))
  expect_length(listedNames(page), 10)
  page$click(".chip[data-status=different]")
  expect_equal(listedNames(page), c("spot.png", "spot2.png", "two.png"))
  page$press("j", "ArrowDown", "j")
  expect_equal(page$text("#name"), "two.png")
  page$press("k")
  expect_equal(page$text("#name"), "spot2.png")
  page$press("/", "T", "w", "o", "Enter")
  expect_equal(listedNames(page), "two.png")
  page$press("/", "x")
  expect_equal(page$text("#note, #call"), c("", "Nothing matches the filter."))
})

test_that("ticks give a call that accepts just those files", {
  inScratch()
  result <- everyStatus()
  page <- openReport(gdiffReport(result, "report.html"))
  # The failed job and the broken pair, then a group, then the failed job's page with old.png.
  page$press("j", "x", "j", "x", "j", "g", "j", "j", "j", "g")
  page$click(".row[title^='new.png'] input")
  page$click(".row[title^='spot2.png'] input")
  expect_true(any(page$each(".heading input", "e.indeterminate")))
  page$click("#copy")
  expect_equal(page$run("String(getSelection())"), page$text("#call"))
  expect_message(accepted <- eval(str2lang(page$text("#call"))), "Accepted 3 files")
  expect_equal(accepted, c("new.png", "old.png", "spot.png"))
  page$click("#untick")
  expect_equal(page$text("#call"), "")
})

test_that("a click counts although the list is resized under it", {
  inScratch()
  page <- openReport(gdiffReport(everyStatus(), "report.html"))
  resize <- "document.getElementById('list').style.width = '90%%';
    new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
  page$click(".row[title^='new.png'] input", whilePressed = page$run(resize))
  expect_match(page$text("#call"), "new.png")
})

test_that("awkward text stays text, in the page and in the call", {
  inScratch()
  awkward <- awkwardComparison()
  page <- openReport(gdiffReport(awkward$x, "report.html", awkward$why))
  expect_equal(page$text("#name, #label, #detail"), c(awkward$name, awkwardText, awkwardText))
  expect_equal(listedNames(page), paste(awkwardText, awkward$name))
  page$click("#tick")
  expect_equal(str2lang(page$text("#call")), call("gdiffAccept", quote(x), awkward$name))
})

test_that("a long list holds just the lines near the view, in order", {
  inScratch()
  lapply(c("Control", "Test"), dir.create)
  names <- sprintf("%03d.png", 1:200)
  lapply(file.path("Control", names), writeMarked)
  page <- openReport(gdiffReport(gdiffCompare(), "report.html"))
  for (line in c(30, 150, 140, 25)) {
    page$run(
      "document.getElementById('list').scrollTop = %d * LINE_HEIGHT;
      new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))",
      line
    )
    listed <- listedNames(page)
    expect_lt(length(listed), 70)
    expect_equal(listed, names[line - 21 + seq_along(listed)])
  }
})

test_that("the theme follows the system, and can be switched", {
  inScratch()
  page <- openReport(gdiffReport(everyStatus(), "report.html"), scheme = "dark")
  expect_equal(page$style("html", "colorScheme"), "dark")
  page$press("t")
  expect_equal(page$style("body", "backgroundColor"), "rgb(255, 255, 255)")
})

test_that("the page says when files changed, the file is cut short, or nothing was compared", {
  inScratch()
  x <- awkwardComparison()$x
  lines <- readLines(gdiffReport(x, "report.html"))
  writeLines(lines[seq_len(grep('id="image-', lines)[1])], "short.html", useBytes = TRUE)
  page <- openReport("short.html")
  page$waitFor("#note", "cut short")
  expect_match(page$text("#note"), "cut short")

  unlink(c(x$controlFiles, x$testFiles), expand = FALSE)
  expect_warning(page <- openReport(gdiffReport(x, "report.html")), class = "gdiff_warning_stale")
  expect_match(page$text("#note"), "changed since the comparison")
  expect_true(page$each("#tick", "e.disabled"))

  page <- openReport(gdiffReport(gdiffCompare(), "report.html"))
  expect_equal(page$text("#result, #verdict"), c("failed", "No files were compared"))
})

test_that("the page opens on its groups, whose thumbnails lead to the pictures", {
  inScratch()
  pages <- function(changed) {
    function() {
      for (i in 1:6) {
        par(mar = c(5, if (changed) 7 else 4, 4, 2))
        plot(1:i, main = if (changed && i > 4) "New" else "Old", col = 1 + (changed && i <= 4))
      }
    }
  }
  x <- versus(pages(FALSE), pages(TRUE), device = portableDevice())
  page <- openReport(gdiffReport(x, "report.html"))
  expect_equal(page$style("#overview, #viewer", "display"), c("block", "none"))
  expect_equal(page$text(".group b"), c("Group 1", "Group 2"))
  expect_equal(page$text(".group .count"), c("2 pictures", "4 pictures"))
  expect_equal(
    page$text(".group .title > :first-child")[2],
    "colour in the panel: #000000 -> #DF536B"
  )
  page$waitFor(".group:last-child .card:last-child canvas.drawn")
  page$click(".group:last-child > label input")
  expect_equal(page$each(".card input", "e.checked"), rep(c(FALSE, TRUE), c(2, 4)))
  expect_equal(page$text("#ticked"), "4 files to accept")

  # The title is outlined, and not all that the margin moved. Then the panel is.
  page$click(".card button[title^='f-006']")
  page$waitFor(".region")
  widths <- function() {
    page$each(".region", "e.offsetWidth / e.parentElement.parentElement.offsetWidth")
  }
  expect_equal(page$text("#detail [aria-pressed=true]"), 'text in the title: "Old" -> "New"')
  expect_true(length(widths()) == 2 && all(widths() < 0.1))
  page$click("#detail button:last-child")
  expect_true(length(widths()) == 2 && all(widths() > 0.5))
  page$press("Escape")
  expect_equal(page$style("#overview, #viewer", "display"), c("block", "none"))
})

test_that("the changed pages of a long file that are not shown are listed", {
  inScratch()
  for (side in 1:2) {
    pdf(c("old.pdf", "new.pdf")[side], 1, 1)
    for (page in 1:20) {
      grid::grid.newpage()
      grid::grid.text(page, gp = grid::gpar(col = if (page == 17) 1 else side))
    }
    dev.off()
  }
  page <- openReport(gdiffReport(gdiffCompare("old.pdf", "new.pdf"), "report.html"))
  page$waitFor("#note", "not shown")
  expect_length(page$text("#pages option"), 12)
  expect_equal(page$text("#note"), "These pages differ too, but are not shown: 13 to 16, 18 to 20.")
})
