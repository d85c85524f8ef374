# The snapshots in fixtures/format-1 were recorded by gdiff 1.0.0, from the test in `migrating()`.

withFormat1 <- function(env = parent.frame()) {
  old <- list.files(test_path("fixtures", "format-1"), "^(weights|x-1).*png$", full.names = TRUE)
  old <- normalizePath(old)
  inScratch(env)
  dir.create("tests/testthat/_snaps/plots", recursive = TRUE)
  file.copy(old, "tests/testthat/_snaps/plots", copy.mode = FALSE)
  snapshots()
}

migrating <- function(unit = "kg", cex = 0.63, extend = "pad", env = character()) {
  problemsOf(env = env, {
    small <- portableDevice(3, 3)
    expect_gdiff("weights", function() plot(1:3, ylab = .(unit)), device = small)
    label <- grid::textGrob("It's a `well-known' label", gp = grid::gpar(cex = .(cex)))
    expect_gdiff("x < 1", label, device = small)
    fill <- grid::linearGradient(x1 = 0.5, y1 = 0, y2 = 0, extend = .(extend))
    expect_gdiff("x > 1", grid::rectGrob(gp = grid::gpar(fill = fill)), device = small)
  })
}

test_that("an unchanged figure passes and replaces its format 1 snapshot, but not on CI", {
  old <- withFormat1()
  expect_length(migrating(env = c(CI = "true")), 0)
  expect_equal(snapshots(), old)
  for (again in 1:2) {
    expect_length(migrating(), 0)
    expect_equal(tools::file_ext(snapshots()), rep("svg", 3))
  }
  expect_length(migrating("lb", 0.7, "reflect"), 3)
})

test_that("a changed figure fails and shows both pictures until it is accepted", {
  old <- withFormat1()
  for (again in 1:2) {
    problems <- migrating("lb", 0.7, "reflect")
    expect_length(problems, 3)
    expect_match(problems[1], '"kg" -> "lb".*weights-001.png.*weights-001.new.svg')
    expect_equal(setdiff(old, snapshots()), character())
  }
  expect_match(readLines("tests/testthat/_snaps/plots/weights-001.svg"), "data:image/png")
  acceptAll()
  expect_length(migrating("lb", 0.7, "reflect"), 0)
  expect_equal(tools::file_ext(snapshots()), rep("svg", 3))
})
