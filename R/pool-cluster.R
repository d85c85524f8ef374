# The nodes' own connections carry requests and files.
#' @export
startPool.gdiffClusterSession <- function(session, setup, size, stage) {
  cluster <- session$cluster
  # Other kinds of node run threads or MPI, which do not survive a fork.
  setup$mayFork <- all(vapply(cluster, function(node) startsWith(class(node)[1], "SOCK"), NA)) &&
    length(setup$libPaths) == 0
  visit <- standalone(
    formals(function(request, setup, source) NULL),
    bquote(c(.(workerCall())$visit(request, setup, source), ticket = request$ticket))
  )
  newPool(session, length(cluster), function(queue) {
    # Batches bound the pages in memory, and let the progress bar move.
    batch <- Filter(length, replicate(16 * length(cluster), queue$take(), simplify = FALSE))
    tickets <- as.list(paste(basename(tempfile()), seq_along(batch)))
    marked <- Map(c, batch, ticket = tickets)
    replies <- tryCatch(
      parallel::clusterApplyLB(cluster, marked, visit, setup, workerSource),
      error = function(error) {
        cause <- conditionMessage(error)
        sessionFailed(session, paste0("a node has stopped or cannot be reached (", cause, ")."))
      }
    )
    # An interrupted run leaves replies unread, which would pass for this run's.
    if (!identical(lapply(replies, function(reply) if (is.list(reply)) reply$ticket), tickets)) {
      problem <- "its nodes are still answering an interrupted call. Make a new cluster."
      sessionFailed(session, problem)
    }
    Map(queue$answer, batch, replies)
    NULL
  })
}
