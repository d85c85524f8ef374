# Drawing and comparing end to end, beside the drawing alone.

f <- evalq(function() plot(1), globalenv())
once <- "png(tempfile()); plot(1); dev.off()"
drawTwice <- function() {
  for (i in 1:2) {
    png(tempfile())
    f()
    dev.off()
  }
}

# One plain Rscript that runs each topic of graphics, from files made beforehand.
dir.create("topics")
pages <- tools::Rd_db("graphics")
for (name in names(pages)) {
  tools::Rd2ex(pages[[name]], file.path("topics", paste0(name, ".R")), commentDonttest = TRUE)
}
drawTopic <- quote({
  png(tempfile(fileext = "-%03d.png"))
  set.seed(1)
  try(source(topic, local = new.env(), print.eval = TRUE))
  graphics.off()
})
eachTopic <- function(code) {
  deparse(bquote(
    for (topic in list.files("topics", full.names = TRUE)) {
      .(code)
    }
  ))
}

# The least that isolating each topic can cost: two sides at once, with nothing of gdiff's.
forkBothSides <- function() {
  inFork <- bquote(parallel::mccollect(parallel::mcparallel(.(drawTopic), silent = TRUE)))
  script <- c(once, "Sys.sleep(0.02)", eachTopic(inFork))
  writeLines(script, "forks.R")
  sides <- replicate(2, processx::process$new(file.path(R.home("bin"), "Rscript"), "forks.R"))
  lapply(sides, function(side) side$wait())
}
plainly <- fastest(function() runRscript(eachTopic(drawTopic)))

rbind(
  raced(
    "`gdiff(f)`, warm",
    "drawing it twice",
    race(function() gdiff(f), drawTwice, 200),
    "at most 1.5 times"
  ),
  raced(
    "`library(gdiff)` and `gdiff(f)` in a new Rscript",
    "an Rscript that draws it twice",
    race(
      function() runRscript("library(gdiff)", "gdiff(function() plot(1))"),
      function() runRscript(once, once),
      20
    ),
    "at most 1.5 times"
  ),
  raced(
    "`gdiff(f, session = localSession())`",
    "an Rscript that draws it once",
    race(function() gdiff(f, session = localSession()), function() runRscript(once), 20),
    "at most 1.5 times"
  ),
  measure(
    '`gdiffPackage("graphics")`',
    "an Rscript that draws each topic once",
    fastest(function() gdiffPackage("graphics")),
    plainly,
    "at most 1.75 times"
  ),
  measure(
    '`gdiffPackage("graphics", device = portableDevice())`',
    "the same",
    fastest(function() gdiffPackage("graphics", device = portableDevice())),
    plainly,
    "faster"
  ),
  measure(
    "Two Rscripts that fork for each topic",
    "the same",
    fastest(forkBothSides),
    plainly,
    "none"
  )
)
