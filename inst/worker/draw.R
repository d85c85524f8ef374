# Draws a job on each device. Returns the files of each opening of a device: in directories
# that start with `job$prefix` if the caller can read them, and otherwise as their bytes.
drawJob <- function(job, setup) {
  prefix <- job$prefix
  if (is.null(prefix)) {
    dir.create(dir <- tempfile("pages"))
    on.exit(unlink(dir, recursive = TRUE))
    prefix <- file.path(dir, "job")
  }
  job <- unpack(job)
  devices <- unpack(setup)$devices
  openings <- lapply(seq_along(devices), function(i) {
    drawOn(devices[[i]], paste0(prefix, "-", i), job, setup)
  })
  if (is.null(job$prefix)) {
    openings <- lapply(openings, lapply, function(opening) {
      paths <- file.path(opening$dir, opening$files)
      c(opening, list(bytes = lapply(paths, function(path) readBin(path, "raw", file.size(path)))))
    })
  }
  list(openings = openings, packages = loadedNamespaces())
}

# The user's objects travel as bytes, because reading them loads the packages that
# they refer to, and that has to wait for the libraries to be set.
unpack <- function(x) {
  if (is.null(x$packed)) {
    return(x)
  }
  contents <- unserialize(x$packed)
  resolve <- function(value) {
    if (inherits(value, "gdiffReference")) get(value$name, asNamespace(value$package)) else value
  }
  list2env(lapply(contents$globals, resolve), globalenv())
  c(x, lapply(contents$objects, resolve))
}

# With `setup$keepsVariables`, what the figure assigns in the workspace is not undone.
drawOn <- function(device, prefix, job, setup) {
  canvas <- newCanvas(device, prefix, job$stem)
  on.exit(canvas$release())
  restore <- saveState(isTRUE(setup$keepsVariables))
  on.exit(restore(), add = TRUE, after = FALSE)
  openings <- NULL
  on.exit(if (is.null(openings)) try(canvas$close(), silent = TRUE), add = TRUE, after = FALSE)
  if (!is.null(job$code)) {
    enterScratch(job$files)
  }
  canvas$open()
  do.call(RNGkind, as.list(rep("default", length(RNGkind()))))
  set.seed(setup$seed)
  if (!is.null(setup$compilerLevel)) {
    compiler::enableJIT(setup$compilerLevel)
  }
  if (is.null(job$code)) {
    drawFigure(job$figure)
  } else {
    runCode(job$code)
  }
  if (!is.null(setup$compilerLevel)) {
    compiler::enableJIT(0)
  }
  openings <- canvas$close()
  openings
}

enterScratch <- function(files) {
  dir.create(scratch <- tempfile("scratch"))
  if (!is.null(files)) {
    contents <- list.files(files, all.files = TRUE, full.names = TRUE, no.. = TRUE)
    file.copy(contents, scratch, recursive = TRUE, copy.mode = FALSE)
  }
  setwd(scratch)
}

# As at the console: in the workspace, with visible values printed.
runCode <- function(code) {
  before <- ls(globalenv(), all.names = TRUE)
  on.exit(rm(list = setdiff(ls(globalenv(), all.names = TRUE), before), envir = globalenv()))
  for (expression in parse(text = code, keep.source = FALSE, encoding = "UTF-8")) {
    result <- withVisible(eval(expression, globalenv()))
    if (result$visible) {
      if (isS4(result$value)) methods::show(result$value) else print(result$value)
    }
  }
}

drawFigure <- function(figure) {
  result <- if (is.function(figure)) withVisible(figure()) else list(value = figure, visible = TRUE)
  value <- result$value
  if (!result$visible || !is.object(value)) {
    return()
  }
  if (inherits(value, c("grob", "gList"))) {
    if (!is.function(figure)) {
      grid::grid.newpage()
    }
    grid::grid.draw(value)
  } else if (inherits(value, c("htmlwidget", "gdiffWebPage"))) {
    stop("it returned a web page. Pass the widget or the webPage() itself, not a function")
  } else if (!inherits(value, c("data.frame", "shiny.appobj"))) {
    # Any class may draw when it is printed, so only the text is dropped.
    if (inherits(value, "trellis")) {
      loadNamespace("lattice")
    }
    utils::capture.output(print(value))
  }
}
