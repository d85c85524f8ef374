# The benchmark's inputs: pairs of real R plots, where the test has a few of its data changed.

charts <- list(
  cloud = function(d) {
    plot(b ~ a, d, col = hcl.colors(5, "Dark 3")[d$set], pch = 16, main = "Cloud")
  },
  walk = function(d) plot(cumsum(d$b), type = "l", main = expression(sum(b[i]))),
  bars = function(d) barplot(tapply(d$b^2, d$set, sum), col = "tan", main = "Bars"),
  spread = function(d) boxplot(b ~ set, d, col = terrain.colors(5), notch = TRUE),
  field = function(d) image(matrix(d$b, 25), col = heat.colors(48)),
  trellis = function(d) print(lattice::densityplot(~ b | set, d))
)

workloads <- read.table(
  header = TRUE,
  row.names = 1,
  text = "
  name            pairs  changed  suffix  width  height  res
  png-small-same  300    0        png     480    480     72
  png-small-diff  300    300      png     480    480     72
  png-hd-diff     24     24       png     1920   1080    150
  png-print-diff  1      1        png     6000   4000    600
  pdf-mixed       60     30       pdf     NA     NA      NA
  svg-mixed       60     30       svg     NA     NA      NA
  ps-mixed        24     12       ps      NA     NA      NA
"
)

# The directory that holds a workload's `control` and `test`. It is drawn when first needed.
workload <- function(name) {
  dir <- file.path(Sys.getenv("GDIFF_BENCH_INPUTS", file.path(work, "inputs", seed)), name)
  if (!dir.exists(dir)) {
    withr::with_seed(seed, drawWorkload(workloads[name, ], dir))
  }
  dir
}

drawWorkload <- function(load, dir) {
  for (side in c("control", "test")) {
    dir.create(file.path(dir, side), recursive = TRUE)
  }
  for (i in seq_len(load$pairs)) {
    chart <- rep_len(names(charts), i)[i]
    data <- data.frame(a = rnorm(500), b = rnorm(500), set = gl(5, 100))
    for (side in c("control", "test")) {
      if (side == "test" && i <= load$changed) {
        data$b[1:25] <- data$b[1:25] - 0.4
      }
      file <- file.path(dir, side, sprintf("%s-%03d.%s", chart, i, load$suffix))
      switch(
        load$suffix,
        png = png(file, load$width, load$height, res = load$res, type = "cairo"),
        pdf = pdf(file),
        svg = svg(file),
        ps = postscript(file)
      )
      charts[[chart]](data)
      dev.off()
    }
  }
}
