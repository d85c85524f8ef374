password <- "c0rrect h\u00f6rse&"

# A site whose pages need the cookie that /enter sets. `logins()` counts the visits to that.
localPrivateSite <- function(env = parent.frame()) {
  logins <- 0
  htmlFile("form", "<form action=enter><input id=p name=p type=password></form>")
  storing <- "<script>localStorage.token = 'local-token'; sessionStorage.tab = 'tab-token';
    const open = indexedDB.open('auth');
    open.onupgradeneeded = () => open.result.createObjectStore('users').put('db-token', 'me')
    </script>"
  url <- localServer(
    env = env,
    list(
      "/enter" = function(request) {
        logins <<- logins + 1
        given <- httpuv::decodeURIComponent(chartr("+", " ", request$QUERY_STRING))
        if (identical(charToRaw(given), charToRaw(paste0("?p=", password)))) {
          httpReply(storing, "Set-Cookie" = "id=cookie-token; HttpOnly")
        } else {
          httpReply(readLines("form.html"), "Set-Cookie" = "tries=1")
        }
      },
      "/private" = function(request) {
        isKnown <- identical(request$HTTP_COOKIE, "id=cookie-token")
        httpReply(readLines(if (isKnown) "private.html" else "form.html"))
      }
    )
  )
  login <- function(text) webPage(paste0(url, "form.html"), webType("#p", paste0(text, "\n")))
  list(url = url, login = login, logins = function() logins)
}

test_that("a login runs once, and every page starts with what it stored", {
  inSite()
  site <- localPrivateSite()
  leaked <- "never asked"
  other <- localServer(list("/" = function(request) {
    leaked <<- request$HTTP_COOKIE
    httpReply("")
  }))
  htmlFile(
    "private",
    sprintf("<script src=%s></script>", other),
    "<script>indexedDB.open('auth').onsuccess = ({ target }) =>",
    "  target.result.transaction('users').objectStore('users').get('me').onsuccess = (event) => {",
    "    const found = [localStorage.token, sessionStorage.tab, event.target.result];",
    "    if (found == 'local-token,tab-token,db-token') green(); localStorage.clear() }</script>"
  )
  copy <- localPrivateSite()
  pages <- paste0(c(site$url, copy$url), "private")
  x <- gdiff(smallPage(pages, login = site$login(password)), "p")
  expectGreen(c(x$controlFiles, x$testFiles), 4)
  expect_equal(site$logins(), 1)
  expect_null(leaked)
})

test_that("a login that does not let us in fails the page", {
  inSite()
  site <- localPrivateSite()
  failureWith <- function(login) failuresOf(smallPage(paste0(site$url, "private"), login = login))
  expect_match(failureWith(site$login("wrong")), "still asks for the password")
  expect_match(failureWith(webPage("bars.html")), "the login failed: it left no cookies")
})

test_that("headers go to the page's own origin, and to no other", {
  inSite()
  seen <- list()
  note <- function(name, reply = httpReply("")) {
    function(request) {
      seen[[name]] <<- request$HTTP_X_KEY %||% "none"
      reply
    }
  }
  other <- localServer(list(
    "/script" = note("script"),
    "/frame" = note("frame"),
    "/to" = note("to")
  ))
  page <- sprintf(
    "<script src=%1$sscript></script><iframe src=%1$sframe></iframe>
    <script src=away></script><script>fetch('data')</script>",
    other
  )
  url <- localServer(list(
    "/" = note("page", httpReply(page)),
    "/data" = note("data"),
    "/away" = note("away", httpReply("", 302L, Location = paste0(other, "to")))
  ))
  expect_length(picturesOf(smallPage(url, headers = c("X-Key" = "key"))), 1)
  expect_mapequal(
    seen,
    list(page = "key", data = "key", away = "key", script = "none", frame = "none", to = "none")
  )
})

test_that("no secret reaches a result, a manifest or a message", {
  inSite()
  site <- localPrivateSite()
  htmlFile(
    "private",
    sprintf("<img src='gone/%s.png?key=aGVhZGVy'>", utils::URLencode(password, reserved = TRUE)),
    "<script>throw new Error(`${localStorage.token} cookie-token header-token`)</script>",
    "<script>JSON.parse('cookie-token'.repeat(9))</script>"
  )
  page <- smallPage(
    c(a = paste0(site$url, "private"), b = sub("//", "//me:url-token@", paste0(site$url, "gone"))),
    login = site$login(password),
    headers = list(Authorization = "Bearer header-token")
  )
  dir.create("Control")
  x <- gdiff(list(control = NULL, test = page), "p")
  expect_equal(statusOf(x), c("failed", "failed"))
  expect_match(rowsOf(x)$message[1], "gone/***.png?***", fixed = TRUE)
  expect_match(rowsOf(x)$message[1], "Error: *** *** ***", fixed = TRUE)
  written <- c(serialize(x, NULL), readBytes("Test/.gdiffManifest"))
  expect_length(grepRaw("-tok|c0rrect|aGVhZGVy", written), 0)
  expect_no_match(capture_output(print(page)), "-token|c0rrect")
})

test_that("a bad argument that may be secret is not repeated", {
  inScratch()
  page <- htmlFile("a")
  refused <- function(code) {
    error <- expect_error(code, class = "gdiff_error_argument")
    expect_no_match(conditionMessage(error), "1234")
  }
  refused(webPage(page, headers = "1234"))
  refused(webPage(page, headers = c(Key = "1234\nHost: b")))
  refused(webPage(page, login = c("me", "1234")))
  refused(webType("#pin", 1234))
})
