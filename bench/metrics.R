# The other metrics, and gdiffExplain().

tolerant <- lapply(c("png-small-diff", "png-hd-diff", "png-print-diff"), function(name) {
  ours <- fastest(function() compareWorkload(name, metric = tolerantMetric()), 5)
  theirs <- blazediff(workload(name), threshold = 0.1, antialias = TRUE)$seconds
  measure(paste("`tolerantMetric()`,", name), "blazediff, anti-aliasing on", ours, theirs, "4x")
})

labelled <- function(label) {
  function() {
    for (chart in rep(charts, 4)) {
      chart(data.frame(a = rnorm(500), b = rnorm(500), set = gl(5, 100)))
      grid::grid.text(label, 0.8, 0.97)
    }
  }
}
hd <- pngDevice(width = 1920, height = 1080, res = 150)
gdiff(list(control = labelled("n = 500"), test = labelled("n = 501")), device = hd, compare = FALSE)
perceptual <- measure(
  "`perceptualMetric()`, 24 HD plots with one label changed",
  "`exactMetric()`",
  fastest(function() gdiffCompare(metric = perceptualMetric()), 5),
  fastest(gdiffCompare, 5),
  "at most 2 times"
)

cloud <- function(by) {
  function() plot(rnorm(1e5) + by * runif(1e5), rnorm(1e5), xlim = c(-5, 5), ann = FALSE)
}
x <- gdiff(list(control = cloud(0), test = cloud(0.05)), device = pdfDevice())
expected <- "^geometry in the panel: [0-9]+ points moved, by up to 1[.]9 pt"
stopifnot(grepl(expected, gdiffExplain(x)$detail))
explain <- measure(
  "`gdiffExplain()`, 100,000 points in a PDF, all moved",
  "comparing it",
  fastest(function() gdiffExplain(x)),
  fastest(gdiffCompare),
  "under 3 times"
)

do.call(rbind, c(tolerant, list(perceptual, explain)))
