# A document beside one knit of it, and several packages beside each in turn.

plots <- c(
  "hist(rnorm(500))",
  "plot(cars); abline(lm(dist ~ speed, cars))",
  "boxplot(len ~ supp * dose, ToothGrowth)",
  "barplot(VADeaths, legend.text = TRUE)",
  "image(volcano)"
)
dir.create("document")
chunks <- sprintf("```{r figure%d, fig.width = 7, fig.height = 5}\n%s\n```\n", 1:30, plots)
writeLines(chunks, "document/report.Rmd")
knit <- quote(knitr::knit("document/report.Rmd", quiet = TRUE, envir = new.env()))
compareDocument <- function() gdiffDocuments("document/report.Rmd")

packages <- c("splines", "stats4", "grid")
eachInTurn <- function() lapply(packages, gdiffPackage)

rbind(
  raced(
    "`gdiffDocuments()`, 30 figures",
    "one `knitr::knit()` in a new Rscript",
    race(compareDocument, function() runRscript(deparse(knit)), 5),
    "at most 1.5 times"
  ),
  raced(
    "The same",
    "one `knitr::knit()` in this session, warm",
    race(compareDocument, function() eval(knit), 5),
    "at most 1.5 times"
  ),
  raced(
    "`gdiffPackage()` of splines, stats4 and grid",
    "one after another",
    race(function() gdiffPackage(packages), eachInTurn, 3),
    "at most as long"
  )
)
