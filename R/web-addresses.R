# The pages to load. Each has its `url`, its `address` as the user wrote it but for any password
# and, where it is one of several, a `key` for its file names.
findPages <- function(x) {
  if (!isStrings(x)) {
    badArgument("x", "URLs, HTML files, a file of URLs, an HTML object or a Shiny app", x)
  }
  for (path in x[!isUrl(x) & !isFile(filePart(x))]) {
    abort(
      "argument",
      "'",
      withoutPassword(path),
      "' is neither a file nor a URL.",
      hint = "A URL starts with http://, https:// or file://."
    )
  }
  if (length(x) == 1 && isUrlList(x)) {
    return(keyedPages(readUrlList(x), dirname(x)))
  }
  for (path in Filter(isUrlList, x)) {
    abort("argument", "'", path, "' is not an HTML file.", hint = "Give a file of URLs alone.")
  }
  if (length(x) > 1) {
    return(keyedPages(x, "."))
  }
  records(url = asUrl(x, "."), address = withoutPassword(x))
}

isUrl <- function(x) grepl("^((https?|file)://|data:)", x, ignore.case = TRUE)

isFile <- function(path) file.exists(path) & !dir.exists(path)

pageSuffix <- "[.]([sx]?html?|xht|svg|pdf)"

hasPageSuffix <- function(path) grepl(paste0(pageSuffix, "($|[?#])"), path, ignore.case = TRUE)

# Without the query or the fragment, unless a file has that very name.
filePart <- function(path) {
  pattern <- paste0("^(.*?", pageSuffix, ")[?#].*$")
  ifelse(isFile(path), path, sub(pattern, "\\1", path, ignore.case = TRUE, perl = TRUE))
}

isUrlList <- function(x) !isUrl(x) && !hasPageSuffix(x)

withoutPassword <- function(text) gsub("(\\w://)[^/?#[:space:]]*@", "\\1", unname(text))

# As the browser writes it. Every file has the same.
originOf <- function(url) {
  origin <- tolower(sub("^([^:]*://[^/?#]*).*", "\\1", withoutPassword(url)))
  sub("^(http://.*):80$|^(https://.*):443$", "\\1\\2", origin)
}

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
      withoutPassword(lines[i]),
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
    whole <- if (isAbsolute(address)) address else file.path(base, address)
    path <- filePart(whole)
    escaped <- utils::URLencode(resolvePath(path), reserved = TRUE, repeated = TRUE)
    escaped <- sub("^/", "", gsub("%3A", ":", gsub("%2F", "/", escaped)))
    paste0("file:///", escaped, substring(whole, nchar(path) + 1))
  })
}

keyedPages <- function(addresses, base) {
  addresses <- addresses[!duplicated(cbind(namesOr(addresses, ""), addresses))]
  keys <- namesOr(addresses, addressKeys(addresses))
  if (repeated <- anyDuplicated(keys)) {
    abort("argument", "Two pages are named '", keys[repeated], "'.")
  }
  records(url = asUrl(addresses, base), address = withoutPassword(addresses), key = keys)
}

# As little of each address as tells it from the others, so that a page keeps its name when the
# list is reordered or the site moves.
addressKeys <- function(addresses) {
  isRemote <- grepl("^https?://", addresses, ignore.case = TRUE)
  files <- ifelse(isUrl(addresses), addresses, filePart(addresses))
  files <- paste0(sub(".*[/\\\\]", "", files), substring(addresses, nchar(files) + 1))
  paths <- ifelse(isRemote, sub("^[^/]*//[^/?#]*", "", addresses), files)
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
