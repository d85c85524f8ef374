# A *target* is a page to load: its `url`, its `address` as the user wrote it and, where it is
# one of several, a `key` for its file names.
findTargets <- function(x) {
  if (!isStrings(x)) {
    badArgument("x", "URLs, HTML files, a file of URLs or an htmlwidget", x)
  }
  for (path in x[!isUrl(x) & !isFile(x)]) {
    abort(
      "argument",
      "'",
      path,
      "' is neither a file nor a URL.",
      hint = "A URL starts with http://, https:// or file://."
    )
  }
  if (length(x) == 1 && isUrlList(x)) {
    return(keyedTargets(readUrlList(x), dirname(x)))
  }
  for (path in Filter(isUrlList, x)) {
    abort("argument", "'", path, "' is not an HTML file.", hint = "Give a file of URLs alone.")
  }
  if (length(x) > 1) keyedTargets(x, ".") else records(url = asUrl(x, "."), address = unname(x))
}

isUrl <- function(x) grepl("^((https?|file)://|data:)", x, ignore.case = TRUE)

isFile <- function(path) file.exists(path) & !dir.exists(path)

hasPageSuffix <- function(path) grepl("[.]([sx]?html?|xht|svg)$", path, ignore.case = TRUE)

isUrlList <- function(x) !isUrl(x) && !hasPageSuffix(x)

readUrlList <- function(path) {
  lines <- readLines(path, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
  if (!all(validUTF8(lines))) {
    abort("url_list", "'", path, "' is not UTF-8 text.", hint = "Save the list of URLs as UTF-8.")
  }
  # A # inside a URL starts its fragment, not a comment.
  lines <- trimws(sub("(^|\\s)#.*", "", sub("^\ufeff", "", lines)), whitespace = "[\\h\\v]")
  isSeveral <- grepl("\\s(https?|file)://", lines)
  for (i in which(nzchar(lines) & (isSeveral | !isUrl(lines) & !hasPageSuffix(lines)))) {
    abort(
      "url_list",
      path,
      ":",
      i,
      ": '",
      lines[i],
      "' is not one URL or HTML file.",
      hint = "A URL starts with http://, https:// or file://, and a comment with #."
    )
  }
  if (!any(nzchar(lines))) {
    abort("url_list", "'", path, "' lists no URLs.")
  }
  lines[nzchar(lines)]
}

# `base` is the directory that relative paths start from.
asUrl <- function(addresses, base) {
  vapply(addresses, USE.NAMES = FALSE, FUN.VALUE = "", function(address) {
    if (isUrl(address)) {
      return(address)
    }
    path <- resolvePath(if (isAbsolute(address)) address else file.path(base, address))
    escaped <- utils::URLencode(path, reserved = TRUE, repeated = TRUE)
    paste0("file:///", sub("^/", "", gsub("%3A", ":", gsub("%2F", "/", escaped))))
  })
}

keyedTargets <- function(addresses, base) {
  addresses <- addresses[!duplicated(cbind(namesOr(addresses, ""), addresses))]
  keys <- namesOr(addresses, addressKeys(addresses))
  if (repeated <- anyDuplicated(keys)) {
    abort("argument", "Two pages are named '", keys[repeated], "'.")
  }
  records(url = asUrl(addresses, base), address = unname(addresses), key = keys)
}

# As little of each address as tells it from the others, so that a page keeps its name when the
# list is reordered or the site moves.
addressKeys <- function(addresses) {
  isRemote <- grepl("^https?://", addresses, ignore.case = TRUE)
  paths <- ifelse(isRemote, sub("^[^/]*//[^/?#]*", "", addresses), sub(".*[/\\\\]", "", addresses))
  keys <- pageKey(sub("[.]html?$", "", paths))
  keys[!nzchar(keys)] <- "index"
  shared <- isShared(keys)
  # Without any password, which has no place in a file name.
  keys[shared] <- pageKey(sub("^[a-z]+://([^/@]*@)?", "", addresses[shared]))
  shared <- isShared(keys)
  keys[shared] <- paste0(keys[shared], "-", vapply(addresses[shared], shortHash, ""))
  keys
}

isShared <- function(x) x %in% x[duplicated(x)]

# Text as hyphenated words, with a hash in place of what is too long or not ASCII.
pageKey <- function(text) {
  words <- slug(text)
  isLossy <- nchar(words) > 60 | grepl("[^ -~]", text, useBytes = TRUE)
  hashes <- vapply(text[isLossy], shortHash, "")
  words[isLossy] <- sub("^-", "", paste0(substr(words[isLossy], 1, 50), "-", hashes))
  unname(words)
}
