# What a page may repeat in an error or a URL, and no message may.
secretsOf <- function(tab) {
  shot <- tab$shot
  state <- shot$loginState
  urls <- grep("^[^/]*//[^/?#]*:[^/?#]*@", c(shot$url, shot$login$pages[[1]]$url), value = TRUE)
  passwords <- c(tab$passwords, state$passwords, sub("^[^/]*//[^:]*:([^/?#]*)@.*", "\\1", urls))
  typing <- c(typingSteps(shot$login), if (isTRUE(shot$isLogin)) typingSteps(shot))
  values <- c(
    typedLines(field(typing, "text")),
    shot$headers,
    shot$login$headers,
    field(state$cookies, "value"),
    unlist(lapply(state$storage, storedValues))
  )
  # A token may be one word of its value, as after "Bearer".
  values <- c(values, unlist(strsplit(as.character(values), "[[:space:];,=\"]+")))
  # Short values, such as "en" or "1", would blot out parts of ordinary words.
  unique(c(passwords[nzchar(passwords)], values[nchar(values) >= 4]))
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
  # An error may quote only a part of a value, as JSON.parse() does.
  quoted <- unlist(regmatches(text, gregexpr("(?<=[\"'])[^\"']{4,}(?=[\"'])", text, perl = TRUE)))
  isPart <- function(part) any(grepl(part, secrets, fixed = TRUE))
  secrets <- c(secrets, Filter(isPart, unique(quoted)))
  encode <- function(reserved) utils::URLencode(secrets, reserved, repeated = TRUE)
  escaped <- gsub('(["\\])', "\\\\\\1", secrets)
  spellings <- unique(c(secrets, encode(TRUE), encode(FALSE), escaped))
  for (secret in spellings[order(-nchar(spellings))]) {
    text <- gsub(secret, "***", text, fixed = TRUE)
  }
  text
}
