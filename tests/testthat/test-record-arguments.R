# A call that returns a value is kept only if its replay returns the same, so these functions
# return what they were given.

test_that("labels survive, also where the argument's code cannot run again", {
  needsTime()
  inScratch()
  labelled <- function(x) list(deparse(substitute(x)), x)
  unlabelled <- function(x) x
  heights <- c(1.5, 1.8)
  people <- data.frame(height = heights)
  writeLines("from a file", "data.txt")
  count <- 0
  nextCount <- function() count <<- count + 1
  calls <- gdiffRecord(functions = c("labelled", "unlabelled"), {
    labelled(heights)
    labelled(log(people$height))
    labelled(readLines("data.txt"))
    labelled(nextCount())
    labelled(Sys.Date())
    unlabelled(readLines("data.txt"))
    unlabelled(nextCount())
  })
  expect_length(calls, 7)
  expect_equal(count, 2)
  expect_equal(field(calls, "body")[7], "value <- unlabelled(2)")
  expect_equal(field(calls, "body")[6], 'value <- unlabelled("from a file")')
  expectTestsPass(calls)
})

test_that("an argument keeps the value that it had when it was passed", {
  needsTime()
  bump <- function(x, counter = new.env()) {
    x <- x + 1
    counter$n <- sum(counter$n, x)
    counter$n
  }
  forward <- function(...) {
    x <- 10
    pair(x, ...)
  }
  pair <- function(a, b) c(a, b)
  counter <- new.env()
  x <- 1
  calls <- gdiffRecord(functions = c("bump", "pair"), {
    bump(x, counter)
    x <- 0.1 + 0.2
    bump(x, counter)
    forward(x)
    pair(withr::with_dir(tempdir(), nchar(getwd())), pi)
  })
  expect_length(calls, 4)
  expect_equal(expectedOf(calls)[3], "c(10, 0.30000000000000004)")
  expectTestsPass(calls)
})

test_that("an argument that the function changes is recorded as it was passed", {
  needsTime()
  lower <- function(x) {
    x[1] <- x[1] - 1
    x
  }
  rename <- function(x) {
    lapply(1, function(i) names(x)[i] <<- paste0(names(x)[i], "!"))
    x
  }
  shift <- function(by, x) UseMethod("shift")
  shift.default <- function(by, x) {
    x$n <- x$n + by
    x
  }
  count <- 0
  counting <- function() c(count <<- count + 1, 6)
  calls <- gdiffRecord(functions = c("lower", "rename", "shift"), {
    list(lower(c(1, 6, 11)), lower(counting()), rename(c(a = 1)), shift(1, list(n = 1)))
  })
  expect_equal(
    sub("value <- ", "", field(calls, "body")),
    c("lower(c(1, 6, 11))", "lower(c(1, 6))", "rename(c(a = 1))", "shift(1, list(n = 1))")
  )
})

test_that("formulas, functions and lazy arguments replay with what they refer to", {
  needsTime()
  fit <- function(formula, data) lm(formula, data)
  subset <- function(data, condition) {
    nrow(data[eval(substitute(condition), data, parent.frame()), ])
  }
  use <- function(f, ...) match.fun(f)(...)
  power <- 2
  limit <- 10
  scale <- function(x) x * power
  stored <- dist ~ I(speed^power)
  calls <- gdiffRecord(functions = c("fit", "subset", "use"), {
    fit(dist ~ scale(speed), cars)
    fit(stored, cars)
    subset(cars, speed > limit)
    use(scale, 2)
    use(function(x) x + limit, 2)
    use(median, 1:3)
    use(colorRampPalette(c("red", "blue")), 3)
    use(deparse, quote(a + b))
    use(function(...) 1, stop("never"))
  })
  expect_equal(reasonsOf(calls), character(), ignore_attr = TRUE)
  expect_length(calls, 9)
  expectTestsPass(calls)
})

test_that("tidy evaluation replays, through wrappers too", {
  needsTime()
  total <- function(data, column) sum(rlang::eval_tidy(rlang::enquo(column), data))
  embracing <- function(column) total(cars, {{ column }})
  forwarding <- function(...) total(cars, ...)
  factor <- 3
  name <- quote(dist)
  calls <- gdiffRecord(functions = "total", {
    total(cars, speed * factor)
    total(cars, !!name)
    embracing(dist / factor)
    forwarding(speed + .env$factor)
  })
  expect_length(calls, 4)
  expectTestsPass(calls)
})

test_that("the random state is kept, and tells calls apart only if they use it", {
  needsTime()
  draws <- function(x) x + runif(1)
  calls <- gdiffRecord(functions = "draws", {
    draws(0)
    draws(0)
    draws(rnorm(2))
    withr::with_seed(1, draws(1), .rng_kind = "Wichmann-Hill")
  })
  expect_length(calls, 4)
  expectTestsPass(calls)
})

test_that("a stored object finds the workspace's variables", {
  needsTime()
  evalq(recordedPower <- 2, globalenv())
  withr::defer(rm("recordedPower", envir = globalenv()))
  steps <- evalq(list(function(x) x^recordedPower), globalenv())
  run <- function(steps) steps[[1]](3)
  calls <- gdiffRecord(run(steps), "run")
  expect_length(calls, 1)
  expectTestsPass(calls)
})

test_that("an object brings the package that has its methods", {
  needsTime()
  needsPackage("grid")
  describe <- function(x) format(x)
  width <- grid::unit(1, "cm")
  calls <- gdiffRecord(describe(width), "describe")
  expect_equal(expectedOf(calls), '"1cm"')
})
