# The jobs of a query's `package`, for each kind in `what`. Its `source` is a directory to use in
# place of the installation. With `tangle`, every vignette is a job with plain `code`.
listPackage <- function(job, setup) {
  query <- job$query
  installed <- find.package(query$package)
  root <- if (is.null(query$source)) installed else query$source
  jobs <- do.call(
    c,
    lapply(query$what, function(what) {
      switch(
        what,
        examples = exampleJobs(query, installed),
        tests = testJobs(file.path(root, "tests"), query$package),
        # As demo() does, these run without the files beside them.
        demos = lapply(
          scriptJobs(file.path(root, "demo"), "demo"),
          `[`,
          c("name", "names", "code")
        ),
        vignettes = vignetteJobs(root, isTRUE(query$tangle))
      )
    })
  )
  # Two help pages can claim one name, and so can a script and a test file.
  claims <- lapply(jobs, `[[`, "names")
  owners <- rep(seq_along(jobs), lengths(claims))
  claims <- split(make.unique(as.character(unlist(claims)), "-"), owners)
  names <- make.unique(vapply(jobs, `[[`, "", "name"), "-")
  for (i in seq_along(jobs)) {
    jobs[[i]]$name <- paste(c(job$name, names[i]), collapse = "/")
    jobs[[i]]$names <- claims[[i]]
    jobs[[i]]$group <- job$group
  }
  list(jobs = jobs)
}

exampleJobs <- function(query, path) {
  pages <- if (dir.exists(file.path(path, "man"))) {
    tools::Rd_db(dir = path)
  } else {
    tools::Rd_db(query$package, lib.loc = dirname(path))
  }
  namespace <- asNamespace(query$package)
  exports <- getNamespaceExports(namespace)
  jobs <- lapply(unname(pages), function(page) {
    tags <- vapply(page, attr, "", "Rd_tag")
    field <- function(tag) {
      vapply(page[tags == tag], function(x) paste(unlist(x), collapse = ""), "")
    }
    aliases <- unique(trimws(field("\\alias")))
    if (!"\\examples" %in% tags || !is.null(query$topic) && !query$topic %in% aliases) {
      return(NULL)
    }
    topic <- trimws(field("\\name"))
    functions <- Filter(
      function(name) is.function(get(name, namespace)),
      intersect(aliases, exports)
    )
    names <- c(
      query$name,
      if (is.null(query$name)) {
        if (length(functions)) functions else topic
      }
    )
    list(name = topic, names = names, code = exampleCode(page))
  })
  Filter(Negate(is.null), jobs)
}

exampleCode <- function(page) {
  # Most examples have no markup and no escapes, and Rd2ex() would take half the time of listing.
  section <- page[[match("\\examples", vapply(page, attr, "", "Rd_tag"))]]
  text <- enc2utf8(paste(unlist(section), collapse = ""))
  if (all(vapply(section, attr, "", "Rd_tag") == "RCODE") && !grepl("\\\\[%{lv]", text)) {
    return(c(strsplit(text, "\n", fixed = TRUE)[[1]], ""))
  }
  file <- tempfile()
  on.exit(unlink(file))
  tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = TRUE)
  if (file.exists(file)) readText(file) else ""
}

scriptJobs <- function(dir, prefix, files = list.files(dir, "[.][Rr]$", full.names = TRUE)) {
  lapply(files, function(file) {
    name <- paste0(prefix, "-", withoutSuffix(file))
    list(name = name, names = name, code = readText(file), files = dir)
  })
}

# R Markdown and Quarto are knitted. Any other vignette runs as the script that R makes of it.
vignetteJobs <- function(root, tangle) {
  hasSources <- dir.exists(file.path(root, "vignettes"))
  dir <- file.path(root, if (hasSources) "vignettes" else "doc")
  # A document without such a line is the child of another.
  isVignette <- function(file) {
    any(grepl("\\\\Vignette(Index|Engine)", readText(file), useBytes = TRUE))
  }
  files <- list.files(dir, "[.]([Rrq]md|[RrSs](nw|tex)|R(html|rst)|rsp)$", full.names = TRUE)
  documents <- if (!tangle) Filter(isVignette, grep("md$", files, value = TRUE))
  scripts <- if (!hasSources) {
    list.files(dir, "[.][Rr]$", full.names = TRUE)
  } else if (tangle || !all(endsWith(files, "md"))) {
    tangleVignettes(root, except = basename(as.character(documents)))
  }
  scripts <- scripts[
    !withoutSuffix(as.character(scripts)) %in% withoutSuffix(as.character(documents))
  ]
  c(
    scriptJobs(dir, "vignette", scripts),
    lapply(documents, function(file) documentJob(file, paste0("vignette-", withoutSuffix(file))))
  )
}

tangleVignettes <- function(root, except) {
  vignettes <- tools::pkgVignettes(dir = root)
  dir.create(tangled <- tempfile())
  file.copy(list.files(vignettes$dir, full.names = TRUE), tangled, recursive = TRUE)
  home <- setwd(tangled)
  on.exit(setwd(home))
  for (i in which(!basename(vignettes$docs) %in% except)) {
    tangle <- tools::vignetteEngine(vignettes$engines[i])$tangle
    tangle(basename(vignettes$docs[i]), quiet = TRUE, encoding = "UTF-8")
  }
  Filter(file.exists, file.path(tangled, paste0(vignettes$names, ".R")))
}
