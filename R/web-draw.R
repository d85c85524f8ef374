# Draws a side whose source is `shots`.
#' @export
drawSide.webSource <- function(source, side, settings) {
  if (!identical(class(side$session), class(currentSession()))) {
    abort(
      "session",
      "A web page is drawn by a browser on this machine, not in another session.",
      hint = "Leave out `session`. To compare two set-ups, run gdiffOutput() in each."
    )
  }
  browser <- settings$browser
  info <- describeThisSession()
  hasLogin <- any(lengths(lapply(source$shots, `[[`, "login")) > 0)
  info$browser <- browser$connect(hasLogin)$Browser$getVersion(timeout_ = 60)$product
  shots <- serveObjects(source$shots, side, settings, environment())
  outcomes <- runShots(browser, shots, settings, side$stage, takeShot)

  jobs <- field(shots, "job")
  failed <- which(!is.na(field(outcomes, "error")))
  failed <- failed[!duplicated(jobs[failed])]
  failures <- Map(shots[failed], outcomes[failed], f = function(shot, outcome) {
    message <- paste0(outcome$error, " (viewport ", shot$viewport, ")")
    list(job = shot$job, label = shot$label, message = message)
  })
  pages <- Map(
    shots,
    outcomes,
    fileStems(field(shots, "title")),
    f = function(shot, outcome, stem) {
      name <- pageName(stem, shot$number, sub(".*[.]", ".", outcome$path))
      c(outcome, list(name = name, job = shot$job, label = shot$label))
    }
  )
  list(pages = pages[!jobs %in% jobs[failed]], failures = failures, info = info)
}
