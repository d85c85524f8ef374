# Puts drawn pages in their directories: see src/rust/engine/src/store/publish.rs. Each output has
# a `dir`, `clean`, the `session` as RDS, its `pages` and its `failures`. If it has a list of
# `jobs`, only their earlier output is replaced.
publishOutputs <- function(outputs, settings) {
  noted <- c("name", "job", "label", "source", "lost")
  outputs <- lapply(outputs, function(output) {
    output$pages <- lapply(unname(output$pages), function(page) {
      list(path = page$path, entry = page[names(page) %in% noted])
    })
    output
  })
  engine("publish", outputs, threads = settings$ncpu, activity = "Saving")
}

# How each kind of report begins.
reportOpenings <- c(
  html = "^<!doctype html>.*<title>gdiff",
  junit = '^<[?]xml[^>]*>\\s*<testsuites name="gdiff" ',
  json = '^[{]\\s*"format": [0-9]+,\\s*"passed": (true|false),\\s*"verdict": ',
  markdown = "^## gdiff (passed|failed)\\s+[*][*]"
)

# A report may replace an earlier report or an empty file, and nothing else.
checkReplaceableReport <- function(path, format) {
  start <- if (utils::file_test("-f", path)) readBin(path, "raw", 2000)
  opening <- rawToChar(as.raw(start[start != 0]))
  if (length(start) > 0 && !grepl(reportOpenings[[format]], opening, useBytes = TRUE)) {
    abort(
      "foreign_file",
      "'",
      path,
      "' is in the way, and is not a report that gdiff wrote.",
      hint = "Move it, or use another name."
    )
  }
}
