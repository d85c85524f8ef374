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
# origin that it leaves, or an `error`.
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
      list(cookies = jar$cookies, storage = storage)
    })
}

restoreLogin <- function(tab, state) {
  fields <- c("name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey")
  cookies <- lapply(state$cookies, function(cookie) cookie[intersect(fields, names(cookie))])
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

typingSteps <- function(page) Filter(function(step) step$action == "type", page$steps)

typedLines <- function(text) unlist(strsplit(text, "[\n\t]"))

# What a page may repeat in an error or a URL, and no message may.
secretsOf <- function(shot) {
  logins <- list(shot$login, if (isTRUE(shot$isLogin)) shot)
  typed <- typedLines(field(do.call(c, lapply(logins, typingSteps)), "text"))
  urls <- c(shot$url, shot$login$pages[[1]]$url)
  inUrl <- sub("^[^/]*//[^/:]*:([^/?#]*)@.*", "\\1", grep("^[^/]*//[^/?#]*@", urls, value = TRUE))
  stored <- unlist(lapply(shot$loginState$storage, storedValues))
  values <- c(shot$headers, shot$login$headers, field(shot$loginState$cookies, "value"), stored)
  # A token may be one word of its value, as after "Bearer".
  words <- unlist(strsplit(as.character(values), "[[:space:];,=\"]+"))
  # Short values, such as "en" or "1", would blot out parts of ordinary words.
  secrets <- c(typed, inUrl, values[nchar(values) >= 4], words[nchar(words) >= 4])
  unique(secrets[nzchar(secrets)])
}

storedValues <- function(json) {
  stored <- jsonlite::parse_json(json)
  tables <- do.call(c, lapply(stored$databases, `[[`, "tables"))
  unlist(c(lapply(c(stored$local, stored$session), `[[`, 2), lapply(tables, `[[`, "values")))
}

withoutSecrets <- function(text, secrets) {
  text <- withoutPassword(text)
  if (length(secrets) == 0) {
    return(text)
  }
  # A query may hold a token in any encoding.
  text <- gsub("(://[^?#[:space:]]*)[?#][^[:space:]'\")]*", "\\1?***", text)
  encode <- function(reserved) utils::URLencode(secrets, reserved, repeated = TRUE)
  escaped <- gsub('(["\\])', "\\\\\\1", secrets)
  spellings <- unique(c(secrets, encode(TRUE), encode(FALSE), escaped))
  for (secret in spellings[order(-nchar(spellings))]) {
    text <- gsub(secret, "***", text, fixed = TRUE)
  }
  text
}
