# The name of a figure that was passed as `expression`.
figureName <- function(expression) {
  if (is.call(expression) && deparse1(expression[[1]]) %in% c("::", ":::", "$")) {
    expression <- expression[[3]]
  }
  if (is.name(expression)) as.character(expression) else "figure"
}

# The start of each name's file names: valid on every system, and distinct from the
# others even where case is ignored.
fileStems <- function(names) {
  # The usual case, which is on the path of every snapshot.
  if (
    length(names) == 1 && grepl("^[A-Za-z0-9_-]{1,120}\\z", names, perl = TRUE, useBytes = TRUE)
  ) {
    return(unname(names))
  }
  distinct <- unique(enc2utf8(names))
  spelt <- gsub("%", "percent", distinct, fixed = TRUE)
  stems <- gsub('[<>:"/\\\\|?*[:cntrl:]]|^[. ]', "_", spelt)
  stems <- sub("^(con|prn|aux|nul|com[0-9]|lpt[0-9])[.]", "\\1_", stems, ignore.case = TRUE)
  isLong <- nchar(stems, "bytes") > 120
  stems[isLong] <- substr(stems[isLong], 1, 30)
  # Of names that collide, one in lower case stays as it is.
  folded <- tolower(stems)
  collides <- folded %in% folded[duplicated(folded)] & distinct != folded
  needsHash <- stems != spelt | collides
  stems[needsHash] <- paste0(stems[needsHash], "-", vapply(distinct[needsHash], shortHash, ""))
  stems[match(enc2utf8(names), distinct)]
}

# The ASCII letters and digits of some text as hyphenated words, in at `most` so many characters.
slug <- function(text, most = 1e6) {
  words <- sub("^-", "", gsub("[^A-Za-z0-9]+", "-", text, useBytes = TRUE))
  sub("-$", "", substr(words, 1, most))
}

# Tells apart names that look alike. It is part of stored files' names, so it must never change.
shortHash <- function(text) {
  step <- function(hash, byte) (hash * 65599 + byte) %% 2147483647
  sprintf("%08x", as.integer(Reduce(step, as.integer(charToRaw(enc2utf8(text))), 5381)))
}

pageName <- function(stem, page, suffix) sprintf("%s-%03d%s", stem, page, suffix)

# By name, then by page, in any locale.
pageOrder <- function(names) {
  pattern <- "^(.*)-([0-9]{3,})([.].*)$"
  page <- suppressWarnings(as.numeric(sub(pattern, "\\2", names)))
  order(sub(pattern, "\\1", names), page, names, method = "radix")
}
