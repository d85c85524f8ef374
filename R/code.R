# R code as data: the names in it, and its text.

isCallTo <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

# The name of the function that `code` calls, without its package, or "".
calledName <- function(code) {
  head <- if (is.call(code)) code[[1]]
  if (isCallTo(head, c("::", ":::"))) {
    head <- head[[3]]
  }
  if (is.name(head)) as.character(head) else ""
}

# The variable that an assignment changes, whole or in part, or NULL.
assignedName <- function(code) {
  target <- if (isCallTo(code, c("<-", "=", "<<-")) && length(code) == 3) code[[2]]
  while (is.call(target) && length(target) > 1) {
    target <- target[[2]]
  }
  if (is.name(target) || is.character(target)) as.character(target)
}

# The names in some code, in its formulas and quoted parts too:
#   free      those that it may read from outside
#   assigned  those that it assigns to
#   called    the functions that it calls
#   strings   its strings, which may be names for get() or do.call(), and packages before `::`
codeNames <- function(code) {
  found <- list(free = NULL, assigned = NULL, called = NULL, strings = NULL)
  note <- function(kind, name) found[[kind]] <<- c(found[[kind]], name)

  # `bound` has the names that are sure to be local, as TRUE if they may be functions. Returns
  # it as it is after the code.
  walk <- function(code, bound) {
    if (is.name(code)) {
      note("free", setdiff(as.character(code), names(bound)))
    } else if (is.character(code) && length(code) == 1) {
      note("strings", code[!is.na(code) && nchar(code, "bytes") < 1000])
    } else if (is.call(code)) {
      return(walkCall(code, bound))
    } else if (is.pairlist(code) || is.expression(code)) {
      lapply(code, walk, bound)
    }
    bound
  }
  walkCall <- function(code, bound) {
    parts <- as.list(code)[-1]
    note("called", calledName(code))
    if (isCallTo(code, c("::", ":::"))) {
      walk(as.character(parts[[1]]), bound)
    } else if (isCallTo(code, "{")) {
      for (statement in parts) {
        bound <- walk(statement, bound)
      }
    } else if (isCallTo(code, "function")) {
      lapply(parts[1:2], walk, replace(bound, names(parts[[1]]), TRUE))
    } else if (isCallTo(code, "for")) {
      walk(parts[[2]], bound)
      walk(parts[[3]], replace(bound, as.character(parts[[1]]), TRUE))
    } else if (!is.null(name <- assignedName(code))) {
      bound <- walkAssignment(code, name, bound)
    } else {
      isField <- isCallTo(code, c("$", "@")) && !identical(parts[[1]], quote(.env))
      # A call looks past variables for a function.
      walk(code[[1]], if (is.name(code[[1]])) bound[bound] else bound)
      lapply(if (isField) parts[1] else parts, walk, bound)
    }
    bound
  }
  walkAssignment <- function(code, name, bound) {
    note("assigned", name)
    bound <- walk(code[[3]], bound)
    target <- code[[2]]
    if (!is.call(target) && !isCallTo(code, "<<-")) {
      return(replace(bound, name, isCallTo(code[[3]], "function")))
    }
    walk(target, bound)
    while (is.call(target)) {
      note("free", paste0(calledName(target), "<-"))
      target <- target[[2]]
    }
    bound
  }
  walk(code, logical())
  lapply(found, function(names) {
    names <- unique(as.character(names))
    names[!grepl("^([.][.]([.]|[0-9]+))?$", names, useBytes = TRUE)]
  })
}

# Code for `x`, with all its digits if the usual 15 lose any. `options` are more for deparse().
codeText <- function(x, options = NULL) {
  spell <- function(...) {
    control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", options, ...)
    # deparse() leaves a line break in a name as it is, and may put a lone bracket on a line.
    lines <- gsub("\n", "\\n", deparse(x, 70L, TRUE, control), fixed = TRUE)
    text <- paste(lines, collapse = "\n")
    if (length(lines) > 1) {
      text <- gsub("\n *(?=[)])| +(?=\n)", "", text, perl = TRUE)
      text <- gsub("[{]\n *[{]\n *([[:alnum:]._]+)\n *[}]\n *[}]", "{{ \\1 }}", text, perl = TRUE)
    }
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

# Code, or its text, on one short line.
shortText <- function(code) {
  text <- if (is.character(code)) code else deparse(code, 500L, nlines = 10)
  text <- gsub(
    "\n *",
    " ",
    gsub("(?<=[(])\n *|\n(?=[)]$)", "", paste(text, collapse = "\n"), perl = TRUE)
  )
  if (nchar(text) > 70) paste0(substr(text, 1, 67), "...") else text
}

parseCode <- function(lines, keepsSource = FALSE) {
  withr::local_options(keep.parse.data = FALSE)
  # An editor may have put a byte-order mark first.
  lines <- sub("^\ufeff", "", c(character(), lines))
  parse(text = lines, keep.source = keepsSource, encoding = "UTF-8")
}

# A table from each statement in `lines`, in braces too, to its text as it was written. It lacks
# those that indenting would change.
statementTexts <- function(lines) {
  texts <- utils::hashtab()
  visit <- function(code) {
    for (reference in if (!isCallTo(code, "function")) attr(code, "srcref")) {
      text <- as.character(reference)
      margin <- sub(
        "[^ \t].*",
        "",
        getSrcLines(attr(reference, "srcfile"), reference[1], reference[1])
      )
      text <- paste(trimws(sub(paste0("^", margin), "", text), "right"), collapse = "\n")
      statement <- readCode(text)
      if (is.call(statement) && identical(statement, readCode(gsub("\n", "\n ", text)))) {
        texts[[statement]] <- text
      }
    }
    lapply(Filter(is.call, as.list(code)), visit)
  }
  visit(parseCode(lines, keepsSource = TRUE))
  texts
}
