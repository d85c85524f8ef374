test_that("the paper's three calls to isPrime() prune to two with the same coverage", {
  eval(paperIsPrime)
  calls <- gdiffRecord(c(isPrime(2), isPrime(3), isPrime(10)), isPrime)
  expect_output(
    pruned <- gdiffPrune(calls),
    "before pruning: 100.0% of lines, from 3 calls\n.*after pruning: 100.0% of lines, from 2 calls"
  )
  expect_equal(rowsOf(pruned)$call, c("isPrime(2)", "isPrime(3)"))
  expect_output(gdiffPrune(calls[2:3]), "after pruning: 75.0% of lines, from 1 call$")
})

test_that("a package's source brings its helpers into the measure", {
  needsTime()
  onNullDevice()
  localRecorded()
  other <- function() 1
  calls <- gdiffRecord(functions = c("recorded", "other"), {
    pic(1:3)
    pic(4:9)
    pic(-1:3)
    plot(tally(1:2))
    plot(tally(1:3))
    other()
  })
  before <- contentsOf(recordedSource)
  expect_output(whole <- gdiffPrune(calls, recordedSource), "from 8 calls")
  expect_setequal(
    rowsOf(whole)$call,
    c("pic(1:3)", "pic(-1:3)", "plot(tally(1:2))", "tally(1:2)", "other()")
  )
  expect_equal(attr(whole, "coverage"), c(before = 100 * 11 / 15, after = 100 * 11 / 15))
  expect_equal(contentsOf(recordedSource), before)

  expect_output(called <- gdiffPrune(calls), "from 4 calls")
  expect_equal(rowsOf(called)$call, setdiff(rowsOf(whole)$call, "pic(-1:3)"))
  expect_error(gdiffPrune(calls[8], recordedSource), "None of", class = "gdiff_error_argument")
})

test_that("a value that its test does not print covers no print method", {
  needsTime()
  thing <- function() structure(is.function(print.thing), class = "thing")
  print.thing <- function(x, ...) invisible(cat("A thing\n"))
  capture.output(
    calls <- gdiffRecord(functions = c("thing", "print.thing"), {
      one <- thing()
      print.thing(one)
    })
  )
  expect_output(gdiffPrune(calls), "after pruning: 100.0% of lines, from 2 calls")
})

test_that("a call that fails while it is measured is kept, with a warning", {
  needsTime()
  picky <- function(x) if (x == Sys.getenv("RECORDED_DISLIKES")) stop("disliked") else 1
  calls <- gdiffRecord(c(picky("a"), picky("b")), "picky")
  withr::local_envvar(RECORDED_DISLIKES = "b")
  expect_warning(
    expect_output(pruned <- gdiffPrune(calls)),
    "disliked",
    class = "gdiff_warning_unmeasured"
  )
  expect_length(pruned, 2)
})

test_that("pruning keeps each arm, argument, option and default, and says so", {
  needsTime()
  pick <- function(x, set = "a", las = 0, main = "") {
    list(switch(set, a = , b = 1, c = 2, 3), if (x > 0) las, main)
  }
  calls <- gdiffRecord(functions = "pick", {
    for (set in c("a", "b", "c", "d", "c")) {
      pick(1, set)
    }
    pick(2, "a")
    pick(-1, "a")
    pick(3)
    pick(1, "a", las = 1, main = "One")
    pick(1, "a", las = 2)
    pick(2, "a", las = 2, main = "Two")
  })
  expect_output(
    kept <- gdiffPrune(calls),
    "Kept pick(-1, \"a\")\n  for the arm else at",
    fixed = TRUE
  )
  rows <- rowsOf(kept)
  expect_length(kept, 7)
  expect_equal(sum(rows$call == "pick(1, set)"), 3)
  expect_match(rows$keptFor[rows$call == "pick(3)"], "the default of set in")
  expect_match(paste(rows$keptFor, collapse = "\n"), "pick(las = 2)", fixed = TRUE)
})

test_that("counters leave what code does as it was", {
  withr::local_options(gdiff.counters = counters <- list2env(list(ran = logical())))
  source <- "function(x, how = c('a', 'b'), ...) {
    how <- match.arg(how)
    quoted <- list(quote(if (a) b), y ~ if (a) b, substitute(x), switch(how, ...))
    for (i in 1:2) if (i == 2) x <- NULL
    list(quoted[-2], deparse(quoted[[2]]), x, withVisible(if (FALSE) 1), switch(2, 1, NULL))
  }"
  counting <- newCounting()
  counted <- eval(counting$count(parseCode(source, keepsSource = TRUE), "f")[[1]])
  expect_identical(counted(1 + 2, a = 5), eval(str2lang(source))(1 + 2, a = 5))
  missed <- counting$sites()[-which(counters$ran)]
  expect_equal(field(missed, "label"), c("if at f:5", "case 1 at f:5"))
})

test_that("a cover holds every element, and no set that it can do without", {
  expect_setequal(smallCover(list(2:5, c(1, 2, 3), c(4, 5, 6), integer())), 2:3)
  expect_length(smallCover(list(NULL, character())), 0)
  withr::local_seed(1)
  sets <- replicate(40, sample(60, sample(10, 1)), simplify = FALSE)
  cover <- sets[smallCover(sets)]
  expect_setequal(unlist(cover), unlist(sets))
  for (i in seq_along(cover)) {
    expect_false(all(cover[[i]] %in% unlist(cover[-i])))
  }
})

test_that("gdiffPrune() checks its arguments", {
  none <- gdiffRecord(NULL, "sd")
  expect_error(gdiffPrune(list()), "`calls`", class = "gdiff_error_argument")
  expect_error(gdiffPrune(none, tempdir()), "DESCRIPTION", class = "gdiff_error_argument")
  expect_message(gdiffPrune(none), "no calls")
})
