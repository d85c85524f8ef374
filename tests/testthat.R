library(testthat)
library(gdiff)

test_check("gdiff")
