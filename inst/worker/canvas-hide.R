# Wrappers for the functions of grDevices that behave as if the `hidden` devices were not open.
# They cannot then be listed, selected or closed, and R never falls back to one of them.
hidingWrappers <- function(hidden) {
  real <- mget(c("dev.cur", "dev.list", "dev.set", "dev.off"), asNamespace("grDevices"))
  none <- c("null device" = 1L)
  visible <- function() {
    open <- real$dev.list()
    open <- open[!open %in% hidden]
    if (length(open) > 0) open
  }
  following <- function(which = current(), open = visible()) c(open[open > which], open, none)[1]
  preceding <- function(which = current(), open = rev(visible())) {
    c(open[open < which], open, none)[1]
  }
  # R selects the null device and then opens a new one. Stopped halfway, it opens one only on need.
  selectNone <- function() {
    old <- options(device = function(...) invokeRestart("openNothing"))
    on.exit(options(old))
    withRestarts(real$dev.set(1), openNothing = function() NULL)
  }
  # The real dev.off() ends by calling this, so it also guards copies that were made earlier.
  current <- function() {
    number <- real$dev.cur()
    if (!number %in% hidden) {
      return(number)
    }
    if (is.null(visible())) {
      selectNone()
    } else {
      real$dev.set(following(number))
    }
    real$dev.cur()
  }
  list(
    dev.cur = current,
    dev.list = visible,
    dev.next = following,
    dev.prev = preceding,
    dev.set = function(which = following()) {
      real$dev.set(if (which %in% c(1, visible())) which else following(which))
    },
    dev.off = function(which = current()) {
      if (which %in% c(1, hidden)) current() else real$dev.off(which)
    }
  )
}
