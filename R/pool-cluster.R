# The pool (see pool.R) of a cluster's nodes, whose own connections carry requests and files.
poolOfNodes <- function(session, setup) {
  cluster <- session$cluster
  # Other kinds of node run threads or MPI, which do not survive a fork.
  setup$mayFork <- all(vapply(cluster, function(node) startsWith(class(node)[1], "SOCK"), NA)) &&
    length(setup$libPaths) == 0
  visit <- standalone(
    formals(function(request, setup, source) NULL),
    bquote({
      c(.(workerCall())$visit(request, setup, source), ticket = request$ticket)
    })
  )
  answerBatch <- function(requests) {
    tickets <- paste(basename(tempfile()), seq_along(requests))
    replies <- tryCatch(
      parallel::clusterApplyLB(
        cluster,
        Map(c, requests, ticket = tickets),
        visit,
        setup,
        workerSource
      ),
      error = function(error) {
        sessionFailed(
          session,
          paste0("a node has stopped or cannot be reached (", conditionMessage(error), ").")
        )
      }
    )
    # An interrupted run leaves replies unread, which would pass for this run's.
    if (
      !identical(
        lapply(replies, function(reply) if (is.list(reply)) reply$ticket),
        as.list(tickets)
      )
    ) {
      sessionFailed(
        session,
        "its nodes are still answering an interrupted call. Make a new cluster."
      )
    }
    Map(saveFiles, replies, requests)
  }
  answer <- function(requests, tick) {
    # Batches bound the pages in memory, and let the progress bar move.
    batches <- split(as.list(requests), ceiling(seq_along(requests) / (16 * length(cluster))))
    unlist(
      recursive = FALSE,
      unname(lapply(batches, function(batch) {
        on.exit(tick(length(batch)))
        answerBatch(batch)
      }))
    )
  }
  list(size = length(cluster), answer = answer, close = function() NULL)
}
