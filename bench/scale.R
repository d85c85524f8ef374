# Ten times the usual size, beside a tenth of that. Each runs in a process of its own, which
# reports its peak memory above an idle R. Linux only.

alone <- function(code) {
  script <- bquote({
    library(gdiff)
    peak <- function() {
      as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE)))
    }
    idle <- peak()
    seconds <- system.time(.(code))[["elapsed"]]
    cat(seconds, (peak() - idle) / 1024)
  })
  scan(text = runRscript(deparse(script))$stdout, quiet = TRUE)
}

# `prepare(n)` makes the input for size n, and returns the code to time.
scaled <- function(path, sizes, prepare) {
  runs <- lapply(sizes, function(n) withr::with_tempdir(alone(prepare(n))))
  measure(
    path,
    "a tenth of that",
    runs[[2]][1],
    runs[[1]][1],
    sprintf("about 10 times (peak %.0f MB)", runs[[2]][2])
  )
}

onBothSides <- function(write) {
  for (side in c("Control", "Test")) {
    dir.create(side)
    withr::with_dir(side, withr::with_seed(1, write(side == "Test")))
  }
}
drawn <- function(device, file, draw, ...) {
  onBothSides(function(isTest) {
    device(file, ...)
    draw(isTest)
    dev.off()
  })
  quote(stopifnot(gdiffCompare()$diffs > 0))
}
manyPairs <- function(n) {
  onBothSides(function(isTest) {
    files <- list.files(
      file.path(workload("png-small-diff"), if (isTest) "test" else "control"),
      full.names = TRUE
    )
    file.symlink(rep_len(files, n), sprintf("plot%d.png", seq_len(n)))
  })
  quote(gdiffCompare())
}
manyJobs <- function(n) {
  dir.create("jobs/demo", recursive = TRUE)
  writeLines(c("Package: jobs", "Version: 1.0"), "jobs/DESCRIPTION")
  file.create("jobs/NAMESPACE")
  for (i in seq_len(n)) {
    writeLines(sprintf("plot(%d)", i), sprintf("jobs/demo/plot%d.R", i))
  }
  quote(gdiffPackageOutput("./jobs", "out", what = "demos"))
}

rbind(
  scaled("3,000 pairs", c(300, 3000), manyPairs),
  scaled("10,000 pairs, printed, explained and reported", c(1000, 10000), function(n) {
    bquote({
      x <- .(manyPairs(n))
      capture.output(x, dim(as.data.frame(x)), why <- print(gdiffExplain(x)))
      for (suffix in c("html", "xml", "json", "md")) {
        gdiffReport(x, paste0("report.", suffix), why)
      }
    })
  }),
  scaled("5,000 jobs", c(500, 5000), manyJobs),
  scaled("A 500-page PDF", c(50, 500), function(n) {
    drawn(pdf, "a.pdf", function(isTest) {
      for (page in seq_len(n)) {
        plot(rnorm(300), col = 1 + isTest)
      }
    })
  }),
  scaled("A 500,000-point SVG", c(5e4, 5e5), function(n) {
    drawn(svg, "a.svg", function(isTest) plot(rnorm(n), main = if (isTest) "Test"))
  }),
  scaled("A 20000x20000 PNG", c(6325, 20000), function(n) {
    drawn(png, "a.png", function(isTest) plot(rnorm(300), col = 1 + isTest), n, n, res = n / 7)
  })
)
