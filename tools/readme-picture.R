# Draws the README's picture.

library(gdiff)
file <- file.path(getwd(), "man", "figures", "difference.png")
setwd(tempdir())
cars <- function(data, unit) {
  function() {
    par(mar = c(4, 4, 1, 1))
    plot(mpg ~ wt, data, pch = 19, col = "steelblue", xlab = paste0("Weight (", unit, ")"))
  }
}
changed <- transform(mtcars, mpg = replace(mpg, 12, 27))
x <- gdiff(
  list(control = cars(mtcars, "lb"), test = cars(changed, "kg")),
  "cars",
  device = pngDevice(width = 320, height = 270)
)
png(file, 1000, 345, pointsize = 18)
plot(x)
invisible(dev.off())
print(gdiffExplain(x))
