test_that("edits that shift the layout get their own cause and part, and nothing is invented", {
  needsPackage("ggplot2", "lattice")
  inScratch()
  withr::local_seed(14)
  systems <- editedSystems()
  # ggplot2 takes ten times as long to draw.
  results <- do.call(
    rbind,
    Map(systems, c(6, 2, 1), c(40, 20, 14), f = function(system, ...) {
      explainEdits(system, chooseEdits(system, ...))
    })
  )
  expect_gt(nrow(results), 180)
  expect_equal(paste(results$name, results$detail)[results$invents], character())
  expect_gte(mean(results$right), 0.95)
})
