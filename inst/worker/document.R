# `params` override those of the document's header.
documentJob <- function(path, name, params = list()) {
  path <- file.path(normalizePath(dirname(path), "/"), basename(path))
  list(name = name, names = name, run = "knitDocument", document = path, params = params)
}

# knitr runs the chunks and chooses which plots to keep. Each is then replayed on the devices, as
# knitr would on its own.
knitDocument <- function(job, setup) {
  file <- enterCopyOf(job$document, job$contents)
  lines <- readDocument(file)
  header <- readHeader(lines, file)
  results <- newResults(job, setup)
  knitr::pat_md()
  knitr::render_markdown()
  knitr::opts_knit$set(header$knitOptions)
  knitr::opts_chunk$set(header$chunkOptions)
  if (isQuarto(file)) {
    # Quarto draws these itself.
    knitr::knit_engines$set(sapply(c("mermaid", "dot", "ojs"), function(name) function(...) ""))
  }
  takeOverDevices(setup$devices[[1]])
  catchFailures(results, setup)
  catchPlots(results, setup)
  catchImages(results)

  set.seed(setup$seed)
  params <- documentParams(header$params, job$params)
  if (length(params) > 0) {
    assign("params", params, globalenv())
  }
  unlink(file)
  writeLines(lines, file, useBytes = TRUE)
  tryCatch(
    knitr::knit(file, tempfile(), quiet = TRUE, envir = globalenv(), encoding = "UTF-8"),
    error = function(error) results$fail(NULL, conditionMessage(error))
  )
  results$all()
}

chunkLabel <- function() as.character(knitr::opts_current$get("label"))

# Has every chunk run afresh on `device`, so that its text is measured as it will be drawn.
takeOverDevices <- function(device) {
  dir.create(scratch <- tempfile("plots"))
  # Every chunk has the option `cache`, so this hook sees them all.
  knitr::opts_hooks$set(cache = function(chunk) {
    given <- as.list(chunk$dev.args)
    given <- if (is.list(given[[chunk$dev[1]]])) given[[chunk$dev[1]]] else given
    style <- given[intersect(names(given), c("pointsize", "bg", "family"))]
    options(device = function(width = chunk$fig.width[1], height = chunk$fig.height[1], ...) {
      name <- file.path(gsub("%", "%%", scratch, fixed = TRUE), "plot")
      sizedDevice(device, c(style, list(width = width, height = height)))$open(name)
    })
    # For a `dev` of "pdf", knitr records on the default device.
    ours <- list(cache = FALSE, dev = "pdf", fig.ext = "pdf", fig.path = file.path(scratch, ""))
    chunk[c(names(ours), "gdiff.style")] <- c(ours, list(style))
    chunk[c("dev.args", "fig.process", "crop")] <- NULL
    chunk
  })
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

# Notes each error that would stop the document, and lets knitting go on.
catchFailures <- function(results, setup) {
  evaluate <- knitr::knit_hooks$get("evaluate")
  evaluateInline <- knitr::knit_hooks$get("evaluate.inline")
  knitr::knit_hooks$set(
    evaluate = function(..., stop_on_error) {
      label <- chunkLabel()
      style <- knitr::opts_current$get("gdiff.style")
      # 2 raises an error, and 1 returns it. Any less is a chunk that may show errors.
      output <- withCompiler(
        setup$compilerLevel,
        evaluate(..., stop_on_error = min(stop_on_error, 1))
      )
      error <- if (stop_on_error == 2) Find(function(x) inherits(x, "error"), output)
      if (!is.null(error)) {
        results$fail(label, sprintf("chunk '%s': %s", label, conditionMessage(error)))
        return(list())
      }
      output[] <- lapply(output, function(x) {
        if (inherits(x, "recordedplot")) markPlot(x, label, style) else x
      })
      output
    },
    evaluate.inline = function(code, ...) {
      tryCatch(evaluateInline(code, ...), error = function(error) {
        results$fail("inline code", sprintf("`r %s`: %s", code, conditionMessage(error)))
        ""
      })
    }
  )
}

markPlot <- function(plot, label, style) {
  structure(plot, class = c("gdiffChunkPlot", class(plot)), label = label, style = style)
}

# knitr saves a plot by printing it on a device of the chunk's size.
catchPlots <- function(results, setup) {
  registerS3method("print", "gdiffChunkPlot", envir = baseenv(), function(x, ...) {
    size <- round(grDevices::dev.size("in"), 6)
    arguments <- c(attr(x, "style"), list(width = size[1], height = size[2]))
    label <- attr(x, "label")
    replay <- function() invisible(grDevices::replayPlot(x))
    tryCatch(
      results$draw(label, label, replay, lapply(setup$devices, sizedDevice, arguments)),
      error = function(error) {
        results$fail(label, sprintf("chunk '%s': %s", label, conditionMessage(error)))
      }
    )
  })
}

# A chunk may also show a file, as with include_graphics().
catchImages <- function(results) {
  home <- getwd()
  options(knitr.graphics.error = FALSE, knitr.graphics.rel_path = FALSE)
  knitr::knit_hooks$set(plot = function(path, chunk) {
    # Plots are already drawn, also those that a later chunk shows again with fig_chunk().
    plots <- Filter(nzchar, c(chunk$fig.path, knitr::opts_chunk$get("fig.path")))
    found <- Filter(file.exists, file.path(c(home, knitr::opts_knit$get("root.dir")), path))
    found <- c(found, Filter(file.exists, path))
    if (length(found) > 0 && !(startsWith(path, plots[1]) && endsWith(path, ".pdf"))) {
      results$keep(chunk$label, paste0(chunk$label, ".included"), found[1])
    } else if (!any(startsWith(path, plots)) && !grepl("^[a-z]+://|^data:", path)) {
      results$fail(chunk$label, sprintf("chunk '%s': cannot find '%s'", chunk$label, path))
    }
    ""
  })
}
