# A *script* is the code of one test, in pieces of text that the replay and the test file share:
#   setup     attaches packages, and defines the variables that are given by value
#   body      the statements, whose pictures and text the test checks
#   values    the variables that it checks afterwards
#   fixtures  the bytes of the files that they read, by name
#   plain     the recorded functions without a package that it calls
#   obstacle  why it cannot run
newScript <- function(needs, body, values = character()) {
  setup <- setupCode(needs)
  list(
    setup = setup$code,
    body = body,
    values = values,
    fixtures = setup$fixtures,
    plain = needs$plain,
    obstacle = needs$obstacle[1]
  )
}

# The script that runs the steps `own`, after the rest of their `slice`. Its `recorded` are the
# values that they gave.
stepsScript <- function(recording, own, slice) {
  steps <- recording$steps
  checked <- Filter(function(i) hasValueToCheck(steps[[i]]), own)
  if (length(checked) > 1) {
    checked <- Filter(function(i) !steps[[i]]$result$isNull, checked)
  }
  inUse <- unlist(lapply(steps[slice$steps], function(step) c(all.names(step$code), step$sets)))
  recorded <- lines <- list()
  for (i in own) {
    step <- steps[[i]]
    name <- NULL
    if (i %in% checked) {
      isKept <- function(name) !name %in% unlist(lapply(steps[own[own > i]], `[[`, "sets"))
      name <- Find(isKept, ownName(step)) %||% unusedName("value", c(inUse, names(recorded)))
      recorded[name] <- list(step$result$value)
    }
    lines[[as.character(i)]] <- stepLines(step, recording, name, isOwn = TRUE)
  }
  context <- sliceContext(recording, slice, lines)
  script <- newScript(context$needs, context$lines, as.character(names(recorded)))
  script$fixtures <- c(script$fixtures, context$fixtures)
  c(script, list(recorded = recorded))
}

hasValueToCheck <- function(step) {
  isAsked <- step$isDirect || !step$drew && (step$isPrinted || !step$result$isNull)
  isAsked && !(step$result$isPart && (step$drew || !is.null(step$result$drawnBy)))
}

# The variable that a step assigns its whole value to.
ownName <- function(step) {
  if (isCallTo(step$code, c("<-", "=")) && is.name(step$code[[2]])) assignedName(step$code)
}

# A step as a test has it. Its value goes into the variable `name`, if there is one.
stepLines <- function(step, recording, name = NULL, isOwn = FALSE) {
  code <- localCode(step$code)
  text <- if (!is.null(recording$texts)) recording$texts[[code]]
  text <- text %||% codeText(code)
  isShown <- step$isPrinted &&
    (isOwn || step$drew) &&
    (hasOwnPrint(step) || isOwn && is.null(name) && !step$result$isNull)
  show <- (if (isOwn && !step$drew) step$result$drawnBy) %||% if (isShown) "print"
  if (!is.null(name) && !identical(name, ownName(step))) {
    # An example shows whether its call prints.
    isHidden <- !recording$isExact && !step$isVisible && identical(step$code, step$core)
    text <- assignment(name, if (isHidden) sprintf("expect_invisible(%s)", text) else text)
  }
  name <- name %||% ownName(step)
  if (is.null(show)) {
    text
  } else if (is.null(name)) {
    sprintf("%s(%s)", show, text)
  } else {
    c(text, sprintf("%s(%s)", show, codeText(as.name(name))))
  }
}

# Whether printing a step's value shows anything that the value itself does not.
hasOwnPrint <- function(step) {
  contents <- inspectValue(step$result$value)
  contents$holdsCode || !all(contents$classes %in% baseClasses)
}

# The form of a statement that leaves nothing behind for other tests, and waits for no key.
localCode <- function(code) {
  if (isCallTo(code, c("=", "<-")) && calledName(code[[3]]) == "par") {
    code <- call("<-", code[[2]], localCode(code[[3]]))
  } else if (isCallTo(code, "=")) {
    code[[1]] <- quote(`<-`)
  } else if (calledName(code) == "par") {
    code$ask <- NULL
  } else if (calledName(code) == "data" && is.null(code$envir)) {
    code$envir <- quote(environment())
  } else if (
    isCallTo(code, "options") && length(code) > 1 && all(nzchar(rlang::names2(code)[-1]))
  ) {
    code[[1]] <- quote(withr::local_options)
  }
  code
}

# The `lines` of a slice, with their `needs` and `fixtures`. `own` has the lines of some steps,
# by their numbers.
sliceContext <- function(recording, slice, own = list()) {
  steps <- recording$steps
  context <- list(needs = list(variables = list()))
  add <- function(piece) {
    context$lines <<- c(context$lines, piece$code)
    context$fixtures <<- c(context$fixtures, piece$fixtures)
    context$needs <<- mergeNeeds(context$needs, piece$needs)
  }
  after <- field(slice$pins, "after", 0)
  random <- which(field(steps, "isRandom", NA))
  for (i in sort(union(after, slice$steps))) {
    if (i %in% slice$steps) {
      step <- steps[[i]]
      isSeeded <- max(0, random[random < i]) %in% slice$steps || calledName(step$core) == "set.seed"
      if (recording$isExact && !isSeeded) {
        add(seedCode(step$seed))
      }
      add(list(code = own[[as.character(i)]] %||% stepLines(step, recording), needs = step$needs))
    }
    for (pin in slice$pins[after == i]) {
      add(pinCode(pin, recording))
    }
  }
  context
}

pinCode <- function(pin, recording) {
  item <- valueItem(pin$value, recording$targets)
  # The slice has the variables that the value looks for beside it.
  isKnown <- function(name, home) identical(home, recording$env)
  needs <- testNeeds(pin$value, recording$targets, item = item, isKnown = isKnown)
  needs <- mergeNeeds(needs, itemNeeds(item, pin$name))
  if (isMutable(pin$value)) {
    needs$obstacle <- c(needs$obstacle, paste0("`", pin$name, "` may have been changed since"))
  }
  if (pin$after == 0) {
    return(list(needs = needs))
  }
  needs$variables[[pin$name]] <- NULL
  code <- itemCode(item, pin$name)
  list(code = assignment(pin$name, code$code), fixtures = code$fixtures, needs = needs)
}

seedCode <- function(seed) {
  if (!is.null(seed)) {
    seed <- itemCode(dataItem(seed), "seed")
    replace(seed, "code", sprintf('assign(".Random.seed", %s, globalenv())', seed$code))
  }
}

setupCode <- function(needs) {
  # Data first, so that no function of the user's can stand in the way of reading it.
  variables <- needs$variables[order(!is.na(field(needs$variables, "code")))]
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
      sprintf("library(%s)", needs$packages),
      sprintf('loadNamespace("%s")', setdiff(needs$owners, needs$packages)),
      unlist(definitions, use.names = FALSE),
      if (isTRUE(needs$globals)) "withr::local_environment(environment())"
    ),
    fixtures = do.call(c, unname(lapply(codes, `[[`, "fixtures")))
  )
}

assignment <- function(name, code) paste(codeText(as.name(name)), "<-", code)

namesIn <- function(texts) {
  unique(unlist(lapply(texts[!is.na(texts)], function(text) all.names(readCode(text)))))
}

unusedName <- function(wanted, taken) utils::tail(make.unique(c(unique(taken), wanted), ""), 1)

codeBlock <- function(opening, statements, closing = "}") {
  paste(c(opening, indentCode(statements), closing), collapse = "\n")
}

# Generated code has no line break inside a string, so every line can move.
indentCode <- function(text) gsub("(^|\n)(?=[^\n])", "\\1  ", text, perl = TRUE)

# The code that defines a recorded function with no package, and all that it uses. It may
# have the name of a package's function, which it then `masks`.
plainDefinition <- function(target, targets) {
  code <- definitionOf(target$original)
  source <- codeText(code)
  needs <- testNeeds(code, targets, environment(target$original))
  needs$globals <- NULL
  setup <- setupCode(needs)
  list(
    source = source,
    masks = functionReference(get0(target$name, parent.env(globalenv()), mode = "function")),
    code = c(setup$code, assignment(target$name, source)),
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
