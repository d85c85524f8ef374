# The code of the test file for some calls of one function.
testFileCode <- function(calls) {
  definitions <- unlist(unname(lapply(calls, `[[`, "definitions")), recursive = FALSE)
  definitions <- definitions[!duplicated(names(definitions))]
  library <- sprintf("library(%s)", setdiff(calls[[1]]$package, alwaysAttached))
  paragraphs <- c(
    library,
    unlist(Map(fallbackCode, names(definitions), definitions)),
    unlist(Map(testCode, calls, make.unique(field(calls, "label"), " #")))
  )
  paste0("\n", paragraphs)
}

codeBlock <- function(opening, statements, closing = "}") {
  paste(c(opening, indentCode(statements), closing), collapse = "\n")
}

# A test of a copy cannot catch a change, so the copy is the last resort, and says so.
fallbackCode <- function(name, definition) {
  complaint <- paste0(name, "() is not defined, so only the copy that was recorded is tested.")
  isUndefined <- c(
    sprintf('!exists(%s, mode = "function")', codeText(name)),
    sprintf("identical(%s, %s)", codeText(as.name(name)), definition$masks)
  )
  codeBlock(
    paste0("if (", paste(isUndefined, collapse = " || "), ") {"),
    c(sprintf("warning(%s)", codeText(complaint)), definition$code)
  )
}

testCode <- function(call, description) {
  # The file attaches the function's own package.
  setup <- setdiff(
    call$setup,
    sprintf(c('withr::local_package("%s")', 'loadNamespace("%s")'), call$package %||% "")
  )
  code <- if (call$hasWarned) paste0("suppressWarnings(", call$call, ")") else call$call
  expectation <- if (call$status == "plot") {
    plotExpectation(call, code)
  } else {
    valueExpectation(call, code)
  }
  codeBlock(sprintf("test_that(%s, {", codeText(description)), c(setup, expectation), "})")
}

plotExpectation <- function(call, code) {
  # From the code, not from a count, so that a baseline stays with its call.
  title <- paste(plainName(call$name), substr(callDigest(call), 1, 8))
  if (call$hidesPlot) {
    code <- paste0("(", code, ")")
  }
  codeBlock(sprintf('gdiff::expect_gdiff("%s", function() {', title), c(call$prelude, code), "})")
}

valueExpectation <- function(call, code) {
  before <- c(
    if (call$expectsCode) "local_edition(3)",
    if (call$usesDevice) "withr::local_pdf(NULL, width = 7, height = 5)",
    if (call$isRandom) "withr::local_preserve_seed()"
  )
  expected <- call$expected
  # expect_equal() would itself act on the operators of tidy evaluation.
  isSimple <- length(call$prelude) == 0 &&
    !grepl("!!|[{\n]", code) &&
    nchar(code) + nchar(expected) < 80
  if (!isSimple) {
    names <- vapply(c("expected", "value"), unusedName, "", call$names)
    before <- c(before, assignment(names[1], expected), call$prelude, assignment(names[2], code))
    expected <- names[1]
    code <- names[2]
  }
  ignoring <- if (call$expectsCode) ", ignore_function_env = TRUE, ignore_formula_env = TRUE"
  c(before, paste0("expect_equal(", code, ", ", expected, ignoring, ")"))
}
