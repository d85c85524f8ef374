# `params` override those of the document's header.
documentJob <- function(path, name, params = list()) {
  path <- file.path(normalizePath(dirname(path), "/"), basename(path))
  list(name = name, names = name, run = "knitDocument", document = path, params = params)
}

# knitr runs the chunks and chooses which plots to keep. Each is then replayed on the devices, as
# knitr would on its own.
knitDocument <- function(job, setup) {
  # Documents are in UTF-8, and a session over ssh or in a container often is not.
  if (!l10n_info()$`UTF-8`) {
    Find(function(name) nzchar(Sys.setlocale("LC_CTYPE", name)), c("C.UTF-8", "en_US.UTF-8"))
  }
  file <- enterCopyOf(job$document, job$contents)
  lines <- readDocument(file)
  header <- readHeader(lines, file)
  results <- newResults(job, setup)
  knitr::pat_md()
  knitr::render_markdown()
  knitr::opts_knit$set(header$knitOptions)
  knitr::opts_chunk$set(header$chunkOptions)
  watchChunks(results, setup)
  if (isQuarto(file)) {
    # Quarto draws these itself.
    knitr::knit_engines$set(sapply(c("mermaid", "dot", "ojs"), function(name) function(...) ""))
  }

  set.seed(setup$seed)
  params <- documentParams(header$params, job$params)
  if (length(params) > 0) {
    assign("params", params, globalenv())
  }
  unlink(file)
  writeLines(lines, file, useBytes = TRUE)
  place <- NULL
  notePlace <- function(message) {
    text <- trimws(conditionMessage(message))
    if (startsWith(text, "Quitting from")) place <<- sub("Quitting from", "at", text)
  }
  tryCatch(
    withCallingHandlers(
      knitr::knit(file, tempfile(), quiet = TRUE, envir = globalenv(), encoding = "UTF-8"),
      message = notePlace
    ),
    error = function(error) {
      results$fail(NULL, paste(c(conditionMessage(error), place), collapse = ", "))
    }
  )
  results$all()
}
