# Recording a package's examples, beside running them once.

dir.create("charts/R", recursive = TRUE)
dir.create("charts/man")
writeLines(c("Package: charts", "Version: 1.0", "Imports: ggplot2"), "charts/DESCRIPTION")
writeLines("export(bars, mark, geom_dots)", "charts/NAMESPACE")
writeLines(
  con = "charts/R/charts.R",
  c(
    "bars <- function(x, ...) graphics::barplot(x, ...)",
    "mark <- function(y) graphics::abline(h = y)",
    "geom_dots <- function(...) ggplot2::geom_point(shape = 1, ...)"
  )
)
examples <- c(
  sprintf("x <- precip[1:%d]\nbars(x)\nmark(mean(x))\nbars(sort(x), las = 2)", 11:20),
  paste(
    sep = "\n",
    sprintf("library(ggplot2)\np <- ggplot(mpg, aes(displ, hwy)) + geom_dots(size = %d)", 1:10),
    "p\np + facet_wrap(~drv)"
  )
)
page <- "\\name{topic%1$d}\\alias{topic%1$d}\\title{T}\\description{D}\n\\examples{\n%2$s\n}"
for (i in seq_along(examples)) {
  writeLines(sprintf(page, i, examples[i]), sprintf("charts/man/topic%d.Rd", i))
}
writeLines(examples, "examples.R")
runOnce <- 'pkgload::load_all("charts", quiet = TRUE); source("examples.R", print.eval = TRUE)'

raced(
  "`gdiffRecordPackage()`, 20 topics and 40 plots",
  "running the examples once in a new Rscript",
  race(function() gdiffRecordPackage("charts"), function() runRscript(runOnce), 3),
  "at most 3 times"
)
