isQuarto <- function(file) grepl("[.]qmd$", file, ignore.case = TRUE)

# The document's lines, with those of the files that Quarto would include.
readDocument <- function(file, expands = isQuarto(file), depth = 0) {
  lines <- readText(file)
  if (!all(validUTF8(lines))) {
    stop(basename(file), " is not in UTF-8. Save it in that encoding")
  }
  if (depth > 20) {
    stop(basename(file), " includes itself")
  }
  lines <- as.list(sub(paste0("^", intToUtf8(0xFEFF)), "", lines))
  include <- "^\\s*[{][{]<\\s*include\\s+[\"']?(.*?)[\"']?\\s*>[}][}]\\s*$"
  for (i in if (expands) grep(include, lines, perl = TRUE)) {
    # Its path starts from the main document or, after a slash, from the project.
    path <- sub("^/", paste0(quartoProject(), "/"), sub(include, "\\1", lines[[i]], perl = TRUE))
    if (!file.exists(path)) {
      stop("cannot find the included file '", path, "'")
    }
    lines[[i]] <- readDocument(path, TRUE, depth + 1)
  }
  as.character(unlist(lines))
}

# What the header says about knitting: `params`, `chunkOptions` and `knitOptions`.
readHeader <- function(lines, file) {
  fences <- grep("^(---|[.]{3})\\s*$", lines)
  hasHeader <- length(fences) > 1 && !any(nzchar(trimws(lines[seq_len(fences[1] - 1)])))
  text <- if (hasHeader) lines[fences[1]:fences[2]]
  header <- parseYaml(text[-c(1, length(text))])
  found <- if (isQuarto(file)) quartoHeader(header, lines) else rmarkdownHeader(header, text)
  size <- defaultSizes[[found$format]]
  if (is.null(size)) {
    size <- c(7, 5)
  }
  target <- if (grepl("pdf|latex|beamer", found$format)) {
    "latex"
  } else if (grepl("word|docx", found$format)) {
    "docx"
  } else {
    "html"
  }
  defaults <- list(
    fig.width = size[1],
    fig.height = size[2],
    error = FALSE,
    screenshot.force = FALSE
  )
  list(
    params = found$params,
    chunkOptions = utils::modifyList(defaults, Filter(length, found$chunkOptions)),
    knitOptions = c(list(rmarkdown.pandoc.to = target), found$knitOptions)
  )
}

# The formats whose figures are not 7 by 5 inches.
defaultSizes <- list(
  html_vignette = c(3, 3),
  pdf_document = c(6.5, 4.5),
  word_document = c(5, 4),
  pdf = c(5.5, 3.5),
  docx = c(5, 4)
)

parseYaml <- function(lines) {
  # YAML 1.1 would take a name such as `n` or `y` for a logical.
  flag <- function(value) function(text) if (tolower(text) %in% c("y", "n")) text else value
  handlers <- list("bool#yes" = flag(TRUE), "bool#no" = flag(FALSE))
  parsed <- yaml::yaml.load(paste(lines, collapse = "\n"), handlers = handlers, eval.expr = TRUE)
  if (is.list(parsed)) parsed else list()
}

# The `name` and `options` of the first of a header's output formats.
firstFormat <- function(formats) {
  name <- c(names(formats), unlist(formats), "html")[1]
  options <- if (is.list(formats) && length(formats) > 0) formats[[1]]
  list(name = sub(".*::", "", name), options = if (is.list(options)) options else list())
}

rmarkdownHeader <- function(header, text) {
  format <- firstFormat(header[["output"]])
  list(
    format = format$name,
    params = if (!is.null(header[["params"]])) lapply(knitr::knit_params(text), `[[`, "value"),
    chunkOptions = list(
      fig.width = format$options$fig_width,
      fig.height = format$options$fig_height
    )
  )
}

quartoHeader <- function(header, lines) {
  shared <- lapply(quartoSettings("."), function(file) parseYaml(readText(file)))
  header <- Reduce(utils::modifyList, c(shared, list(header)))
  hasChunks <- function(language) any(grepl(paste0("^[\t >]*```+\\s*[{]", language), lines))
  engine <- c(header[["engine"]], if (hasChunks("[rR]\\b") || !hasChunks("(python|julia)")) "knitr")
  if (!identical(engine[[1]], "knitr")) {
    stop("this document does not use knitr, so gdiff cannot run it")
  }
  format <- firstFormat(header[["format"]])
  header <- utils::modifyList(header, format$options)
  # Each of these may also be a plain `true`.
  header[c("knitr", "execute")] <- lapply(header[c("knitr", "execute")], function(x) {
    if (is.list(x)) x else list()
  })
  given <- c(
    header[["knitr"]]$opts_chunk,
    header[["execute"]],
    header[startsWith(as.character(names(header)), "fig-")]
  )
  names(given) <- chartr("-", ".", as.character(names(given)))
  given <- given[!duplicated(names(given))]
  inProject <- identical(header[["project"]][["execute-dir"]], "project")
  list(
    format = format$name,
    params = lapply(header[["params"]], function(x) if ("value" %in% names(x)) x[["value"]] else x),
    chunkOptions = given[!names(given) %in% c("echo", "warning", "output")],
    knitOptions = c(if (inProject) list(root.dir = quartoProject()), header[["knitr"]]$opts_knit)
  )
}

quartoProject <- function() normalizePath(dirname(c(quartoSettings("."), "./file")[1]), "/")

# The files in which a project has settings for the documents of `dir`, relative to it. The
# project's own comes first.
quartoSettings <- function(dir) {
  ups <- pathsUp(dir)
  exists <- function(paths) file.exists(file.path(dir, paths))
  top <- match(TRUE, exists(paste0(ups, "_quarto.yml")))
  if (!is.na(top)) {
    Filter(exists, c(paste0(ups[top], "_quarto.yml"), paste0(ups[top:1], "_metadata.yml")))
  }
}

documentParams <- function(declared, given) {
  unknown <- setdiff(names(given), names(declared))
  if (length(unknown) > 0) {
    stop("the document's header declares no parameter '", unknown[1], "'")
  }
  declared[names(given)] <- given
  declared
}
