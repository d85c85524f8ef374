# Opens `device` whenever the code needs one, and keeps the code off the devices that are open now.
#   open()     opens the device for the first time
#   close()    closes it, and returns each opening: its `dir` and `files`, its size in `inches`,
#              the `pages` begun, the `backgrounds` that they were given, and the text it `lost`
#   release()  closes whatever else the code opened, and undoes newCanvas()
#
# What runs during a figure is short and has no loop, or R would compile it again in every fork.
newCanvas <- function(device, prefix, stem) {
  foreign <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  openings <- list()
  lostText <- NULL
  unwatchCopies <- NULL
  isClosed <- FALSE

  openAnother <- function(...) {
    opening <- openDevice(device, prefix, stem)
    openings[[length(openings) + 1]] <<- opening
    if (is.null(unwatchCopies) && !opening$keepsPages) {
      unwatchCopies <<- watchCopiedPages(countPage)
    }
    if (is.null(lostText) && opening$label %in% devicesThatLoseText) {
      lostText <<- watchLostText(place)
    }
  }
  # The opening that is the current device, and its page. NULL on a device of the code's own.
  place <- function() {
    i <- Position(isCurrentDevice, openings, right = TRUE)
    if (!is.na(i)) list(opening = i, page = max(1, openings[[i]]$pages))
  }
  # The count tells whether a device wrote each page over the last.
  countPage <- function(hasBegun = FALSE) {
    background <- graphics::par("bg")
    i <- place()$opening
    if (!is.null(i)) {
      # Looking for a page of grid's is slow, and only a device that may lose pages needs it.
      isEnough <- hasBegun || openings[[i]]$keepsPages
      earlier <- if (isEnough) openings[[i]]$pages else pagesBegun(openings[[i]])
      openings[[i]]$pages <<- earlier + 1
      openings[[i]]$backgrounds <<- unique(c(openings[[i]]$backgrounds, background))
    }
  }

  oldOptions <- options(device = openAnother, device.ask.default = FALSE)
  unwatch <- watchPages(countPage)
  unhide <- if (length(foreign) > 0) wrapGrDevices(hidingWrappers(foreign))

  list(
    open = openAnother,
    close = function() {
      if (isClosed) {
        return()
      }
      isClosed <<- TRUE
      notes <- if (!is.null(lostText)) lostText$stop()
      rev(lapply(rev(seq_along(openings)), function(i) {
        lost <- notes[vapply(notes, function(note) note$opening == i, NA)]
        c(closeDevice(openings[[i]], device, stem), list(lost = lost))
      }))
    },
    release = function() {
      on.exit({
        if (!is.null(unhide)) {
          unhide()
        }
        if (!is.null(unwatchCopies)) {
          unwatchCopies()
        }
        unwatch()
        options(oldOptions)
        if (current %in% grDevices::dev.list()) grDevices::dev.set(current)
      })
      lapply(grDevices::dev.list(), grDevices::dev.off)
    }
  )
}

openDevice <- function(device, prefix, stem) {
  dir <- tempfile(paste0(basename(prefix), "-"), dirname(prefix))
  dir.create(dir)
  before <- grDevices::dev.list()
  device$open(file.path(gsub("%", "%%", dir, fixed = TRUE), stem))
  number <- grDevices::dev.cur()
  if (number %in% c(1, before)) {
    stop("the device's `open` function opened no device")
  }
  list(
    dir = dir,
    number = number,
    label = .Devices[[number]],
    keepsPages = keepsEveryPage(.Devices[[number]]),
    inches = grDevices::dev.size("in"),
    backgrounds = graphics::par("bg"),
    pages = 0
  )
}

# A closed device's number is given out again, so its label has to match too.
isStillOpen <- function(opening) identical(.Devices[[opening$number]], opening$label)

isCurrentDevice <- function(opening) opening$number == grDevices::dev.cur() && isStillOpen(opening)

closeDevice <- function(opening, device, stem) {
  if (isStillOpen(opening)) {
    grDevices::dev.set(opening$number)
    opening$pages <- pagesBegun(opening)
    opening$isUntouched <- opening$pages == 0
  } else {
    # The code closed the device, so `close` gets a spare one to close.
    grDevices::pdf(NULL)
  }
  device$close(opening$dir, stem)
  c(opening, list(files = list.files(opening$dir)))
}

# For the current device. grid begins a first page unasked, and only its display list shows that.
pagesBegun <- function(opening) {
  if (opening$pages == 0 && isNamespaceLoaded("grid") && hasGridDrawing()) 1 else opening$pages
}

hasGridDrawing <- function() {
  isUsed <- function(state) identical(attr(state, "pkgName"), "grid") && isTRUE(state[[2]] > 1)
  any(vapply(unclass(grDevices::recordPlot())[-1], isUsed, NA))
}

# Calls `countPage()` whenever the current device starts a page. Returns a function that stops this.
watchPages <- function(countPage) {
  hooks <- list(
    before.plot.new = function() if (graphics::par("page")) countPage(),
    before.grid.newpage = function() countPage()
  )
  for (name in names(hooks)) {
    assign(name, c(hooks[[name]], .userHooksEnv[[name]]), .userHooksEnv)
  }
  function() {
    for (name in names(hooks)) {
      all <- .userHooksEnv[[name]]
      assign(name, all[!vapply(all, identical, NA, hooks[[name]])], .userHooksEnv)
    }
  }
}

# The usual devices are known to write a file for each page, which saves wrapping R's functions.
keepsEveryPage <- function(label) {
  label == "gdiff_portable" ||
    label %in%
      c("png", "jpeg", "bmp", "tiff") &&
      isTRUE(grepl("[^%]%[0-9]*d[^/]*$", attr(label, "filepath"), useBytes = TRUE))
}

# As watchPages(), for the pages that begin in compiled code, which runs no hook.
watchCopiedPages <- function(countPage) {
  replayPlot <- grDevices::replayPlot
  dev.copy <- grDevices::dev.copy
  wrapGrDevices(list(
    replayPlot = function(x, ...) {
      if (inherits(x, "recordedplot") && length(x[[1]]) > 0) {
        countPage()
      }
      replayPlot(x, ...)
    },
    dev.copy = function(...) {
      target <- dev.copy(...)
      countPage(hasBegun = TRUE)
      target
    }
  ))
}
