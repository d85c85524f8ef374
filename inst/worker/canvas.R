# Opens `device` whenever the code needs one, and keeps the code off the user's own.
newCanvas <- function(device, prefix, stem) {
  foreign <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  openings <- list()
  isClosed <- FALSE

  openAnother <- function(...) {
    opening <- list(dir = tempfile(paste0(basename(prefix), "-"), dirname(prefix)))
    dir.create(opening$dir)
    before <- grDevices::dev.list()
    device$open(file.path(gsub("%", "%%", opening$dir, fixed = TRUE), stem))
    opening$number <- grDevices::dev.cur()
    if (opening$number %in% c(1, before)) {
      stop("the device's `open` function opened no device")
    }
    opening$inches <- grDevices::dev.size("in")
    opening$label <- .Devices[[opening$number]]
    opening$pages <- 0
    openings[[length(openings) + 1]] <<- opening
  }
  leaveForeign <- function() {
    if (grDevices::dev.cur() %in% foreign) {
      ours <- setdiff(grDevices::dev.list(), foreign)
      if (length(ours) > 0) grDevices::dev.set(ours[1]) else openAnother()
    }
  }
  closeUnlessForeign <- function(which = grDevices::dev.cur()) {
    for (number in setdiff(which, foreign)) {
      grDevices::dev.off(number)
    }
    leaveForeign()
    grDevices::dev.cur()
  }
  # A closed device's number is given out again, so its label has to match too.
  isOpen <- function(opening) identical(.Devices[[opening$number]], opening$label)
  # The count tells whether a device wrote each page over the last.
  beforePlot <- function(startsPage) {
    leaveForeign()
    isCurrent <- function(opening) opening$number == grDevices::dev.cur() && isOpen(opening)
    i <- Position(isCurrent, openings, right = TRUE)
    if (!is.na(i) && startsPage) openings[[i]]$pages <<- openings[[i]]$pages + 1
  }
  hooks <- c("before.plot.new", "before.grid.newpage", "plot.new", "grid.newpage", "persp")
  hooks <- sapply(hooks, getHook, simplify = FALSE)

  list(
    open = function() {
      options(device = openAnother, device.ask.default = FALSE)
      setHooks("before.plot.new", c(function() beforePlot(graphics::par("page")), hooks[[1]]))
      setHooks("before.grid.newpage", c(function() beforePlot(TRUE), hooks[[2]]))
      if (length(foreign) > 0) {
        attach(
          name = "gdiff:devices",
          warn.conflicts = FALSE,
          list(
            dev.off = closeUnlessForeign,
            graphics.off = function() invisible(closeUnlessForeign(grDevices::dev.list()))
          )
        )
      }
      openAnother()
    },
    close = function() {
      if (isClosed) {
        return()
      }
      isClosed <<- TRUE
      on.exit({
        open <- grDevices::dev.list()
        lapply(open[!open %in% foreign], grDevices::dev.off)
        if (current %in% open) grDevices::dev.set(current)
      })
      for (hook in names(hooks)) {
        setHooks(hook, hooks[[hook]])
      }
      if ("gdiff:devices" %in% search()) {
        detach("gdiff:devices")
      }
      rev(lapply(rev(openings), function(opening) {
        # If the code closed the device, `close` gets a spare one to close.
        if (isOpen(opening)) {
          grDevices::dev.set(opening$number)
        } else {
          grDevices::pdf(NULL)
        }
        device$close(opening$dir, stem)
        c(opening, list(files = list.files(opening$dir)))
      }))
    }
  )
}
