# Calls the job's function, `run(job, setup)`, which returns any of:
#   figures   what it drew: see drawOne()
#   images    files that it found ready: each with a job's `name`, `names`, `suffix` and `bytes`
#   failures  each with the name of a `job`, and a `message`
#   jobs      more jobs to run
runJob <- function(job, setup) {
  c(workerFunction(job$run)(job, setup), list(packages = loadedNamespaces()))
}

# Draws the job's `figure` or `code`, whose pages are filed under each of its `names`.
drawOne <- function(job, setup) {
  list(figures = list(c(job[c("name", "names", "stem")], drawJob(job, setup)["openings"])))
}

# Gathers the results of a job that has *parts*, such as chunks or tests. A part is named
# "<job>/<part>" and can fail alone. Its pages are filed under "<job's names>-<title>".
newResults <- function(job, setup) {
  results <- list()
  # What one part defines, the next may use.
  setup$keepsVariables <- TRUE
  add <- function(kind, x) results[[kind]] <<- c(results[[kind]], list(x))
  partName <- function(part) paste(c(job$name, chartr("/", " ", part)), collapse = "/")
  about <- function(part, title) list(name = partName(part), names = paste0(job$names, "-", title))
  list(
    draw = function(part, title, figure, devices = setup$devices) {
      one <- c(about(part, title), list(figure = figure, stem = job$stem, prefix = job$prefix))
      setup$devices <- devices
      add("figures", withCompiler(0, drawOne(one, setup))$figures[[1]])
    },
    keep = function(part, title, path) {
      suffix <- paste0(".", tolower(tools::file_ext(path)))
      bytes <- readBin(path, "raw", file.size(path))
      add("images", c(about(part, title), list(suffix = suffix, bytes = bytes)))
    },
    fail = function(part, message) {
      # The first failure is the cause of any others.
      if (!partName(part) %in% lapply(results$failures, `[[`, "job")) {
        add("failures", list(job = partName(part), message = message))
      }
    },
    all = function() results
  )
}

# Users' code runs with R's compiler as it was. The worker's own is quicker without.
withCompiler <- function(level, code) {
  if (!is.null(level)) {
    before <- compiler::enableJIT(level)
    on.exit(compiler::enableJIT(before))
  }
  code
}

readText <- function(path) readLines(path, encoding = "UTF-8", warn = FALSE)

withoutSuffix <- function(path) tools::file_path_sans_ext(basename(path))
