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
eachTopic <- quote(
  for (topic in list.files("topics", full.names = TRUE)) {
    png(tempfile(fileext = "-%03d.png"))
    set.seed(1)
    try(source(topic, local = new.env(), print.eval = TRUE))
    graphics.off()
  }
)

rbind(
  measure(
    "`gdiff(f)`, warm",
    "drawing it twice",
    fastest(function() gdiff(f), 40),
    fastest(drawTwice, 40),
    "at most 1.5 times"
  ),
  measure(
    "`library(gdiff)` and `gdiff(f)` in a new Rscript",
    "an Rscript that draws it twice",
    fastest(function() runRscript("library(gdiff)", "gdiff(function() plot(1))"), 10),
    fastest(function() runRscript(once, once), 10),
    "at most 1.5 times"
  ),
  measure(
    "`gdiff(f, session = localSession())`",
    "an Rscript that draws it once",
    fastest(function() gdiff(f, session = localSession()), 10),
    fastest(function() runRscript(once), 10),
    "at most 1.5 times"
  ),
  measure(
    '`gdiffPackage("graphics")`',
    "an Rscript that draws each topic once",
    fastest(function() gdiffPackage("graphics")),
    fastest(function() runRscript(deparse(eachTopic))),
    "at most 1.5 times"
  )
)
