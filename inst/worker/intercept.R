# R has no hook for some things that a figure does: closing a device, replaying a plot, loading a
# package, muffling a warning. So a few of R's functions are wrapped while a figure runs.

setBinding <- function(name, value, env) {
  if (bindingIsLocked(name, env)) {
    unlockBinding(name, env)
    on.exit(lockBinding(name, env))
  }
  env[[name]] <- value
}

# Puts `wrappers` in place of the functions of grDevices that have their names, for every caller.
# Returns a function that puts the originals back.
wrapGrDevices <- function(wrappers) {
  originals <- mget(names(wrappers), asNamespace("grDevices"))
  swap <- function(old, new) {
    for (env in placesOfGrDevices()) {
      for (name in names(old)) {
        if (identical(env[[name]], old[[name]])) setBinding(name, new[[name]], env)
      }
    }
  }
  swap(originals, wrappers)
  function() swap(wrappers, originals)
}

# Attaching a package, or importing from it, copies its functions.
placesOfGrDevices <- function() {
  places <- untilNamespacesChange("grDevices", function() {
    c(asNamespace("grDevices"), lapply(importersOf("grDevices"), parent.env))
  })
  if ("package:grDevices" %in% search()) c(places, as.environment("package:grDevices")) else places
}

importersOf <- function(package) {
  namespaces <- sapply(setdiff(loadedNamespaces(), "base"), asNamespace, simplify = FALSE)
  Filter(function(namespace) package %in% names(getNamespaceImports(namespace)), namespaces)
}

namespaceCache <- new.env()

# Keeps the value of `compute()`, because searching the namespaces takes longer than a small plot.
untilNamespacesChange <- function(key, compute) {
  namespaces <- lapply(loadedNamespaces(), .getNamespace)
  if (!identical(namespaceCache[[key]]$namespaces, namespaces)) {
    namespaceCache[[key]] <- list(namespaces = namespaces, value = compute())
  }
  namespaceCache[[key]]$value
}

# Calls `before()` ahead of each loading of a package, and the function that it returns afterwards.
# Returns a function that stops this.
aroundPackageLoads <- function(before) {
  loadNamespace <- baseenv()$loadNamespace
  unwrap <- function() setBinding("loadNamespace", loadNamespace, baseenv())
  wrap <- function() setBinding("loadNamespace", wrapper, baseenv())
  wrapper <- function(package, ...) {
    if (!isNamespaceLoaded(as.character(package)[[1]])) {
      after <- before()
      # Its dependencies are part of this load, and pkgload reads the code of the real function.
      unwrap()
      on.exit({
        wrap()
        after()
      })
    }
    loadNamespace(package, ...)
  }
  wrap()
  unwrap
}

# Calls `note(message)` for each warning from compiled code, before any handler can muffle it.
# Returns a function that stops this.
beforeWarningHandlers <- function(note) {
  signal <- baseenv()$.signalSimpleWarning
  wrapper <- function(msg, call) {
    note(msg)
    signal(msg, call)
  }
  setBinding(".signalSimpleWarning", wrapper, baseenv())
  function() setBinding(".signalSimpleWarning", signal, baseenv())
}
