# A job's files in the order drawn, each with what is needed to finish and name it.
stageFiles <- function(openings, job, side) {
  perDevice <- Map(openings, side$devices, f = function(openings, device) {
    lapply(openings, function(opening) {
      rest <- ifelse(
        startsWith(opening$files, job$stem),
        substring(opening$files, nchar(job$stem) + 1),
        opening$files
      )
      # Not the device's stated suffix, which is its name unless the user says otherwise.
      suffix <- sub("^[^.]*", "", rest)
      suffix[!nzchar(suffix)] <- dotted(device$suffix)
      inOrder <- order(nchar(rest), rest, method = "radix")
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

# Turns a side's `files` into named `pages`. With `render = FALSE`, the portable
# device's files stay PDF.
finishPages <- function(drawn, settings, render = TRUE) {
  files <- drawn$files
  toFinish <- lapply(files, `[`, c("path", "alone", "pages", if (render) "dpi"))
  holdsPage <- tryCatch(
    engine(
      "finish",
      toFinish,
      rendering(),
      threads = settings$ncpu,
      activity = "Rendering"
    ),
    gdiff_error_broken_file = function(error) {
      abort(
        "io",
        "A device left an unusable file. ",
        conditionMessage(error),
        hint = "Is the disk full?"
      )
    }
  )
  files <- files[as.logical(holdsPage)]
  blank <- setdiff(drawn$required, field(files, "job"))
  if (length(blank) > 0) {
    nothingDrawn(blank[1])
  }
  series <- paste(field(files, "job"), field(files, "suffix"), sep = "/")
  numbers <- integer(length(files))
  for (members in split(seq_along(files), series)) {
    numbers[members] <- seq_along(members)
  }
  pages <- Map(files, numbers, f = function(file, number) {
    .mapply(
      list,
      list(name = pageName(file$stems, number, file$suffix)),
      file[c("path", "job", "inches", "dpi", "lost")]
    )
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
