# The ways to run code as steps: a block, a script, and the console.

# As one block, so that what a statement defers happens at the end of them all.
runBlock <- function(statements, recorder) {
  steps <- lapply(statements, function(code) {
    as.call(list(runStep, recorder, call("quote", code), code))
  })
  eval(as.call(c(quote(`{`), steps)), recorder$env)
}

# `code` may have evaluated to the real thing: quoted code, or the path of a script.
runIfCode <- function(value, recorder) {
  if (is.expression(value) || is.call(value) && !is.object(value)) {
    runBlock(if (isCallTo(value, "{")) as.list(value)[-1] else c(list(), value), recorder)
  } else if (is.character(value)) {
    if (!utils::file_test("-f", checkString(value, "code"))) {
      abort("argument", "The script '", value, "' does not exist.")
    }
    runLines(readLines(value, warn = FALSE, encoding = "UTF-8"), recorder)
  }
}

# Runs the `lines` of a script, and keeps the text of its statements for the tests.
runLines <- function(lines, recorder) {
  statements <- parseCode(lines)
  recorder$texts <- statementTexts(lines)
  for (code in statements) {
    runStatement(code, recorder)
  }
}

# Runs a statement of a script. Examples often wrap many in a condition, and each is a step.
runStatement <- function(code, recorder, prints = TRUE) {
  isBlock <- function(code) isCallTo(code, "{") || isAutoprint(code)
  if (isCallTo(code, "if") && isBlock(code[[3]])) {
    holds <- runStep(recorder, code[[2]], eval(code[[2]], recorder$env))
    recorder$steps[[length(recorder$steps)]]$isGuard <- TRUE
    runStatement(
      if (holds) {
        code[[3]]
      } else if (length(code) > 3) {
        code[[4]]
      },
      recorder,
      prints
    )
  } else if (isAutoprint(code)) {
    lapply(as.list(code[[2]])[-1], runStatement, recorder)
  } else if (isCallTo(code, "{")) {
    statements <- as.list(code)[-1]
    for (i in seq_along(statements)) {
      runStatement(statements[[i]], recorder, prints && i == length(statements))
    }
  } else if (!is.null(code)) {
    runStep(recorder, code, eval(code, recorder$env), prints)
  }
}

isAutoprint <- function(code) {
  is.call(code) &&
    length(code) == 2 &&
    "withAutoprint" %in% all.names(code[[1]]) &&
    isCallTo(code[[2]], "{")
}

# At the console, R tells of each statement once it has run.
watchConsole <- function(recorder) {
  isFirst <- TRUE
  addTaskCallback(name = "gdiff", function(code, value, succeeded, isVisible) {
    isRecording <- identical(the$callRecorder, recorder)
    if (isRecording && !isFirst) {
      endStep(recorder, code, list(value = value, visible = isVisible), prints = TRUE)
    }
    if (isRecording) {
      beginStep(recorder)
    }
    isFirst <<- FALSE
    isRecording
  })
}
