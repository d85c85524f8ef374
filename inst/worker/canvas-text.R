# These devices write dots, or another spelling, for letters outside their encoding.
devicesThatLoseText <- c("pdf", "postscript", "xfig")

# Notes such text. `place()` gives the `opening` and `page` that are being drawn on, or NULL.
# `stop()` returns a note for each call that drew some: its place, the `text` that was lost, and
# the `detail` that tells this call from any other that leaves the same file.
watchLostText <- function(place) {
  notes <- list()
  messages <- character()
  noteNumbers <- integer()
  lastFrame <- NULL
  note <- function(message, where) {
    depth <- Position(isGraphicsFrame, sys.frames(), right = TRUE, nomatch = 0)
    if (onlyMeasures(sys.function(depth))) {
      return()
    }
    frame <- if (depth > 0) sys.frame(depth) else emptyenv()
    # One call warns many times, and how often depends on the version of R.
    if (depth == 0 || !identical(frame, lastFrame)) {
      notes[[length(notes) + 1]] <<- c(where, list(detail = textAndPlaces(frame)))
      lastFrame <<- frame
    }
    messages[length(messages) + 1] <<- message
    noteNumbers[length(messages)] <<- length(notes)
  }
  unwrap <- beforeWarningHandlers(function(message) {
    if (reportsLostText(message) && !is.null(where <- place())) note(message, where)
  })
  list(stop = function() {
    unwrap()
    if (length(notes) == 0) {
      return(list())
    }
    texts <- sub("^[^']*('.*') [^']*'mbcsToSbcs.*", "\\1", asValidUtf8(messages))
    Map(notes, split(texts, noteNumbers), f = function(note, texts) {
      detail <- asValidUtf8(note$detail)
      # If the call's arguments do not hold the text, its warnings are all that there is.
      isAscii <- !anyNA(iconv(detail, "UTF-8", "ASCII"))
      note$detail <- c(detail, if (isAscii) texts)
      c(note, list(text = unique(texts)))
    })
  })
}

# R cuts a long message before the name of the routine.
reportsLostText <- function(message) {
  grepl("mbcsToSbcs|^(conversion failure on|for) '.*truncated]$", message, useBytes = TRUE)
}

asValidUtf8 <- function(text) iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte")

isGraphicsFrame <- function(frame) {
  home <- parent.env(frame)
  isNamespace(home) && getNamespaceName(home) %in% c("graphics", "grid", "grDevices")
}

onlyMeasures <- function(fun) {
  identical(fun, graphics::strwidth) ||
    identical(fun, graphics::strheight) ||
    isNamespaceLoaded("grid") && identical(fun, asNamespace("grid")$grid.Call)
}

# All of a call's text and where it goes, since a real "..." may change places with a lost one.
textAndPlaces <- function(frame) {
  arguments <- c("labels", "text", "main", "sub", "xlab", "ylab", "zlab", "pch")
  arguments <- c(arguments, "x", "y", "xy", "at", "side", "line")
  if ("fnname" %in% names(frame)) {
    return(flattenArgument(eval(quote(list(...)), frame)))
  }
  unlist(lapply(intersect(arguments, names(frame)), function(name) {
    c(name, tryCatch(flattenArgument(get(name, frame)), error = function(error) NULL))
  }))
}

flattenArgument <- function(x, withNumbers = TRUE) {
  if (inherits(x, "recordedplot")) {
    # Each operation is a routine and its arguments, among which is all of the plot's data.
    flattenArgument(lapply(x[[1]], function(operation) as.list(operation[[2]])[-1]), FALSE)
  } else if (inherits(x, c("grob", "viewport", "vpPath"))) {
    # These have names that count up through a session.
    NULL
  } else if (is.list(x) || is.expression(x)) {
    unlist(lapply(unclass(x), flattenArgument, withNumbers), use.names = FALSE)
  } else if (is.language(x)) {
    deparse(x)
  } else if (is.character(x) || is.factor(x)) {
    as.character(x)
  } else if (is.numeric(x) && withNumbers) {
    sprintf("%.6g", as.double(unclass(x)))
  }
}
