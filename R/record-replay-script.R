# A *script* is the code of one test, in pieces of text that the replay and the test file share:
#   setup     attaches packages and defines variables
#   prelude   must come right before the call
#   call
#   fixtures  the bytes of the files that they read, by name
#   needs     all that it needs, and `names` that it uses

# `pinned` marks the arguments to give by value, not by code. With `labelled`, their code stays
# in the call, for the function to make a label of, and is made to yield the value.
composeScript <- function(capture, pinned, labelled = FALSE) {
  needs <- capture$needs
  arguments <- capture$arguments
  texts <- field(arguments, "code")
  for (i in order(pinned)) {
    argument <- arguments[[i]]
    needs <- mergeNeeds(needs, if (pinned[i]) argument$valueNeeds else writtenNeeds(argument))
  }
  inUse <- namesIn(c(codeText(capture$head), texts[!pinned], itemTexts(needs$variables)))
  script <- list()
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
      script$standIns <- c(script$standIns, assignment(head, paste("function(...)", inline)))
    }
  }
  setup <- setupCode(needs)
  seed <- if (!is.null(capture$seed)) itemCode(dataItem(capture$seed), "seed")
  list(
    setup = setup$code,
    prelude = c(sprintf('assign(".Random.seed", %s, globalenv())', seed$code), script$standIns),
    call = callText(capture$head, field(arguments, "name"), texts),
    fixtures = c(setup$fixtures, seed$fixtures),
    needs = needs[names(needs) != "variables"],
    names = c(inUse, names(needs$variables)),
    isRandom = !is.null(seed),
    hasStandIns = !is.null(script$standIns)
  )
}

# What an argument needs to stay as written. A variable that was evaluated needs that value.
writtenNeeds <- function(argument) {
  code <- if (!is.null(argument[["value"]])) readCode(argument$code)
  if (!is.name(code)) {
    return(argument$needs)
  }
  needs <- argument$valueNeeds
  if (!identical(argument$value$code, argument$code)) {
    variable <- stats::setNames(list(argument$value), as.character(code))
    needs <- mergeNeeds(needs, list(variables = variable))
  }
  needs
}

namesIn <- function(texts) {
  unique(unlist(lapply(texts[!is.na(texts)], function(text) all.names(readCode(text)))))
}

itemTexts <- function(items) field(items, "code")

unusedName <- function(wanted, taken) utils::tail(make.unique(c(unique(taken), wanted), ""), 1)

# The function to redefine so that `text` yields a given value, unless other code needs it.
labelHead <- function(text, inUse) {
  code <- if (!is.na(text)) readCode(text)
  reserved <- c(inUse, "function", "<-", "(", "{", "::", ":::", "suppressWarnings")
  if (is.call(code) && is.name(code[[1]]) && !isCallTo(code, reserved)) as.character(code[[1]])
}

assignment <- function(name, code) paste(codeText(as.name(name)), "<-", code)

setupCode <- function(needs) {
  # Data first, so that no function of the user's can stand in the way of reading it.
  variables <- needs$variables[order(!is.na(itemTexts(needs$variables)))]
  codes <- Map(itemCode, variables, names(variables))
  definitions <- Map(names(variables), variables, codes, f = function(name, item, code) {
    if (isTRUE(item$isLazy)) {
      sprintf("delayedAssign(%s, %s)", codeText(name), code$code)
    } else {
      assignment(name, code$code)
    }
  })
  list(
    code = c(
      sprintf('withr::local_package("%s")', needs$packages),
      sprintf('loadNamespace("%s")', setdiff(needs$owners, needs$packages)),
      unlist(definitions, use.names = FALSE),
      if (isTRUE(needs$globals)) "withr::local_environment(environment())"
    ),
    fixtures = do.call(c, unname(lapply(codes, `[[`, "fixtures")))
  )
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

# Generated code has no line break inside a string, so every line can move.
indentCode <- function(text) gsub("(^|\n)(?=[^\n])", "\\1  ", text, perl = TRUE)

# The code that defines a recorded function with no package, and all that it uses. It may
# have the name of a package's function, which it then `masks`.
plainDefinition <- function(target, targets) {
  needs <- newNeeds(targets)
  item <- needs$addDefinition(target$original)
  needs <- needs$get()
  needs$globals <- NULL
  setup <- setupCode(needs[names(needs) != "packages"])
  list(
    source = item$code,
    masks = functionReference(get0(target$name, parent.env(globalenv()), mode = "function")),
    code = c(
      sprintf("library(%s)", needs$packages),
      setup$code,
      assignment(target$name, item$code)
    ),
    fixtures = setup$fixtures,
    plain = needs$plain,
    obstacle = needs$obstacle
  )
}

# Those of `definitions` that `names` lead to.
definitionsUsed <- function(names, definitions) {
  more <- union(names, unlist(lapply(definitions[names], `[[`, "plain")))
  if (length(more) > length(names)) definitionsUsed(more, definitions) else definitions[names]
}
