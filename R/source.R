# A *source* says what a side draws. One of class "jobSource" is drawn by workers, in any session,
# and needs a method for firstJobs() alone. Any other needs one for drawSide(). If the jobs of a
# call give no figure at all, the source's `whenEmpty` is the error: its class and its message.
newSource <- function(class, ...) structure(list(...), class = class)

# The jobs to start with. A *job* is a list that goes to a worker, with a `name` and a function to
# `run` there: see runJob() in inst/worker/jobs.R. If it has a `group`, that package is attached
# for it, and its pages go in a directory of that name.
firstJobs <- function(source, session) UseMethod("firstJobs")

# What the workers need: see newWorkerNeeds().
workerNeeds <- function(source) UseMethod("workerNeeds")

#' @export
workerNeeds.default <- function(source) newWorkerNeeds()

# Sees each reply first, and may end the call. Otherwise a job's error becomes a failed row.
checkReply <- function(source, reply, job, side) UseMethod("checkReply")

#' @export
checkReply.default <- function(source, reply, job, side) NULL

# The jobs as named functions that draw, for a user's kind of session that runs them itself.
plainFunctions <- function(source) UseMethod("plainFunctions")

#' @export
plainFunctions.default <- function(source) {
  abort(
    "session",
    "These figures cannot be given as plain functions.",
    hint = "Pass `codeFun` to gdiffGenerateOutput() as it is."
  )
}

# Draws a side without workers, and returns what drawSides() does for it.
drawSide <- function(source, side, settings) UseMethod("drawSide")

#' @export
drawSide.jobSource <- function(source, side, settings) drawInCustomSession(side, settings)
