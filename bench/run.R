# Times gdiff beside its peers, in one run: Rscript bench/run.R [SEED] [PART...]
#
# Each part is a file here that ends in a table of measures. GDIFF_BENCH_INPUTS names
# a directory of other inputs, laid out as inputs.R makes them.

library(gdiff)

arguments <- commandArgs(trailingOnly = TRUE)
seed <- as.integer(c(arguments, 1)[1])
parts <- arguments[-1]
if (length(parts) == 0) {
  parts <- c(
    "png",
    "vector",
    "metrics",
    "drawing",
    "projects",
    "record",
    "snapshots",
    "scale",
    "report",
    "web"
  )
}
bench <- normalizePath("bench")
work <- normalizePath(".work")
source(file.path(bench, "inputs.R"))
source(file.path(bench, "peers.R"))

elapsed <- function(run) {
  start <- Sys.time()
  run()
  as.numeric(Sys.time() - start, units = "secs")
}

fastest <- function(run, times = 3) min(replicate(times, elapsed(run)))

# The least time of each, taking turns, so that a slow spell of the machine falls on both.
race <- function(ours, theirs, times) {
  force(c(ours, theirs))
  apply(replicate(times, c(elapsed(ours), elapsed(theirs))), 1, min)
}

measure <- function(path, beside, ours, theirs, goal) data.frame(path, beside, ours, theirs, goal)

raced <- function(path, beside, times, goal) measure(path, beside, times[1], times[2], goal)

compareWorkload <- function(name, ...) {
  gdiffCompare(file.path(workload(name), "control"), file.path(workload(name), "test"), name, ...)
}

forBrowser <- if (!nzchar(system.file(package = "chromote"))) intersect(parts, c("report", "web"))

for (part in setdiff(parts, forBrowser)) {
  rows <- withr::with_tempdir(source(file.path(bench, paste0(part, ".R")), local = new.env())$value)
  ratio <- rows$theirs / rows$ours
  cat(
    sep = "",
    sprintf(
      "| %s | %.3g s | %s | %.3g s | %s | %s |\n",
      rows$path,
      rows$ours,
      rows$beside,
      rows$theirs,
      ifelse(ratio >= 1, sprintf("%.1fx as fast", ratio), sprintf("%.2f times as long", 1 / ratio)),
      rows$goal
    )
  )
}

if (length(forBrowser) > 0 && nzchar(Sys.getenv("GDIFF_TEST_R"))) {
  quit(status = system2("tools/newer-r.sh", c("Rscript", "bench/run.R", seed, forBrowser)))
} else if (length(forBrowser) > 0) {
  message("Skipped ", toString(forBrowser), ": this R has no chromote, and GDIFF_TEST_R is not set")
}
