# Binds `names` in `to` as they are bound in `from`. This is how R imports into a namespace, and
# the only way in base R that copies no data, forces no promise and calls no active binding.
copyBindings <- function(names, from, to) {
  tryCatch(.Internal(importIntoEnv(to, names, from, names)), error = function(error) {
    # It refuses a number that a compiled loop holds unboxed, which is safe to get.
    if (length(names) == 1) {
      return(assign(names, get(names, from), to))
    }
    half <- seq_len(length(names) %/% 2)
    copyBindings(names[half], from, to)
    copyBindings(names[-half], from, to)
  })
}

# Returns a function that gives the global variables their present values again.
saveWorkspace <- function() {
  workspace <- globalenv()
  names <- names(workspace)
  locked <- names[vapply(names, bindingIsLocked, NA, workspace, USE.NAMES = FALSE)]
  saved <- new.env(parent = emptyenv())
  copyBindings(names, workspace, saved)
  function() {
    # To ask which have changed would force them, so all are put back.
    suspendInterrupts({
      rm(list = names(workspace), envir = workspace)
      copyBindings(names, saved, workspace)
    })
    lapply(locked, lockBinding, workspace)
    # While a second reference remains, the user's next change to a vector would copy it.
    rm(list = names, envir = saved)
  }
}

searchEnvironments <- function() lapply(seq_along(search()), pos.to.env)

withoutEnvironments <- function(envs, others) {
  Filter(function(env) !any(vapply(others, identical, NA, env)), envs)
}

# Detaches what is neither `saved` nor to be `kept`, and attaches again what has been detached.
restoreSearchPath <- function(saved, kept) {
  now <- searchEnvironments()
  if (identical(now, saved)) {
    return()
  }
  position <- function(env) Position(function(other) identical(other, env), searchEnvironments())
  for (env in withoutEnvironments(now, c(saved, kept))) {
    # Detaching one package may have detached another.
    if (!is.na(position(env))) suppressWarnings(detach(pos = position(env), force = TRUE))
  }
  above <- 1
  for (env in saved[-1]) {
    above <- if (is.na(position(env))) attachAgain(env, above + 1) else position(env)
  }
}

attachAgain <- function(old, position) {
  name <- attr(old, "name")
  package <- sub("^package:", "", name)
  if (package != name && !is.null(attr(old, "path")) && !isNamespaceLoaded(package)) {
    namespace <- loadNamespace(package, lib.loc = c(dirname(attr(old, "path")), .libPaths()))
    suppressPackageStartupMessages(attachNamespace(namespace, position, old$.Depends))
  } else {
    new <- attach(NULL, position, name)
    copyBindings(names(old), old, new)
    attributes(new) <- attributes(old)
    if (environmentIsLocked(old)) lockEnvironment(new, bindings = TRUE)
  }
  position
}
