checkLogin <- function(login) {
  if (!is.null(login) && (!inherits(login, "gdiffWebPage") || length(login$pages) != 1)) {
    # The usual message would repeat the value, which may be a password.
    abort(
      "argument",
      "`login` must be a webPage() of one page.",
      hint = 'For example: webPage(url, list(webType("#password", password), webClick("#go"))).'
    )
  }
  login
}

# Runs a login, unless this browser has already. Gives the `cookies` and the `storage` of each
# origin that it leaves and the `passwords` that it typed, or an `error`.
logIn <- function(browser, login, settings, stage) {
  for (earlier in browser$logins) {
    if (identical(earlier$login, login)) {
      return(earlier$outcome)
    }
  }
  shot <- c(planShots(login, "login")[[1]], isLogin = TRUE)
  outcome <- runShots(browser, list(shot), settings, stage, takeLogin)[[1]]
  if (!is.null(outcome$error)) {
    outcome$error <- paste("the login failed:", outcome$error)
  }
  browser$logins <- c(browser$logins, list(list(login = login, outcome = outcome)))
  outcome
}

takeLogin <- function(tab) {
  storage <- list()
  startTab(tab) |>
    andThen(loadPage(tab)) |>
    andThen(finishLoading(tab)) |>
    andThen(takeSteps(tab, tab$shot$steps)) |>
    andThen(inTurn(grep("^(https?|file)://", tab$origins, value = TRUE), function(origin) {
      openBlankPage(tab, origin) |>
        andThen(askPage(tab, "readStorage")) |>
        then(function(json) storage[[origin]] <<- json)
    })) |>
    andThen(tab$send("Storage.getCookies", browserContextId = tab$context, session = NULL)) |>
    then(function(jar) {
      if (length(jar$cookies) + length(storage) == 0) {
        stop("it left no cookies or storage. Is the password right?")
      }
      list(cookies = jar$cookies, storage = storage, passwords = tab$passwords)
    })
}

restoreLogin <- function(tab, state) {
  state <- movedToPort(state, originOf(tab$shot$login$pages[[1]]$url), originOf(tab$shot$url))
  # Without its expiry, a cookie lasts for as long as the tab.
  derived <- c("size", "session", "expires", "partitionKeyOpaque")
  cookies <- lapply(state$cookies, function(cookie) cookie[setdiff(names(cookie), derived)])
  tab$send(
    "Storage.setCookies",
    cookies = cookies,
    browserContextId = tab$context,
    session = NULL
  ) |>
    andThen(inTurn(names(state$storage), function(origin) {
      openBlankPage(tab, origin) |> andThen(askPage(tab, "writeStorage", state$storage[[origin]]))
    }))
}

# One login can serve two copies of a site on one host, such as the apps that gdiff starts.
movedToPort <- function(state, from, to) {
  withoutPort <- function(origin) sub(":[0-9]+$", "", origin)
  portOf <- function(origin) {
    default <- if (startsWith(origin, "https")) 443 else 80
    if (origin == withoutPort(origin)) default else as.numeric(sub(".*:", "", origin))
  }
  if (from == to || withoutPort(from) != withoutPort(to)) {
    return(state)
  }
  own <- Filter(function(cookie) isTRUE(cookie$sourcePort == portOf(from)), state$cookies)
  state$cookies <- c(lapply(own, replace, "sourcePort", portOf(to)), state$cookies)
  state$storage[[to]] <- state$storage[[to]] %||% state$storage[[from]]
  state
}

typingSteps <- function(page) Filter(function(step) step$action == "type", page$steps)

typedLines <- function(text) unlist(strsplit(text, "[\n\t]"))
