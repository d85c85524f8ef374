# A *slice* is the earlier steps that some code needs, so that a test can set up as the recorded
# code did. It has:
#   steps    the numbers of the steps to run, in order
#   pins     variables to give by value, each with its `name` and `value`, and the step that it
#            comes `after`, because what made them cannot be run again

# The slice for the steps `own`, and for the variables `wanted` just before step `at`.
# `settings` are further steps to take, if they come earlier.
sliceOf <- function(steps, own, settings = integer(), wanted = NULL, at = max(own)) {
  slice <- list(steps = integer(), pins = list())
  taken <- c(own, settings[settings < at])
  # The value of each variable that is wanted at this point.
  wanted <- as.list(wanted)
  pin <- function(names, after) {
    pins <- records(name = names, value = wanted[names], after = rep(after, length(names)))
    slice$pins <<- c(pins, slice$pins)
  }
  for (i in rev(seq_len(max(own, at - 1)))) {
    step <- steps[[i]]
    made <- intersect(names(wanted), c(step$sets, step$changes))
    if (!i %in% taken && length(made) == 0) {
      next
    }
    if (!i %in% taken && !all(field(steps[pageUpTo(steps, i)], "isRepeatable", NA))) {
      pin(made, i)
      wanted[made] <- NULL
      next
    }
    taken <- c(taken, pageUpTo(steps, i))
    slice$steps <- c(i, slice$steps)
    wanted[step$sets] <- NULL
    wanted[names(step$inputs)] <- step$inputs
  }
  pin(names(wanted), 0)
  slice
}

# A step, and those that drew its page before it.
pageUpTo <- function(steps, i) {
  if (steps[[i]]$drew) which(field(steps[seq_len(i)], "page", 0) == steps[[i]]$page) else i
}

# Gives each step that drew the number of its `page`, and marks those that have an effect on what
# follows: each `isEffect`, and may have a `closer`, which is the later step that undoes it.
markSteps <- function(steps, isExact) {
  page <- 0
  for (i in seq_along(steps)) {
    step <- steps[[i]]
    onlyAsks <- calledName(step$core) == "par" && identical(names(step$core), c("", "ask"))
    step$isIdle <- calledName(step$core) %in% deviceFunctions || onlyAsks || isTRUE(step$isGuard)
    if (step$isIdle && length(step$calls) == 0) {
      step$drew <- step$isSetting <- FALSE
    }
    if (step$drew) {
      page <- step$page <- page + (step$startsPage || page == 0)
    }
    step$isEffect <- step$isSetting || !isExact && isForItsEffect(step)
    steps[[i]] <- step
    if (!step$drew && !is.null(opener <- openerOf(steps, i))) {
      steps[[opener]]$closer <- i
      steps[[opener]]$isEffect <- steps[[i]]$isEffect
    }
  }
  steps
}

# A statement that draws, says and assigns nothing must be there to change something else.
isForItsEffect <- function(step) {
  idle <- c("stopifnot", "rm", "Sys.sleep", "library", "require", "setwd")
  !step$drew &&
    !step$isPrinted &&
    length(c(step$sets, unlist(step$said))) == 0 &&
    is.call(step$core) &&
    !step$isIdle &&
    !calledName(step$core) %in% idle &&
    !"opts_chunk" %in% all.names(step$code)
}

# A test draws on its own device, whichever the code opened.
deviceFunctions <- c(
  paste0("dev.", c("new", "off", "set", "hold", "flush")),
  paste0(c("x11", "X11", "pdf", "png", "jpeg", "tiff", "bmp", "svg", "postscript", "cairo_pdf")),
  "graphics.off",
  "devAskNewPage"
)

# The step that step `i` undoes, as `par(old)` does `old <- par(...)`, or detach() attach().
openerOf <- function(steps, i) {
  core <- steps[[i]]$core
  if (!steps[[i]]$isEffect || length(core) != 2 || !is.name(core[[2]])) {
    return(NULL)
  }
  name <- as.character(core[[2]])
  opens <- function(step) {
    if (calledName(core) == "detach") {
      calledName(step$core) == "attach" && name %in% step$reads
    } else {
      name %in% step$sets && calledName(step$core) == calledName(core)
    }
  }
  Position(opens, steps[seq_len(i - 1)], right = TRUE, nomatch = NULL)
}

# The effects that still hold at step `first`, and those from there to `last`.
effectsFor <- function(steps, first, last, draws) {
  heads <- vapply(steps, function(step) calledName(step$core), "")
  effects <- which(field(steps, "isEffect", NA) & field(steps, "isRepeatable", NA))
  effects <- effects[effects < last & (draws | !heads[effects] %in% drawingSettings)]
  closers <- field(steps, "closer", Inf)
  for (opener in which(closers < first)) {
    isUndone <- effects >= opener & effects <= closers[opener] & heads[effects] == heads[opener]
    effects <- setdiff(effects[!isUndone], closers[opener])
  }
  # Some settings last only for their page, and one seed replaces another.
  pageStart <- if (draws) max(0, which(field(steps[seq_len(first - 1)], "drew", NA))) else first
  isBrief <- vapply(
    effects,
    function(i) any(c("new", "usr", "mfg") %in% names(steps[[i]]$core)),
    NA
  )
  lastSeed <- max(0, effects[heads[effects] == "set.seed" & effects < first])
  effects[!(isBrief & effects < pageStart) & !(heads[effects] == "set.seed" & effects < lastSeed)]
}

# Adds the steps that undo a slice's effects, so that they do not reach other tests, and drops a
# seed that nothing uses.
tidySlice <- function(slice, steps) {
  taken <- steps[slice$steps]
  closers <- field(taken, "closer", NA_real_)
  isSeed <- vapply(taken, function(step) calledName(step$code) == "set.seed", NA)
  isUnused <- isSeed & !any(field(taken[!isSeed], "isRandom", NA))
  slice$steps <- sort(union(slice$steps[!isUnused], closers[which(closers > max(slice$steps))]))
  slice
}
