# Sets knitr's hooks so that the chunks' figures and failures go to `results`.
watchChunks <- function(results, setup) {
  fail <- function(label, ...) results$fail(label, paste0("chunk '", label, "': ", ...))
  dir.create(scratch <- tempfile("plots"))
  showImage <- imageHook(results, fail, scratch)
  evaluate <- NULL
  # Every chunk has the option `purl`, so this hook sees them all.
  knitr::opts_hooks$set(purl = function(chunk) {
    # The document may have set hooks of its own since the last chunk.
    if (!identical(current <- knitr::knit_hooks$get("evaluate"), evaluate)) {
      evaluate <<- evaluateHook(current, fail, setup)
    }
    knitr::knit_hooks$set(evaluate = evaluate, plot = showImage)
    redirectChunk(chunk, setup$devices[[1]], scratch)
  })
  catchPlots(results, fail, setup)
  catchOtherErrors(results, fail)
}

# Has a chunk run afresh on `device`, so that its text is measured as it will be drawn.
redirectChunk <- function(chunk, device, scratch) {
  given <- as.list(chunk$dev.args)
  given <- c(unlist(unname(given[intersect(chunk$dev[1], names(given))]), FALSE), given)
  style <- as.list(given[intersect(names(given), c("pointsize", "bg", "family"))])
  options(device = function(width = chunk$fig.width[1], height = chunk$fig.height[1], ...) {
    name <- file.path(gsub("%", "%%", scratch, fixed = TRUE), "plot")
    sizedDevice(device, c(style, list(width = width, height = height)))$open(name)
    grDevices::dev.control("enable")
  })
  # For a `dev` of "pdf", knitr records on the default device.
  ours <- list(cache = FALSE, dev = "pdf", fig.ext = "pdf", fig.path = file.path(scratch, ""))
  chunk[c(names(ours), "gdiff.style")] <- c(ours, list(style))
  chunk[c("dev.args", "fig.process", "crop")] <- NULL
  chunk
}

# The device, to be opened with those of some `arguments` that it takes.
sizedDevice <- function(device, arguments) {
  open <- device$open
  takes <- names(formals(open))
  if (!all(c("width", "height") %in% takes)) {
    return(device)
  }
  arguments <- arguments[names(arguments) %in% takes | "..." %in% takes]
  device$open <- function(name) do.call(open, c(list(name), arguments))
  device
}

# Marks a chunk's plots for catchPlots(). An error that would stop the document fails the chunk.
evaluateHook <- function(evaluate, fail, setup) {
  force(evaluate)
  function(..., stop_on_error) {
    label <- as.character(knitr::opts_current$get("label"))
    style <- knitr::opts_current$get("gdiff.style")
    # 2 raises an error, and 1 returns it. Any less is a chunk that may show errors.
    output <- withCompiler(
      setup$compilerLevel,
      evaluate(..., stop_on_error = min(stop_on_error, 1))
    )
    error <- if (stop_on_error == 2) Find(function(x) inherits(x, "error"), output)
    if (!is.null(error)) {
      fail(label, conditionMessage(error))
      return(list())
    }
    for (i in which(vapply(output, inherits, NA, "recordedplot"))) {
      class <- union("gdiffChunkPlot", class(output[[i]]))
      output[[i]] <- structure(output[[i]], class = class, label = label, style = style)
    }
    output
  }
}

# knitr saves a plot by printing it on a device of the chunk's size.
catchPlots <- function(results, fail, setup) {
  registerS3method("print", "gdiffChunkPlot", envir = baseenv(), function(x, ...) {
    size <- round(grDevices::dev.size("in"), 6)
    arguments <- c(attr(x, "style"), list(width = size[1], height = size[2]))
    label <- attr(x, "label")
    replay <- function() invisible(grDevices::replayPlot(x))
    tryCatch(
      results$draw(label, label, replay, lapply(setup$devices, sizedDevice, arguments)),
      error = function(error) fail(label, conditionMessage(error))
    )
  })
}

# Keeps the files that a chunk shows, as with include_graphics().
imageHook <- function(results, fail, scratch) {
  home <- getwd()
  options(knitr.graphics.error = FALSE, knitr.graphics.rel_path = FALSE)
  function(path, chunk) {
    if (startsWith(path, scratch) && endsWith(path, ".pdf")) {
      return("")
    }
    places <- c(file.path(c(home, knitr::opts_knit$get("root.dir")), path), path)
    found <- Find(function(path) utils::file_test("-f", path), places)
    # A plot that is shown again through fig_chunk() was never saved there.
    isPlot <- any(startsWith(
      path,
      paste0(knitr::opts_chunk$get("fig.path"), knitr::all_labels(), "-")
    ))
    if (!is.null(found)) {
      results$keep(chunk$label, paste0(chunk$label, ".included"), found)
    } else if (!isPlot && !grepl("^[a-z]+://|^data:", path)) {
      fail(chunk$label, "cannot find '", path, "'")
    }
    ""
  }
}

# Inline code, and chunks in other languages.
catchOtherErrors <- function(results, fail) {
  evaluateInline <- knitr::knit_hooks$get("evaluate.inline")
  knitr::knit_hooks$set(evaluate.inline = function(code, ...) {
    tryCatch(evaluateInline(code, ...), error = function(error) {
      results$fail("inline code", sprintf("`r %s`: %s", code, conditionMessage(error)))
      ""
    })
  })
  knitr::knit_engines$set(lapply(knitr::knit_engines$get(), function(engine) {
    function(options) {
      tryCatch(engine(options), error = function(error) {
        fail(options$label, trimws(paste(options$engine, "failed.", conditionMessage(error))))
        ""
      })
    }
  }))
}
