# Reports of many differing pairs: the time to write one, and the time until its page responds.

# The workload's pairs, repeated up to `count`. Bytes after a PNG's end make each copy distinct,
# since a report holds equal files only once.
repeatPairs <- function(count) {
  root <- tempfile("report")
  for (side in c("control", "test")) {
    files <- list.files(file.path(workload("png-small-diff"), side), "[.]png$", full.names = TRUE)
    pngs <- rep_len(lapply(files, function(file) readBin(file, "raw", file.size(file))), count)
    dir.create(file.path(root, side), recursive = TRUE)
    for (i in seq_len(count)) {
      writeBin(c(pngs[[i]], writeBin(i, raw())), file.path(root, side, paste0("pair", i, ".png")))
    }
  }
  root
}

# Seconds from asking for the page until a key has selected the second pair and it is outlined.
responseTime <- function(file) {
  browser <- plainBrowser()
  on.exit(browser$close())
  tab <- browser$new_session()
  waitFor <- function(selector) {
    script <- sprintf("Boolean(document.querySelector('%s'))", selector)
    while (!isTRUE(tab$Runtime$evaluate(script, timeout_ = 60)$result$value)) {
      Sys.sleep(0.01)
    }
  }
  system.time({
    tab$Page$navigate(paste0("file://", file))
    waitFor(".row")
    tab$Input$dispatchKeyEvent("keyDown", key = "j")
    waitFor(".region")
  })[["elapsed"]]
}

timeReport <- function(count, times) {
  root <- repeatPairs(count)
  on.exit(unlink(root, recursive = TRUE))
  compare <- function() {
    do.call(gdiffCompare, as.list(file.path(root, c("control", "test", "diff"))))
  }
  x <- compare()
  stopifnot(sum(as.data.frame(x)$status == "different") == count)
  file <- file.path(root, "report.html")
  c(
    compare = fastest(compare, times),
    write = fastest(function() gdiffReport(x, file), times),
    respond = if (count <= 1000) responseTime(file)
  )
}

usual <- timeReport(1000, times = 3)
large <- timeReport(10000, times = 1)

data.frame(
  path = c(
    "HTML report of 1,000 differing pairs",
    "Its page responds",
    "HTML report of 10,000 pairs"
  ),
  beside = c("comparing them", "2 seconds", "ten reports of 1,000"),
  ours = c(usual[["write"]], usual[["respond"]], large[["write"]]),
  theirs = c(usual[["compare"]], 2, 10 * usual[["write"]]),
  goal = c("under 3 times as long", "no longer", "in proportion")
)
