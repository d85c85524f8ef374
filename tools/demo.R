# Compares real plots on three devices, and says why they differ.

library(gdiff)
dir.create(".work/demo", showWarnings = FALSE, recursive = TRUE)
setwd(".work/demo")

figures <- function(unit, colour) {
  function() {
    hist(precip, col = "steelblue")
    plot(women, ylab = paste0("Weight (", unit, ")"))
    boxplot(len ~ dose, ToothGrowth, col = colour)
  }
}
result <- gdiff(
  list(control = figures("lb", "gold"), test = figures("kg", "orange")),
  name = "demo",
  device = list(pngDevice(), pdfDevice(), svgDevice())
)
print(result)
cat("\n")
print(gdiffExplain(result))
cat("\nThe pictures are in .work/demo. Open", gdiffReport(result, "report.html"), "there.\n")
