pagesOf <- function(x, name) field(webPage(x)$pages, name)

test_that("a list of URLs may have comments, blank lines, CRLF and a byte-order mark", {
  inScratch()
  dir.create("site")
  text <- "\ufeffhttp://localhost/a#top \r\n\r\n# Local\r\n  b.html\t# so\r\nhttp://localhost/a#top"
  writeBin(charToRaw(text), "site/urls.txt")
  urls <- pagesOf("site/urls.txt", "url")
  expect_length(urls, 2)
  expect_equal(urls[1], "http://localhost/a#top")
  expect_match(urls[2], "^file:///.*/site/b.html$")
})

test_that("a list with a line that is no URL, or with none, is an error", {
  inScratch()
  refused <- function(lines, message) {
    writeLines(lines, "urls.txt")
    expect_error(webPage("urls.txt"), message, class = "gdiff_error_url_list")
  }
  refused(c("http://localhost/", "localhost/b"), "urls.txt:2: 'localhost/b'")
  refused("http://localhost/a http://localhost/b", "not one URL")
  refused("# Nothing yet", "lists no URLs")
})

test_that("pages are named by path, and never share a name", {
  keys <- function(...) pagesOf(c(...), "key")
  expect_equal(
    keys("http://localhost:1/", "http://localhost:2/a/b.html?c=1"),
    c("index", "a-b-html-c-1")
  )
  expect_equal(
    keys("http://me:secret@localhost:1/", "http://localhost:2/"),
    c("localhost-1", "localhost-2")
  )
  expect_equal(keys(home = "http://localhost/", "http://localhost/a"), c("home", "a"))
  expect_length(
    unique(keys(paste0("http://localhost/", c("a/b", "a_b", "a-b", "\u65e5", "\u672c")))),
    5
  )
})

test_that("a later run tells a change of source from a change of rendering", {
  inSite()
  pages <- htmlFiles(
    same = "A",
    comment = "A",
    text = "A",
    style = "<link rel=stylesheet href=a.css>A"
  )
  writeLines("", "a.css")
  writeLines(c(pages[-1], paste0(localServer(), pages[1])), "urls.txt")
  gdiffOutput(smallPage("urls.txt"), "Control", "p")
  htmlFiles(comment = "A<!-- B -->", text = "B")
  writeLines("body { color: red }", "a.css")
  rows <- rowsOf(gdiff(list(control = NULL, test = smallPage("urls.txt")), "p"))
  expect_equal(rows$name, sprintf("p-%s-small-001.png", c("comment", "same", "style", "text")))
  expect_equal(rows$status, c("identical", "identical", "different", "different"))
  expect_equal(
    rows$message,
    c(
      "the source changed, but renders the same",
      NA,
      "the same source now renders differently",
      "the source changed"
    )
  )
})

test_that("a page and a reference page make a reftest", {
  inSite()
  pages <- lapply(
    htmlFiles(b = "<b>A</b>", strong = "<strong>A</strong>", i = "<i>A</i>"),
    smallPage
  )
  expect_no_error(gdiffAssert(versus(pages$b, pages$strong)))
  expect_no_error(gdiffAssert(versus(pages$b, pages$i), same = FALSE))
})
