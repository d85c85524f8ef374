runFeatures <- function(...) suppressMessages(gdiffFeatures(...))

# A scenario that looks at one page on one small device.
scenario <- function(name, ..., app = "bars.html") {
  c(
    paste("Scenario:", name),
    sprintf('Given I have my app "%s"', app),
    "And I have some devices",
    "| label | width | height |",
    "| small | 200 | 150 |",
    ...,
    'Then I check "all"'
  )
}

test_that("BackViz's features catch each of its regressions, and nothing else", {
  inSite()
  url <- localServer()
  # As printed in the talk, apart from the address.
  editFile("barchart.feature", "http://localhost:7000/", paste0(url, "bars.html"))
  editFile("scatterplot.feature", "http://localhost:8000/", paste0(url, "scatter.html"))
  editFile("tree.feature", "http://localhost:8000/", paste0(url, "tree.html"))
  expect_length(runFeatures(".", reference = TRUE), 12)
  expect_equal(statusOf(runFeatures(".")), rep("identical", 12))

  caught <- function(feature, page, old, new) {
    editFile(page, old, new)
    on.exit(file.copy(file.path(webFixtures, page), page, overwrite = TRUE))
    rows <- runFeatures(paste0(feature, ".feature"))$rows
    expect_length(rows$status, 4)
    sub(".*: ", "", rows$label[rows$status == "different"])
  }
  everything <- rep(c("Check all data", "Click a dot"), each = 2)
  expect_equal(caught("barchart", "bars.html", "brown", "red"), rep("Hover a bar", 2))
  expect_equal(caught("scatterplot", "scatter.html", "rx: 5", "rx: 0"), everything)
  expect_equal(caught("scatterplot", "scatter.html", "count = 30", "count = 29"), everything)
  expect_equal(caught("tree", "tree.html", "toggle();", ";"), rep("Click a node", 2))
  expect_equal(caught("tree", "tree.html", "move(event);", ""), rep("Drag a node", 2))
})

test_that("reports name each scenario, whether it passed or failed", {
  inSite()
  featureFile("Feature: A", scenario("All the bars"), scenario("No such mark", 'And I hide "#no"'))
  expect_warning(runFeatures("a.feature", reference = TRUE), class = "gdiff_warning_failed_jobs")
  x <- runFeatures("a.feature")
  for (file in c("report.html", "junit.xml")) {
    gdiffReport(x, file)
    text <- paste(readLines(file, warn = FALSE), collapse = "")
    expect_match(text, "A: All the bars", fixed = TRUE)
    expect_match(text, "A: No such mark", fixed = TRUE)
  }
})

test_that("a scenario never passes without its baseline", {
  inSite()
  featureFile("Feature: A", scenario("Old"))
  expect_error(runFeatures("a.feature"), "no baseline", class = "gdiff_error_directory")
  featureFile("Feature: A", scenario("Old", "And I run reference"))
  expect_equal(runFeatures("a.feature"), "Control/A-Old-small-001.png")
  featureFile("Feature: A", scenario("Old"), scenario("New"))
  expect_equal(statusOf(runFeatures("a.feature")), c("test only", "identical"))
  featureFile(
    "Feature: A",
    scenario("Old"),
    scenario("New", "And I run reference", 'And I hide "#no"')
  )
  expect_equal(sort(statusOf(runFeatures("a.feature"))), c("failed", "identical"))
  featureFile("Feature: A", scenario("Renamed"))
  expect_true(all(c("control only", "test only") %in% statusOf(runFeatures("a.feature"))))
})

test_that("a reference run keeps other baselines, and tags leave them out of the result", {
  inSite()
  featureFile("Feature: A", "@quick", scenario("One"), scenario("Two"))
  featureFile("Feature: B", scenario("One"), path = "b.feature")
  runFeatures(c("a.feature", "b.feature"), reference = TRUE)
  before <- tools::md5sum(list.files("Control", full.names = TRUE))
  editFile("bars.html", "steelblue", "teal")
  runFeatures("a.feature", tags = "@quick", reference = TRUE)
  expect_equal(unname(tools::md5sum(names(before)) == before), c(FALSE, TRUE, TRUE))
  x <- runFeatures("a.feature", tags = "not @quick")
  expect_equal(statusOf(x), "different")
  expect_equal(x$controlFiles[x$controlInTest], "Control/A-Two-small-001.png")
  suppressMessages(gdiffAccept(x, rowsOf(x)))
  expect_equal(list.files("Control", full.names = TRUE), names(before))
})

test_that("a background and an outline become shots, one for each check", {
  inScratch()
  featureFile(
    "Feature: A",
    "Background:",
    'Given I have my app "http://localhost/"',
    'And I have "[id=\\"a\\"]" class',
    "Scenario Outline: Marks",
    'Then I check "before"',
    'When I "<act>"',
    'Then I check "after"',
    "Examples:",
    "| act |",
    "| hover |",
    "| click |"
  )
  shots <- do.call(c, lapply(readScenarios("a.feature", NULL), `[[`, "shots"))
  expect_equal(field(shots, "label"), rep(c("A: Marks (hover)", "A: Marks (click)"), each = 2))
  expect_equal(field(shots, "number", 0), c(1, 2, 1, 2))
  expect_equal(lapply(shots[3:4], `[[`, "steps"), list(list(), list(webClick('[id="a"]'))))
})

test_that("a mistake in a feature is an error with its file and line", {
  inScratch()
  refused <- function(message, ..., tags = NULL) {
    expect_error(
      gdiffFeatures(featureFile("Feature: A", ...), tags = tags),
      message,
      class = "gdiff_error_feature"
    )
  }
  app <- c("Scenario: B", 'Given I have my app "http://localhost/"')
  check <- 'Then I check "all"'
  refused(
    'a.feature:4: Unknown step: I "pinch".*I have my app.*I "drag"',
    app,
    'When I "pinch"',
    check
  )
  refused("a.feature:4: There is nothing to act on", app, 'When I "hover"', check)
  refused("a.feature:3: There is no page", "Scenario: B", check)
  refused("a.feature:2: .*does not end by taking a picture", app)
  refused("does not end by taking a picture", app, check, 'And I wait for "p"')
  refused(
    "a.feature:3: 'Gven I run reference' is not read",
    "Scenario: B",
    "Gven I run reference",
    app[2],
    check
  )
  refused("a.feature: line 4 is not Gherkin", app, 'Thn I check "all"', check)
  refused("a.feature:5: .*also the name of the scenario at a.feature:2", app, check, app, check)
  refused(
    "a.feature:4: The size of 'tv'",
    app,
    "And I have some devices",
    "|label|width|height|",
    "|tv|wide|9|",
    check
  )
  refused("has no scenarios")
  refused("No scenario has the tags @no", app, check, tags = "@no")
  refused("not a tag expression", app, check, tags = "no")
  expect_length(list.files(), 1)
})

test_that("a scenario can allow a failure, and wait for some seconds", {
  inScratch()
  file <- featureFile(
    "Feature: A",
    "Scenario: B",
    sprintf('Given I have my app "%s"', htmlFile("a")),
    'And I allow "logo[.]png"',
    "When I wait 1.5 seconds",
    'Then I check "all"'
  )
  shot <- readScenarios(file, NULL)[[1]]$shots[[1]]
  expect_equal(shot$allow, "logo[.]png")
  expect_equal(shot$steps, list(webWait(seconds = 1.5)))
})
