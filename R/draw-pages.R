# A job's files in the order drawn, each with what is needed to finish and name it.
stageFiles <- function(openings, job, side) {
  perDevice <- Map(openings, side$devices, f = function(openings, device) {
    lapply(openings, function(opening) {
      rest <- substring(opening$files, startsWith(opening$files, job$stem) * nchar(job$stem) + 1)
      # Not the device's stated suffix, which is its name unless the user says otherwise.
      suffix <- sub("^[^.]*", "", rest)
      if (!all(nzchar(suffix))) {
        suffix[!nzchar(suffix)] <- dotted(device$suffix)
      }
      inOrder <- if (length(rest) > 1) {
        order(nchar(rest), rest, method = "radix")
      } else {
        seq_along(rest)
      }
      .mapply(
        list,
        list(path = file.path(opening$dir, opening$files)[inOrder], suffix = suffix[inOrder]),
        list(
          job = job$name,
          stems = job$stems,
          alone = length(rest) == 1,
          pages = opening$pages,
          dpi = device$dpi,
          inches = opening$inches,
          lost = opening$lost
        )
      )
    })
  })
  unlist(unlist(perDevice, recursive = FALSE), recursive = FALSE)
}

# Turns each side's `files` into named `pages`. With `render = FALSE`, the portable
# device's files stay PDF.
finishSides <- function(sides, settings, render = TRUE) {
  files <- lapply(sides, `[[`, "files")
  toFinish <- lapply(do.call(c, unname(files)), `[`, c("path", "alone", "pages", if (render) "dpi"))
  holdsPage <- withCallingHandlers(
    engine("finish", toFinish, rendering(), threads = settings$ncpu, activity = "Rendering"),
    gdiff_error_broken_file = function(error) {
      abort(
        "io",
        "A device left an unusable file. ",
        conditionMessage(error),
        hint = "Is the disk full?"
      )
    }
  )
  owners <- rep(seq_along(sides), lengths(files))
  for (i in seq_along(sides)) {
    sides[[i]] <- namePages(sides[[i]], files[[i]][as.logical(holdsPage[owners == i])])
  }
  sides
}

namePages <- function(drawn, files) {
  blank <- drawn$required[!drawn$required %in% field(files, "job")]
  if (length(blank) > 0) {
    nothingDrawn(blank[1])
  }
  lastPages <- new.env()
  pages <- lapply(files, function(file) {
    series <- paste(file$stems[1], file$suffix)
    number <- lastPages[[series]] <- (lastPages[[series]] %||% 0) + 1
    lapply(pageName(file$stems, number, file$suffix), function(name) {
      c(name = name, file[c("path", "job", "inches", "dpi", "lost")])
    })
  })
  drawn$pages <- c(list(), drawn$pages, unlist(pages, recursive = FALSE))
  drawn$failures <- as.list(drawn$failures)
  drawn
}

nothingDrawn <- function(name) {
  abort(
    "nothing_drawn",
    "'",
    name,
    "' drew nothing.",
    hint = c(
      "A figure is a function that draws on the current device or visibly returns a plot object.",
      "A gdiffDevice() must write its files under the `name` that `open` is given."
    )
  )
}
