# inst/worker/ is read when the package is built: as one script to send to other
# sessions, and as compiled functions for this one.
workerSource <- unlist(lapply(list.files("inst/worker", "[.]R$", full.names = TRUE), readLines))

worker <- local({
  functions <- new.env(parent = baseenv())
  eval(parse(text = workerSource, keep.source = FALSE), functions)
  functions
})

# A call that evaluates to the worker's functions in an R that has never seen gdiff.
workerCall <- function() {
  bquote(local(
    {
      eval(parse(text = .(workerSource), keep.source = FALSE))
      environment()
    },
    new.env(parent = baseenv())
  ))
}

# A function with no tie to this package, so that it can be sent to another R.
standalone <- function(arguments, body) as.function(c(arguments, body), baseenv())
