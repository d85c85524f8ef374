# A *problem* keeps a page from being whole. It has a `text` and, if it is about a file, a `url`.
# `tab$problems` last as long as the document. `tab$currentProblems`, such as a failed Shiny
# output, may yet go away.

addProblem <- function(tab, text, url = NULL, id = NULL, isPage = FALSE) {
  # JavaScript's strings need not be valid.
  text <- iconv(text, "UTF-8", "UTF-8", sub = "?")
  # A timer may fail thousands of times. A few are kept, since a page may yet catch a rejection.
  if (sum(field(tab$problems, "text") == text) < 5) {
    tab$problems <- c(tab$problems, list(list(text = text, url = url, id = id, isPage = isPage)))
  }
}

noteUnloaded <- function(tab, request, cause) {
  what <- switch(
    request$type,
    Document = if (request$isPage) "the page" else "the frame",
    Stylesheet = "the style sheet",
    Image = "the image",
    Font = "the font",
    Script = "the script",
    "the file"
  )
  text <- if (request$isPage && startsWith(cause, "HTTP")) {
    paste(cause, "from", request$url)
  } else {
    sprintf("cannot load %s %s (%s)", what, request$url, cause)
  }
  addProblem(tab, text, request$url, request$id, request$isPage)
}

noteException <- function(tab, event, session) {
  details <- event$exceptionDetails
  thrown <- details$exception
  text <- sub("\n +at .*", "", toString(thrown$description %||% thrown$value %||% details$text))
  # The browser raises this itself, and does the work in the next frame.
  if (!grepl("ResizeObserver loop", text, fixed = TRUE)) {
    addProblem(tab, paste("a script failed:", text), id = paste(session, details$exceptionId))
  }
}

# Only the browser's log tells of a file that it refuses to ask for or to use.
noteLogEntry <- function(tab, event, ...) {
  text <- event$entry$text
  refusals <- c(
    "Failed to decode downloaded font",
    "Not allowed to load local resource",
    "Refused to execute script from",
    "Mixed Content: .* has been blocked",
    "Unsafe attempt to load URL"
  )
  if (grepl(paste0("^(", paste(refusals, collapse = "|"), ")"), text)) {
    urls <- regmatches(text, gregexpr("(https?://|file://|data:)[^[:space:]']+", text))[[1]]
    url <- if (startsWith(text, "Mixed")) urls[2] else urls[1]
    addProblem(tab, text, if (!is.na(url)) url)
  }
}

checkPatterns <- function(allow) {
  for (pattern in checkStrings(allow, allowNull = TRUE)) {
    if (inherits(try(suppressWarnings(grepl(pattern, "")), silent = TRUE), "try-error")) {
      badArgument("allow", "regular expressions", pattern, hint = "Write ( as [(].")
    }
  }
  allow
}

# What `allow` is matched against.
subjectsOf <- function(problems) {
  vapply(problems, function(problem) problem$url %||% problem$text, "")
}

# Those that count, each once.
unallowedProblems <- function(tab, problems) {
  # The browser's own account of a file says more than the page's.
  problems <- problems[order(is.na(field(problems, "id")))]
  subjects <- subjectsOf(problems)
  files <- sub("^([a-z]+:[^#]*)#.*", "\\1", subjects)
  counts <- !duplicated(files) & !files %in% tab$beacons & !grepl("/favicon[.]ico$", files)
  for (pattern in tab$shot$allow) {
    counts <- counts & !grepl(pattern, subjects)
  }
  # A login is not pictured.
  problems[counts & (!isTRUE(tab$shot$isLogin) | field(problems, "isPage", FALSE))]
}

# The error has no message, since describeFailure() lists the problems after any error.
stopIfNotWhole <- function(tab, problems = tab$problems) {
  if (length(unallowedProblems(tab, problems)) > 0) stop("")
}

# Why a tab has failed, with no secret in it.
describeFailure <- function(tab, error) {
  problems <- unallowedProblems(tab, c(tab$problems, tab$currentProblems))
  secrets <- secretsOf(tab)
  clean <- function(text) gsub("\\s+", " ", withoutSecrets(text, secrets))
  error <- substr(clean(c(error[nzchar(error)], lastAppError(tab$shot))), 1, 500)
  if (length(problems) == 0) {
    return(paste(error, collapse = "; "))
  }
  texts <- gsub("([^ ]{200})[^ ]+", "\\1...", clean(field(problems, "text")))
  patterns <- suggestPatterns(withoutSecrets(subjectsOf(problems), secrets), tab$url %||% "")
  paste0(
    paste(c(error, listed(substr(texts, 1, 500), most = 5)), collapse = "; "),
    ". To accept that, give webPage() allow = ",
    deparse1(utils::head(patterns, 20))
  )
}

# Patterns that match the subjects, and would again on another port or in another directory.
suggestPatterns <- function(subjects, pageUrl) {
  isFile <- grepl("^(https?|file)://", subjects)
  subjects[isFile] <- sub("[?#].*", "", subjects[isFile])
  subjects <- sub("^https?://(localhost|127[.]0[.]0[.]1)(:[0-9]+)?", "", subjects)
  directory <- sub("[^/]*([?#].*)?$", "", pageUrl)
  isNear <- startsWith(directory, "file:") & startsWith(subjects, directory)
  subjects[isNear] <- substring(subjects[isNear], nchar(directory))
  subjects <- sub("^(a script failed: |https?://)", "", subjects)
  subjects <- substr(sub("\n.*", "", sub("^blob:.*", "blob:", subjects)), 1, 100)
  patterns <- gsub("([.*+?(){}|$])", "[\\1]", gsub("([][\\^])", "\\\\\\1", subjects))
  # What was left out as a secret.
  patterns <- gsub("(\\[[?]\\])?(\\[[*]\\])+", ".*", patterns)
  patterns[!nzchar(patterns)] <- "."
  # Such as a map's tiles.
  if (sum(isFile) > 3) {
    patterns[isFile] <- gsub("-?[0-9]+", "[-0-9]+", patterns[isFile])
  }
  unique(patterns)
}
