# A passing expect_gdiff() beside vdiffr, on one ggplot.

Sys.setenv(CI = "", NOT_CRAN = "true")
twentyOf <- function(name, expectation) {
  file <- paste0("test-", name, ".R")
  writeLines(
    con = file,
    c(
      "library(ggplot2)",
      "p <- ggplot(mtcars, aes(wt, mpg, colour = factor(cyl))) + geom_point()",
      sprintf(
        'test_that("p", {local_edition(3); for (i in 1:20) %s(paste("p", i), p)})',
        expectation
      )
    )
  )
  run <- function() testthat::test_file(file, reporter = "silent", stop_on_failure = TRUE)
  run()
  run
}
raced(
  "A passing `expect_gdiff()`",
  "`vdiffr::expect_doppelganger()`",
  race(twentyOf("gdiff", "expect_gdiff"), twentyOf("vdiffr", "vdiffr::expect_doppelganger"), 8) /
    20,
  "no longer"
)
