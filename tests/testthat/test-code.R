test_that("a name is free unless it is sure to be local", {
  free <- function(code) grep("^[a-z]$", codeNames(substitute(code))$free, value = TRUE)
  expect_equal(free(function(a, b = k) a + b + x), c("k", "x"))
  expect_equal(free(function() (x <- x + 1)), "x")
  expect_equal(
    free(function() {
      for (i in n) {
        i$j
      }
    }),
    "n"
  )
  expect_equal(free(y ~ .env$k + pkg::f(d$e)), c("y", "k", "d"))
  code <- str2lang("function(a) { if (a) x <- 1; y <- 2; f <- 3; g <- function() 1; f(g(x, y)) }")
  expect_equal(grep("^[a-z]$", codeNames(code)$free, value = TRUE), c("f", "x"))
  expect_true("title<-" %in% codeNames(quote(title(x)[1] <- 2))$free)
})

test_that("the collector follows names, and evaluates nothing unless it may", {
  env <- new.env(parent = globalenv())
  evalq(envir = env, {
    count <- 0
    delayedAssign("lazy", count <- count + 1)
    helper <- function() lazy
    unused <- 1
  })
  asCode <- function(value) if (is.function(value)) "code" else "data"
  found <- findNeeds(quote(median(helper())), env, asCode, evaluates = FALSE)
  expect_equal(field(found$variables, "name"), c("helper", "lazy", "count"))
  expect_true("stats" %in% found$packages)
  expect_equal(env$count, 0)
  # A stored function takes its own environment along.
  expect_length(findNeeds(env$helper)$variables, 0)
  expect_equal(env$count, 1)
})
