man <- "\u7537"
woman <- "\u5973"

# On their baseline, since centred text is placed by the height of its real letters.
labelled <- function(...) {
  labels <- c(...)
  function() c(plot(1:3), text(1:3, 1:3, labels, adj = c(0, 0)))
}

verdictOn <- function(control, test, device = pdfDevice(), ...) {
  statusOf(suppressWarnings(versus(control, test, device = device, ...)))
}

test_that("lost text counts in order, and on either side", {
  inScratch()
  apart <- function(...) function() c(plot(1:3), Map(text, 1:2, 1:2, c(...), adj = list(c(0, 0))))
  titled <- function(x, y) function() plot(1, xlab = x, ylab = y)
  onGrid <- function(...) function() grid::grid.text(c(...), x = 1:3 / 4)
  formula <- function(text) function() plot(1, main = bquote(.(text)^2))
  symbols <- function(...) function() plot(1:2, pch = c(...))
  long <- function(text) labelled(paste0(strrep(man, 400), text))
  replayed <- function(...) {
    withr::local_pdf(NULL)
    dev.control("enable")
    suppressWarnings(labelled(...)())
    recordPlot()
  }
  dots <- "\u2026"
  pairs <- list(
    list(labelled(man, woman, woman), labelled(man, man, woman)),
    list(labelled(man, woman), labelled(woman, man)),
    list(labelled("..."), labelled(dots)),
    list(labelled(dots), labelled("...")),
    list(labelled(dots, "...", "a"), labelled("...", dots, "a")),
    list(apart(dots, "..."), apart("...", dots)),
    list(titled(dots, "..."), titled("...", dots)),
    list(onGrid(man, woman, woman), onGrid(man, man, woman)),
    list(formula(man), formula(woman)),
    list(symbols(man, woman), symbols(woman, man)),
    list(long(man), long(woman)),
    list(replayed(man, woman, woman), replayed(man, man, woman))
  )
  for (i in seq_along(pairs)) {
    control <- pairs[[i]][[1]]
    expect_equal(verdictOn(control, control), "identical", label = paste("pair", i))
    expect_equal(verdictOn(control, pairs[[i]][[2]]), "broken", label = paste("pair", i))
  }
})

test_that("no handler in the figure hides lost text", {
  inScratch()
  muffle <- function(warning) invokeRestart("muffleWarning")
  handlers <- list(
    suppressWarnings,
    function(code) withCallingHandlers(code, warning = muffle),
    function(code) tryCatch(code, warning = function(warning) NULL),
    function(code) withr::with_options(list(warn = -1), code)
  )
  for (handle in handlers) {
    handled <- function(text) function() handle(labelled(text)())
    expect_equal(verdictOn(handled(man), handled(woman)), "broken")
  }
  expect_equal(verdictOn(labelled(man), function() suppressWarnings(labelled(man)())), "identical")
})

test_that("lost text counts only on the page that it was drawn on", {
  inScratch()
  pages <- function(text) function() c(labelled(man)(), labelled(text)(), plot(1))
  expect_equal(verdictOn(pages(man), pages(woman)), c("identical", "broken", "identical"))
  elsewhere <- function(text) {
    function() c(plot(1), strwidth(text), withr::with_pdf(NULL, labelled(text)()))
  }
  expect_equal(verdictOn(elsewhere(man), elsewhere(woman)), "identical")
})

test_that("the note of lost text stays with a copy of the file, which is still valid", {
  needsProgram("gs")
  for (device in list(pdfDevice(), postscriptDevice())) {
    copyOf <- function(text) {
      figure <- labelled(paste0(text, "\n%%EOF\rstartxref"))
      fromFile(suppressWarnings(gdiffOutput(figure, tempfile(), device = device)))
    }
    name <- paste0("f.", device$suffix)
    expect_equal(compareWritten(name, copyOf(man), copyOf(man))$status, "identical")
    expect_match(compareWritten(name, copyOf(man), copyOf(woman))$message, woman)
    copyOf(man)(file <- withr::local_tempfile())
    output <- processx::run("gs", c("-q", "-dBATCH", "-dNOPAUSE", "-sDEVICE=nullpage", file))
    expect_equal(paste0(output$stdout, output$stderr), "")
  }
})

test_that("text that a recent R respells counts, and the same text matches across versions", {
  needsTime()
  inScratch()
  recent <- localSession(Rpath = otherRscript("4.5"))
  expect_equal(verdictOn(labelled("a <= b"), labelled("a \u2264 b"), session = recent), "broken")
  dots <- function() c(plot.new(), text(0.5, 0.5, "\u2026", adj = c(0, 0)))
  sessions <- list(control = localSession(Rpath = otherRscript("3.5.1")), test = recent)
  expect_equal(verdictOn(dots, dots, session = sessions), "identical")
})
