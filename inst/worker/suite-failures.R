# A test's failure matters if it comes before a figure, or may have kept one from being reached.

# Returns a testthat `reporter` that notes such failures, and `reachFigure()`, which tells it of a
# figure and gives the name of the test in progress. `drawers` name the functions that have figures.
watchTests <- function(results, code, drawers) {
  plain <- plainTests(code, drawers)
  # The tests in progress, outermost first, after the file itself.
  running <- list(list(hasFigure = any(all.names(code) %in% drawers)))
  methods <- list(
    start_test = function(name) {
      hasFigure <- running[[1]]$hasFigure && !name %in% plain
      running <<- c(running, list(list(name = name, hasFigure = hasFigure)))
    },
    end_test = function() running <<- running[seq_len(max(1, length(running) - 1))],
    add_result = function(result) {
      last <- length(running)
      if (inherits(result, "expectation_error") && running[[last]]$hasFigure) {
        results$fail(running[[last]]$name, conditionMessage(result))
      } else if (inherits(result, "expectation_failure") && is.null(running[[last]]$failure)) {
        running[[last]]$failure <<- conditionMessage(result)
      }
    }
  )
  reachFigure <- function() {
    running <<- lapply(running, replace, "hasFigure", TRUE)
    test <- running[[length(running)]]
    if (!is.null(test$failure)) {
      # Under another name than the figure's, which is still worth comparing.
      results$fail(paste(c(test$name, "(before its figure)"), collapse = " "), test$failure)
    }
    test$name
  }
  reporter <- R6::R6Class(
    inherit = testthat::Reporter,
    public = list(
      start_test = function(context, test) if (!is.null(test)) methods$start_test(test),
      end_test = function(context, test) if (!is.null(test)) methods$end_test(),
      add_result = function(context, test, result) methods$add_result(result)
    )
  )
  list(reporter = reporter$new(), reachFigure = reachFigure)
}

# The names of the expectations that have figures, and of all that leads to them in some `scripts`
# or in the package.
figureFunctions <- function(scripts, package) {
  isAssignment <- function(code) is.call(code) && deparse(code[[1]])[1] %in% c("<-", "=")
  assignments <- Filter(isAssignment, unlist(lapply(scripts, as.list)))
  uses <- lapply(assignments, function(code) all.names(code[[3]]))
  names(uses) <- vapply(assignments, function(code) deparse(code[[2]])[1], "")
  namespace <- asNamespace(package)
  own <- mget(grep("^expect", names(namespace), value = TRUE), namespace)
  uses <- c(uses, lapply(Filter(is.function, own), function(fun) all.names(body(fun))))
  drawers <- figureExpectations
  repeat {
    more <- setdiff(names(Filter(function(used) any(used %in% drawers), uses)), drawers)
    if (length(more) == 0) {
      return(drawers)
    }
    drawers <- c(drawers, more)
  }
}

# The names of the file's tests whose code leads to no figure.
plainTests <- function(code, drawers) {
  isTest <- function(call) is.call(call) && length(call) == 3 && is.character(call[[2]])
  tests <- Filter(isTest, as.list(code))
  names <- vapply(tests, `[[`, "", 2)
  setdiff(names, names[vapply(tests, function(test) any(all.names(test) %in% drawers), NA)])
}
