# A job's files in the order drawn, each with what is needed to finish and name it.
stageFiles <- function(openings, job, side) {
  devices <- field(side$devices, "name")
  # Only then does it matter whether a page is blank.
  needsInk <- length(devices) > 1 || any(job$name %in% side$source$required)
  perDevice <- lapply(seq_along(devices), function(i) {
    device <- side$devices[[i]]
    lapply(openings[[i]], function(opening) {
      files <- openingFiles(opening, job$stem, device$suffix)
      ink <- if (needsInk) {
        list(
          series = openings[[i]][[1]]$dir,
          backgrounds = backgroundColours(opening$backgrounds),
          isUntouched = isTRUE(opening$isUntouched)
        )
      }
      .mapply(
        list,
        c(files, list(lost = lostTextByFile(opening))),
        list(
          job = job$name,
          stems = job$stems,
          device = i,
          devices = devices,
          alone = length(opening$files) == 1,
          pages = opening$pages,
          inches = opening$inches,
          ink = ink
        )
      )
    })
  })
  unlist(unlist(perDevice, recursive = FALSE), recursive = FALSE)
}

# The `path` and `suffix` of each file, in page order.
openingFiles <- function(opening, stem, statedSuffix) {
  rest <- substring(opening$files, startsWith(opening$files, stem) * nchar(stem) + 1)
  # Not the device's stated suffix, which is its name unless the user says otherwise.
  suffix <- sub("^[^.]*", "", rest)
  if (!all(nzchar(suffix))) {
    suffix[!nzchar(suffix)] <- dotted(statedSuffix)
  }
  inOrder <- if (length(rest) > 1) order(nchar(rest), rest, method = "radix") else seq_along(rest)
  list(path = file.path(opening$dir, opening$files)[inOrder], suffix = suffix[inOrder])
}

# Each as its red, green, blue and alpha. The engine takes white and transparent for granted.
backgroundColours <- function(colours) {
  lapply(colours[!colours %in% c("white", "transparent")], function(colour) {
    as.list(grDevices::col2rgb(colour, alpha = TRUE))
  })
}

# For each file, NULL or the start of the text that it lacks, with a digest of it all.
lostTextByFile <- function(opening) {
  count <- length(opening$files)
  if (length(opening$lost) == 0) {
    return(vector("list", count))
  }
  describe <- function(notes) {
    if (length(notes) > 0) {
      texts <- unique(unlist(lapply(notes, `[[`, "text")))
      details <- vapply(notes, function(note) paste(note$detail, collapse = "\t"), "")
      sprintf(
        "%s (%s)",
        substr(gsub("[[:cntrl:]]", " ", toString(texts)), 1, 50),
        substr(digest(charToRaw(enc2utf8(paste(details, collapse = "\n")))), 1, 16)
      )
    }
  }
  if (count != opening$pages) {
    return(rep(list(describe(opening$lost)), count))
  }
  unname(lapply(split(opening$lost, factor(field(opening$lost, "page", 0), 1:count)), describe))
}

# Turns each side's `files` into named `pages`. A side that `dropsBlankStart` loses its first page
# on each device if that is blank.
finishSides <- function(sides, settings) {
  files <- lapply(sides, `[[`, "files")
  needed <- c("path", "alone", "pages", "lost", "ink")
  toFinish <- lapply(do.call(c, unname(files)), `[`, needed)
  contents <- withCallingHandlers(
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
  contents <- as.character(contents)
  owners <- rep(seq_along(sides), lengths(files))
  for (i in seq_along(sides)) {
    own <- contents[owners == i]
    drawn <- checkDrawn(sides[[i]], files[[i]], own)
    drawn$hasInk <- any(own == "page")
    isDropped <- own == "unused"
    if (isTRUE(drawn$dropsBlankStart)) {
      isDropped <- isDropped | own == "blank" & !duplicated(field(files[[i]], "device", 0L))
    }
    sides[[i]] <- namePages(drawn, files[[i]][!isDropped])
  }
  sides
}

# A figure that is `required` has to draw on every device. Other code may draw nothing, but fails
# if one device has a picture and another has no page.
checkDrawn <- function(drawn, files, contents) {
  jobs <- field(files, "job")
  isInked <- contents == "page"
  blank <- drawn$required[!drawn$required %in% jobs[isInked]]
  if (length(blank) > 0) {
    nothingDrawn(blank[1])
  }
  if (length(files) == 0 || length(devices <- files[[1]]$devices) == 1) {
    return(drawn)
  }
  counts <- isInked | contents == "blank" & !jobs %in% drawn$required
  used <- split(field(files, "device", 0L)[counts], jobs[counts])
  for (job in intersect(
    names(used)[lengths(lapply(used, unique)) < length(devices)],
    jobs[isInked]
  )) {
    idle <- devices[-used[[job]]][1]
    if (job %in% drawn$required) {
      nothingDrawn(job, idle)
    }
    failure <- list(job = job, message = sprintf("the device '%s' wrote no page", idle))
    drawn$failures <- c(drawn$failures, list(failure))
  }
  drawn
}

namePages <- function(drawn, files) {
  lastPages <- new.env()
  pages <- lapply(files, function(file) {
    series <- paste(file$stems[1], file$suffix)
    number <- lastPages[[series]] <- (lastPages[[series]] %||% 0) + 1
    lapply(pageName(file$stems, number, file$suffix), function(name) {
      c(name = name, file[c("path", "job", "inches", "lost")])
    })
  })
  drawn$pages <- c(list(), drawn$pages, unlist(pages, recursive = FALSE))
  drawn$failures <- as.list(drawn$failures)
  drawn
}

nothingDrawn <- function(name, device = NULL) {
  abort(
    "nothing_drawn",
    "'",
    name,
    "' drew nothing",
    if (!is.null(device)) sprintf(" on the device '%s'", device),
    ".",
    hint = c(
      "A figure is a function that draws on the current device or visibly returns a plot object.",
      "A page with only its background does not count. In a loop, a plot object needs print().",
      "A gdiffDevice() must write its files under the `name` that `open` is given."
    )
  )
}
