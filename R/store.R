# Puts drawn pages in their directories: see src/rust/engine/src/store/publish.rs. Each output has
# a `dir`, `clean`, the `session` as RDS, its `pages` and its `failures`.
publishOutputs <- function(outputs, settings) {
  noted <- c("name", "job", "label", "source", "lost")
  outputs <- lapply(outputs, function(output) {
    output$pages <- lapply(output$pages, function(page) {
      list(path = page$path, entry = page[names(page) %in% noted])
    })
    output
  })
  engine("publish", outputs, threads = settings$ncpu, activity = "Saving")
}
