# gdiffCompare() on PNG files, beside blazediff and magick.

do.call(
  rbind,
  lapply(grep("^png", rownames(workloads), value = TRUE), function(name) {
    x <- compareWorkload(name)
    ours <- fastest(function() compareWorkload(name), 5)
    theirs <- blazediff(workload(name))
    stopifnot(x$diffs[order(x$controlFiles, method = "radix")] == theirs$pixels)
    goal <- if (all(x$diffs == 0)) {
      "25x"
    } else {
      sprintf(
        "%s; images at most 3 times the size (%.2f)",
        c(`png-small-diff` = "6x", `png-hd-diff` = "10x", `png-print-diff` = "15x")[[name]],
        sum(file.size(diffFiles(x))) / theirs$bytes
      )
    }
    # Debian's ImageMagick refuses the largest.
    magick <- tryCatch(magickSeconds(workload(name)), error = function(error) NULL)
    rbind(
      measure(name, "blazediff", ours, theirs$seconds, goal),
      if (!is.null(magick)) measure(name, "magick", ours, magick, "")
    )
  })
)
