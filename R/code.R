# R code as data: the names in it, and its text.

isCallTo <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

# The `symbols` in some code, those of them that it has `assigned`, and its short `strings`,
# which may be names for get() or do.call().
codeNames <- function(code) {
  symbols <- assigned <- strings <- character()
  walk <- function(code) {
    if (is.name(code)) {
      symbols <<- c(symbols, as.character(code))
    } else if (is.character(code) && length(code) == 1) {
      strings <<- c(strings, code[!is.na(code) && nchar(code, "bytes") < 100])
    } else if (is.call(code) || is.pairlist(code) || is.expression(code)) {
      parts <- as.list(code)
      operator <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
      if (operator %in% c("<-", "=", "for") && is.name(code[[2]])) {
        assigned <<- c(assigned, as.character(code[[2]]))
      }
      if (operator %in% c("::", ":::")) {
        parts <- list(as.character(code[[2]]))
      }
      if (operator %in% c("$", "@") && !identical(parts[[2]], quote(.env))) {
        parts <- parts[1:2]
      }
      for (part in parts) {
        if (!missing(part)) walk(part)
      }
    }
  }
  walk(code)
  list(
    symbols = setdiff(symbols, c("", "...")),
    assigned = assigned,
    strings = setdiff(strings, c("", "..."))
  )
}

# The names that some code may read from outside, in formulas and quoted code too.
freeNames <- function(code) {
  if (is.name(code)) {
    return(grep("^([.][.]([.]|[0-9]+))?$", as.character(code), invert = TRUE, value = TRUE))
  }
  if (!is.call(code) && !is.pairlist(code) || isCallTo(code, c("::", ":::"))) {
    return(character())
  }
  parts <- as.list(code)
  if (isCallTo(code, c("$", "@")) && !identical(parts[[2]], quote(.env))) {
    parts <- parts[1:2]
  }
  names <- unique(as.character(unlist(lapply(parts, freeNames))))
  if (isCallTo(code, "function")) setdiff(names, localNames(code)) else names
}

# A function's parameters, and the variables that it sets before it reads them.
localNames <- function(definition) {
  setFirst <- function(code) {
    if (!is.call(code) || isCallTo(code, "function")) {
      return(NULL)
    }
    isSet <- isCallTo(code, c("<-", "=", "for")) && is.name(code[[2]])
    name <- if (isSet) as.character(code[[2]])
    c(
      if (isSet) stats::setNames(!name %in% all.names(code[[3]]), name),
      unlist(lapply(unname(as.list(code)), setFirst))
    )
  }
  isFresh <- setFirst(definition[[3]])
  isFresh <- isFresh[!duplicated(names(isFresh))]
  c(names(definition[[2]]), names(isFresh)[isFresh])
}

calledNames <- function(code) {
  if (is.call(code)) c(all.names(code[[1]]), unlist(lapply(as.list(code)[-1], calledNames)))
}

# Code for `x`, with all its digits if the usual 15 lose any.
codeText <- function(x) {
  spell <- function(...) {
    control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", ...)
    # deparse() leaves a line break in a name as it is, and may put a lone bracket on a line.
    lines <- gsub("\n", "\\n", trimws(deparse(x, 70L, TRUE, control), "right"), fixed = TRUE)
    text <- gsub("\n *[)]", ")", paste(lines, collapse = "\n"))
    text <- gsub("[{]\n *[{]\n *([[:alnum:]._]+)\n *[}]\n *[}]", "{{ \\1 }}", text)
    # Outside UTF-8, deparse() writes letters in a way that the parser does not read back.
    if (l10n_info()$`UTF-8`) text else gsub("<U\\+([0-9A-F]{4,8})>", "\\\\U{\\1}", text)
  }
  text <- spell()
  exact <- spell("digits17")
  if (text == exact) {
    return(text)
  }
  read <- function(text) tryCatch(str2lang(text), error = function(error) text)
  if (identical(read(text), read(exact))) text else exact
}

# NULL for the text of code that had an environment or the like inside it.
readCode <- function(text) tryCatch(str2lang(text), error = function(error) NULL)
