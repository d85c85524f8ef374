# What a call returns and says, and what a test can expect of that.

# The `value`, and:
#   drawnBy   the function that would draw it, if it is a whole plot
#   isPart    whether it shows only when it is drawn or called, as a plot, a layer or a function
#   isOpaque  whether it is, or holds, such a thing
describeValue <- function(value) {
  isPlotPart <- function(x) inherits(x, c("gg", "ggproto", "theme", "trellis", "grob", "gList"))
  isClosed <- function(x) isPlotPart(x) || is.function(x) || is.environment(x)
  elements <- if (is.list(value)) unclass(value)
  list(
    value = value,
    isNull = is.null(value),
    drawnBy = if (inherits(value, c("grob", "gList"))) {
      "grid::grid.draw"
    } else if (inherits(value, c("ggplot", "trellis", "recordedplot"))) {
      "print"
    },
    isPart = isClosed(value) || !is.object(value) && any(vapply(elements, isPlotPart, NA)),
    isOpaque = isClosed(value) || any(vapply(elements, isClosed, NA))
  )
}

# The `code` of the value that a test expects, with its `fixtures`. If only some `fields` of a list
# can be compared, it has those. If nothing can, it has the `obstacle`. Without a `name` for the
# fixtures, it has just a `digest`, which is quicker.
expectedValue <- function(value, name = NULL) {
  stateless <- "it draws nothing, and returns a function or an environment"
  if (is.function(value) || is.environment(value)) {
    return(list(obstacle = stateless))
  }
  contents <- inspectValue(value)
  if (!contents$holdsState && is.null(contents$obstacle)) {
    item <- c(list(data = if (contents$holdsCode) withoutHomes(value) else value), contents)
    summary <- list(digest = rlang::hash(asBytes(item$data)), holdsCode = contents$holdsCode)
    return(c(if (!is.null(name)) expectedCode(item, name), summary))
  }
  isComparable <- function(x) !(found <- inspectValue(x))$holdsState && is.null(found$obstacle)
  fields <- if (is.list(value) && !anyDuplicated(names(value))) {
    setdiff(names(Filter(isComparable, unclass(value))), "")
  }
  if (length(fields) == 0) {
    return(list(obstacle = sub("^it uses", "it returns", contents$obstacle %||% stateless)))
  }
  c(expectedValue(unclass(value)[fields], name), list(fields = fields))
}

# In the test if it is short, and otherwise in a text file, where a change can be reviewed.
expectedCode <- function(item, name) {
  code <- inlineCode(item, limit = 100000)
  if (!is.null(code) && nchar(code, "bytes") <= inlineLimit) {
    list(code = code)
  } else if (!is.null(code) && !is.na(iconv(code, "UTF-8", "ASCII"))) {
    fixtureCode("dget", textBytes(code), name, ".txt")
  } else {
    itemCode(item, name)
  }
}

# A formula's environment would bring the whole test along, and is never compared.
withoutHomes <- function(x) {
  attributes <- attributes(x)
  if (typeof(x) == "list") {
    x <- lapply(unclass(x), withoutHomes)
  } else if (!is.call(x)) {
    return(x)
  }
  if (!is.null(attributes$.Environment)) {
    attributes$.Environment <- globalenv()
  }
  if (!is.null(attributes$terms)) {
    attributes$terms <- withoutHomes(attributes$terms)
  }
  if (!is.null(attributes$row.names)) {
    attributes$row.names <- .row_names_info(`attributes<-`(x, attributes), 0L)
  }
  `attributes<-`(x, attributes)
}

sameExpectation <- function(a, b) {
  identical(a$digest, b$digest) || !is.null(a$code) && identical(a$code, b$code)
}

# What some code prints, warns and messages, as testthat gives it to a test.
listenTo <- function(code) {
  said <- testthat::evaluate_promise(code)[c("output", "warnings", "messages")]
  lines <- strsplit(paste0(said$output, "\n"), "\n", fixed = TRUE)[[1]]
  said$output <- lines[nzchar(said$output)]
  lapply(said, unname)
}

# Whether text names something that is another in every process.
namesThisProcess <- function(text) {
  any(grepl("0x[0-9a-f]{6}", text, useBytes = TRUE), grepl(basename(tempdir()), text, fixed = TRUE))
}
