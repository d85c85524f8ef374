# Calls the job's function, `run(job, setup)`, which returns any of:
#   figures   what it drew: see drawOne()
#   failures  each with the name of a `job`, and a `message`
#   jobs      more jobs to run
runJob <- function(job, setup) {
  c(workerFunction(job$run)(job, setup), list(packages = loadedNamespaces()))
}

# Draws the job's `figure` or `code`, whose pages are filed under each of its `names`.
drawOne <- function(job, setup) {
  list(figures = list(c(job[c("name", "names", "stem")], drawJob(job, setup)["openings"])))
}

# The jobs of a `package`, for each kind in `what`.
listPackage <- function(job, setup) {
  query <- job$query
  installed <- find.package(query$package)
  root <- if (is.null(query$source)) installed else query$source
  finders <- list(
    examples = function() exampleJobs(query, installed),
    tests = function() scriptJobs(file.path(root, "tests"), "test"),
    # As demo() does, these run without the files beside them.
    demos = function() {
      lapply(scriptJobs(file.path(root, "demo"), "demo"), `[`, c("name", "names", "code"))
    },
    vignettes = function() vignetteJobs(root)
  )
  jobs <- do.call(c, lapply(query$what, function(what) finders[[what]]()))
  # Two help pages can claim one name.
  names <- lapply(jobs, `[[`, "names")
  distinct <- split(
    make.unique(as.character(unlist(names)), "-"),
    rep(seq_along(jobs), lengths(names))
  )
  list(jobs = Map(function(job, names) replace(job, "names", list(names)), jobs, unname(distinct)))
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
  file <- tempfile()
  on.exit(unlink(file))
  tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = TRUE)
  if (file.exists(file)) readLines(file, encoding = "UTF-8", warn = FALSE) else ""
}

scriptJobs <- function(dir, prefix, files = list.files(dir, "[.][Rr]$", full.names = TRUE)) {
  lapply(files, function(file) {
    name <- paste0(prefix, "-", tools::file_path_sans_ext(basename(file)))
    list(
      name = name,
      names = name,
      code = readLines(file, encoding = "UTF-8", warn = FALSE),
      files = dir
    )
  })
}

vignetteJobs <- function(root) {
  sources <- file.path(root, "vignettes")
  if (!dir.exists(sources)) {
    return(scriptJobs(file.path(root, "doc"), "vignette"))
  }
  vignettes <- tools::pkgVignettes(dir = root)
  dir.create(tangled <- tempfile())
  file.copy(list.files(sources, full.names = TRUE), tangled, recursive = TRUE)
  setwd(tangled)
  for (i in seq_along(vignettes$docs)) {
    tangle <- tools::vignetteEngine(vignettes$engines[i])$tangle
    tangle(basename(vignettes$docs[i]), quiet = TRUE, encoding = "UTF-8")
  }
  scripts <- file.path(tangled, paste0(vignettes$names, ".R"))
  scriptJobs(sources, "vignette", scripts[file.exists(scripts)])
}
