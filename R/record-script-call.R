# The script that makes a captured call alone: see record-script.R.

# `pinned` marks the arguments to give by value, not by code. With `labelled`, their code stays
# in the call, for the function to make a label of, and is made to yield the value.
# `context` has the `lines` and `needs` of a slice, which makes the variables in `makes`.
capturedScript <- function(capture, pinned, labelled = TRUE, context = NULL) {
  needs <- capture$needs
  arguments <- capture$arguments
  texts <- field(arguments, "code")
  for (i in order(pinned)) {
    argument <- arguments[[i]]
    needs <- mergeNeeds(needs, if (pinned[i]) argument$valueNeeds else writtenNeeds(argument))
  }
  needs$variables[context$makes] <- NULL
  needs <- mergeNeeds(needs, context$needs)
  variables <- field(needs$variables, "code")
  inUse <- namesIn(c(codeText(capture$head), texts[!pinned], variables, context$lines))
  standIns <- NULL
  for (i in which(pinned)) {
    item <- arguments[[i]]$value
    head <- if (labelled) labelHead(texts[i], c(inUse, names(needs$variables)))
    inline <- item$code %||% inlineCode(item)
    if (is.null(inline) || !is.null(head)) {
      wanted <- if (nzchar(arguments[[i]]$name)) make.names(arguments[[i]]$name) else "x"
      inline <- unusedName(wanted, c(inUse, names(needs$variables), head))
      needs$variables[[inline]] <- item
    }
    if (is.null(head)) {
      texts[i] <- inline
    } else {
      inUse <- c(inUse, head)
      standIns <- c(standIns, assignment(head, paste("function(...)", inline)))
    }
  }
  call <- callText(capture$head, field(arguments, "name"), texts)
  if (!is.null(standIns)) {
    call <- codeBlock("local({", c(standIns, call), "})")
  }
  seed <- seedCode(capture$seed)
  lead <- c(context$lines, seed$code)
  if (is.null(capture$result$drawnBy)) {
    name <- unusedName("value", c(inUse, names(needs$variables)))
    script <- newScript(needs, c(lead, assignment(name, call)), values = name)
  } else {
    script <- newScript(needs, c(lead, sprintf("%s(%s)", capture$result$drawnBy, call)))
  }
  script$fixtures <- c(script$fixtures, seed$fixtures, context$fixtures)
  c(script, list(needs = needs, lead = lead, hasStandIns = !is.null(standIns)))
}

# What an argument needs to stay as written. A variable that was evaluated needs that value.
writtenNeeds <- function(argument) {
  code <- if (!is.null(argument[["value"]])) readCode(argument$code)
  if (is.name(code)) {
    mergeNeeds(argument$valueNeeds, itemNeeds(argument$value, as.character(code)))
  } else {
    argument$needs
  }
}

# Evaluated arguments whose code cannot stay: there is none, it reaches outside R, or its
# variables cannot be kept.
initialPins <- function(capture) {
  arguments <- capture$arguments
  isEvaluated <- !vapply(arguments, function(argument) is.null(argument[["value"]]), NA)
  needs <- Reduce(mergeNeeds, lapply(arguments[!isEvaluated], `[[`, "needs"), capture$needs)
  pinned <- isEvaluated
  for (i in which(isEvaluated)) {
    argument <- arguments[[i]]
    if (is.null(argument$code) || !canStayAsWritten(argument)) {
      next
    }
    merged <- mergeNeeds(needs, writtenNeeds(argument))
    if (length(merged$obstacle) == 0) {
      needs <- merged
      pinned[i] <- FALSE
    }
  }
  pinned
}

canStayAsWritten <- function(argument) {
  code <- readCode(argument$code)
  if (!is.call(code)) {
    return(is.name(code) && !grepl("^([.][.][0-9]+|[*]tmp[*])$", as.character(code)))
  }
  # Code that makes a path or a connection could touch the user's files again.
  if (!is.null(argument$value$obstacle) && !isCallTo(code, "system.file")) {
    return(FALSE)
  }
  # A function is only handed over here, and would be the same code if it were pinned.
  isCallTo(code, "function") || nchar(argument$code) < 2000 && !reachesOutside(code, argument$needs)
}

# The arguments that a replay should compute, to see whether their code gives the same values.
argumentsToCheck <- function(capture, pinned) {
  checks <- Map(capture$arguments, seq_along(pinned), f = function(argument, i) {
    if (!pinned[i] && "data" %in% names(argument[["value"]]) && is.call(readCode(argument$code))) {
      c(list(position = i), argument["code"], argument$value)
    }
  })
  Filter(Negate(is.null), checks)
}

# The function to redefine so that `text` yields a given value, unless other code needs it.
labelHead <- function(text, inUse) {
  code <- if (!is.na(text)) readCode(text)
  reserved <- c(inUse, "function", "<-", "(", "{", "::", ":::")
  if (is.call(code) && is.name(code[[1]]) && !isCallTo(code, reserved)) as.character(code[[1]])
}

# On one line if it fits, and otherwise with a line for each argument.
callText <- function(head, names, texts) {
  isNamed <- nzchar(names)
  quoted <- vapply(names[isNamed], function(name) codeText(as.name(name)), "")
  texts[isNamed] <- paste(quoted, "=", texts[isNamed])
  line <- paste0(codeText(head), "(", paste(texts, collapse = ", "), ")")
  if (nchar(line, "bytes") <= 76 || length(texts) == 0) {
    return(line)
  }
  paste0(codeText(head), "(\n", paste(indentCode(texts), collapse = ",\n"), "\n)")
}

# The call on one short line, much as the user wrote it.
writtenCall <- function(capture) {
  texts <- vapply(capture$arguments, FUN.VALUE = "", function(argument) {
    argument$code %||% argument$value$code %||% inlineCode(argument$value) %||% "<value>"
  })
  shortText(callText(capture$head, field(capture$arguments, "name"), texts))
}
