# The tools that gdiff is timed beside. Each writes a difference image for a pair that differs.

# blazediff's `seconds` at its fastest setting, its `pixels` for each pair, and the `bytes` of
# its images at compression 1.
blazediff <- function(dir, threshold = 0, antialias = FALSE) {
  # R's library path can break a Python that is not the system's.
  withr::local_envvar(LD_LIBRARY_PATH = NA)
  python <- file.path(work, "venv", "bin", "python")
  if (!file.exists(python)) {
    processx::run("python3", c("-m", "venv", file.path(work, "venv")))
    processx::run(python, c("-m", "pip", "install", "blazediff"))
  }
  settings <- expand.grid(compression = 1:0, ownDecoder = 0:1)
  runs <- Map(settings$compression, settings$ownDecoder, f = function(compression, ownDecoder) {
    arguments <- c(
      file.path(bench, "time_blazediff.py"),
      dir,
      threshold,
      as.integer(antialias),
      compression
    )
    env <- if (ownDecoder) c("current", BLAZEDIFF_PNG_ENABLED = "1")
    scan(text = processx::run(python, arguments, env = env)$stdout, quiet = TRUE)
  })
  list(seconds = min(sapply(runs, `[`, 1)), bytes = runs[[1]][2], pixels = runs[[1]][-(1:2)])
}

# The seconds that magick takes over a workload, when `read` gives it each file.
magickSeconds <- function(dir, read = magick::image_read) {
  elapsed(function() {
    for (name in list.files(file.path(dir, "control"))) {
      images <- lapply(file.path(dir, c("control", "test"), name), read)
      difference <- magick::image_compare(images[[1]], images[[2]], metric = "AE")
      if (attr(difference, "distortion") > 0) {
        magick::image_write(difference, "magick.png", "png")
      }
      # Its cache is not R's to collect, and fills up.
      lapply(c(images, list(difference)), magick::image_destroy)
    }
  })
}

plainBrowser <- function() {
  asRoot <- if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  arguments <- c(setdiff(chromote::default_chrome_args(), "--no-sandbox"), asRoot)
  chromote::Chromote$new(chromote::Chrome$new(args = arguments))
}

runRscript <- function(...) {
  writeLines(c(...), script <- tempfile())
  processx::run(file.path(R.home("bin"), "Rscript"), script)
}
