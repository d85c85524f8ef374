# All that gdiff needs of chromote beyond its documented use is in this file.

oldestChromote <- "0.5.0"

checkChromote <- function(
  version = getNamespaceVersion("chromote"),
  methods = names(c(chromote::Chromote$public_methods, chromote::ChromoteSession$public_methods))
) {
  if (package_version(version) < oldestChromote) {
    abort(
      "missing_package",
      sprintf("Web pages need chromote %s or later, and this is %s.", oldestChromote, version),
      hint = 'Upgrade it with install.packages("chromote").'
    )
  }
  needed <- c(
    "send_command",
    "register_session",
    "get_session_id",
    "invoke_event_callbacks",
    "mark_closed"
  )
  if (length(absent <- setdiff(needed, methods)) > 0) {
    abort(
      "browser",
      sprintf("chromote %s has no method %s(), which gdiff relies on.", version, absent[1]),
      hint = "Upgrade gdiff, or install chromote 0.5.1."
    )
  }
}

# chromote's own Chrome, with two answers changed.
newChrome <- function(path, flags) {
  answers <- list(
    # close() then only hangs up. It would ask a local browser to quit as it did so, and the
    # websocket library would print a complaint about the reply.
    is_local = function() FALSE,
    # This is asked several times for each command, and the connection's state tells as much.
    is_alive = function() TRUE
  )
  R6::R6Class(inherit = chromote::Chrome, public = answers)$new(path, flags)
}

connectTo <- function(chrome) {
  connection <- chromote::Chromote$new(chrome, auto_events = FALSE)
  # gdiff keeps its own time limits.
  connection$default_timeout <- Inf
  connection
}

# Sends a command of the DevTools protocol, to the browser or to one `session` by its id.
sendCommand <- function(connection, method, ..., session = NULL) {
  # chromote would connect again, without the sessions.
  if (!connection$is_active()) {
    stop("the connection to the browser is lost")
  }
  params <- Filter(Negate(is.null), list(...))
  command <- c(list(method = method), if (length(params) > 0) list(params = params))
  connection$send_command(command, sessionId = session)
}

# Opens a session with a tab, and gives its id. `handlers` are named by the events that they take.
openSession <- function(connection, targetId, handlers) {
  connection$new_session(targetId = targetId, wait_ = FALSE) |>
    then(function(session) {
      for (event in names(handlers)) {
        name <- strsplit(event, ".", fixed = TRUE)[[1]]
        session[[name[1]]][[name[2]]](callback_ = handlers[[event]])
      }
      session$get_session_id()
    })
}

# The browser opens the session with a worker or a frame from another site by itself, and chromote
# has no object for such a session. This has the three methods that it calls on one.
adoptSession <- function(connection, id, handlers) {
  connection$register_session(list(
    get_session_id = function() id,
    mark_closed = function(...) NULL,
    invoke_event_callbacks = function(event, params) {
      if (event %in% names(handlers)) handlers[[event]](params)
    }
  ))
}
