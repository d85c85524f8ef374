# The code of the test file for some calls of one topic.
testFileCode <- function(calls) {
  calls <- calls[order(field(calls, "number", 0L))]
  definitions <- unlist(unname(lapply(calls, `[[`, "definitions")), recursive = FALSE)
  definitions <- definitions[!duplicated(names(definitions))]
  packages <- setdiff(unlist(lapply(calls, `[[`, "package")), alwaysAttached)
  setup <- unlist(lapply(calls, `[[`, "setup"))
  libraries <- union(sprintf("library(%s)", packages), grep("^library[(]", setup, value = TRUE))
  descriptions <- vapply(calls, FUN.VALUE = "", function(call) {
    if (call$isFromTopic) paste0(testName(call), ": ", call$label) else call$label
  })
  paragraphs <- c(
    paste(c("testthat::local_edition(3)", libraries), collapse = "\n"),
    unlist(Map(fallbackCode, names(definitions), definitions)),
    unlist(Map(testCode, calls, make.unique(descriptions, " #"), list(libraries)))
  )
  paste0("\n", paragraphs)
}

# A test of a copy cannot catch a change, so the copy is the last resort, and says so.
fallbackCode <- function(name, definition) {
  notice <- paste0(name, "() is not defined, so only the copy that was recorded is tested.")
  isUndefined <- c(
    sprintf('!exists(%s, mode = "function")', codeText(name)),
    sprintf("identical(%s, %s)", codeText(as.name(name)), definition$masks)
  )
  codeBlock(
    paste0("if (", paste(isUndefined, collapse = " || "), ") {"),
    c(sprintf("warning(%s)", codeText(notice)), definition$code)
  )
}

# The file starts with the `libraries`.
testCode <- function(call, description, libraries) {
  setup <- c(
    setdiff(call$setup, libraries),
    if (call$isRandom && call$status == "value") "withr::local_seed(1)"
  )
  codeBlock(sprintf("test_that(%s, {", codeText(description)), c(setup, expectations(call)), "})")
}

expectations <- function(call) {
  body <- call$body
  # expect_silent() would itself act on the operators of tidy evaluation.
  isSilent <- length(call$said) == 3 &&
    length(unlist(call$said)) == 0 &&
    !any(grepl("!!|[{][{]", body))
  if (isSilent && call$status == "value" && !is.null(line <- oneLineExpectation(call))) {
    return(line)
  }
  run <- unusedName("run", namesIn(c(call$setup, body)))
  opening <- if (isSilent) "expect_silent({" else paste(run, "<- evaluate_promise({")
  block <- if (call$status == "plot") {
    title <- sprintf("%s-%02d", plainName(call$topic), call$number)
    codeBlock(sprintf('gdiff::expect_gdiff("%s", %s', title, opening), body, "}))")
  } else if (isSilent && length(body) == 1 && !grepl("\n", body) && nchar(body, "bytes") < 80) {
    sprintf("expect_silent(%s)", body)
  } else {
    codeBlock(opening, body, "})")
  }
  c(
    block,
    unlist(Map(
      valueExpectation,
      lapply(lapply(names(call$values), as.name), codeText),
      call$values
    )),
    if (!isSilent) {
      sprintf("expect_equal(%s$%s, %s)", run, names(call$said), field(saidCode(call), "code"))
    }
  )
}

# For a test that is one short call.
oneLineExpectation <- function(call) {
  if (length(call$body) == 1 && length(call$values) == 1) {
    code <- sub("^[[:alnum:]._]+ <- ", "", call$body)
    line <- sprintf("expect_silent(%s)", valueExpectation(code, call$values[[1]]))
    isWhole <- is.null(call$values[[1]]$fields) && !grepl("<-|\n", code)
    if (isWhole && nchar(line, "bytes") < 90) line
  }
}

valueExpectation <- function(code, expected) {
  if (!is.null(expected$fields)) {
    code <- sprintf("unclass(%s)[%s]", code, codeText(expected$fields))
  }
  if (expected$code == "NULL") {
    return(sprintf("expect_null(%s)", code))
  }
  names <- c("", "", if (expected$holdsCode) "ignore_formula_env")
  callText(quote(expect_equal), names, c(code, expected$code, "TRUE")[seq_along(names)])
}

# For each kind of thing that a call says, its `code` and `fixtures`.
saidCode <- function(call) {
  Map(names(call$said), call$said, f = function(kind, lines) {
    if (kind == "output") outputCode(lines, call$name) else list(code = noticesCode(lines))
  })
}

noticesCode <- function(notices) {
  runs <- rle(vapply(notices, codeText, "", USE.NAMES = FALSE))
  texts <- ifelse(runs$lengths == 1, runs$values, sprintf("rep(%s, %d)", runs$values, runs$lengths))
  if (length(texts) > 1) {
    callText(quote(c), character(length(texts)), texts)
  } else {
    c(texts, "character()")[1]
  }
}

outputCode <- function(lines, name) {
  if (length(lines) > 12) {
    file <- fixtureCode("readLines", textBytes(lines), name, ".txt")
    reading <- sub("[)]$", ', encoding = "UTF-8")', file$code)
    return(replace(file, "code", sprintf('paste(%s, collapse = "\\n")', reading)))
  }
  texts <- vapply(lines, codeText, "", USE.NAMES = FALSE)
  if (length(texts) > 1) {
    texts <- callText(quote(paste), c("sep", character(length(texts))), c('"\\n"', texts))
  }
  list(code = c(texts, '""')[1])
}
