# Turns the replies to each side's jobs into what drawSides() returns.
collectSides <- function(sides, replies, infos) {
  kinds <- c("figures", "images", "failures")
  found <- lapply(replies, function(replies) {
    sapply(kinds, gather, replies = replies, simplify = FALSE)
  })
  if (sum(unlist(lapply(found, lengths))) == 0) {
    do.call(
      abort,
      as.list(sides[[1]]$source$whenEmpty %||% c("nothing_drawn", "Nothing was drawn."))
    )
  }
  # Of both sides, and of jobs that failed or were left out, so that a name always has one stem.
  all <- do.call(c, unname(replies))
  stemsOf <- stemFinder(do.call(c, lapply(c("jobs", "figures", "images"), gather, replies = all)))
  Map(sides, found, infos, f = function(side, found, info) {
    files <- lapply(found$figures, function(figure) {
      stageFiles(figure$openings, c(figure, list(stems = stemsOf(figure))), side)
    })
    list(
      files = unlist(files, recursive = FALSE),
      pages = stageImages(found$images, stemsOf, side$stage),
      failures = lapply(found$failures, `[`, c("job", "message")),
      info = info[[1]],
      required = side$source$required
    )
  })
}

# One kind of thing from all the replies, each with its job's `group`.
gather <- function(kind, replies) {
  do.call(c, lapply(replies, function(reply) lapply(reply$value[[kind]], c, group = reply$group)))
}

# A function that gives the stems of the `names` of any of these, in the directory of its `group`.
stemFinder <- function(named) {
  folderOf <- function(x) if (is.null(x$group)) "" else paste0(x$group, "/")
  folders <- vapply(named, folderOf, "")
  stems <- new.env()
  for (folder in unique(folders)) {
    names <- as.character(unlist(lapply(named[folders == folder], `[[`, "names")))
    found <- as.list(sprintf("%s%s", folder, fileStems(names)))
    list2env(`names<-`(found, sprintf("%s%s", folder, names)), stems)
  }
  function(x) unlist(mget(paste0(folderOf(x), x$names), stems), use.names = FALSE)
}

stageImages <- function(images, stemsOf, stage) {
  if (length(images) == 0) {
    return(NULL)
  }
  stems <- vapply(images, stemsOf, "")
  numbers <- stats::ave(seq_along(stems), stems, FUN = seq_along)
  Map(images, pageName(stems, numbers, field(images, "suffix")), f = function(image, name) {
    replaceFile(image$bytes, path <- tempfile("image", stage))
    list(path = path, name = name, job = image$name)
  })
}
