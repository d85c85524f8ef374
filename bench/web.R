# Fifty small charts, against the loop that one would write with chromote. Both sides start and
# stop their own browser.
dir <- tempfile("web")
dir.create(dir)
pages <- file.path(dir, sprintf("chart-%02d.html", 1:50))
for (i in seq_along(pages)) {
  heights <- 20 + (i * (1:12) * 37) %% 400
  bars <- sprintf(
    '<rect x="%d" y="%d" width="50" height="%d" fill="steelblue"/>',
    60 * (1:12),
    450 - heights,
    heights
  )
  writeLines(
    c("<!doctype html><h1>Chart", i, '</h1><svg width="900" height="500">', bars, "</svg>"),
    pages[i]
  )
}

withChromote <- function() {
  browser <- plainBrowser()
  on.exit(browser$close())
  for (page in pages) {
    tab <- browser$new_session(width = 1024, height = 768)
    tab$go_to(paste0("file://", page))
    tab$screenshot(sub("html$", "png", page))
    tab$close()
  }
}

withGdiff <- function() {
  stopifnot(length(gdiffOutput(webPage(pages), file.path(dir, "out"), "charts")) == 50)
}

data.frame(
  path = "50 web pages",
  beside = "a chromote loop: new tab, load, screenshot()",
  ours = fastest(withGdiff, times = 2),
  theirs = fastest(withChromote, times = 1),
  goal = "at most a quarter"
)
