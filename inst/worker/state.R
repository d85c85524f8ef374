# As setHook(action = "replace"), which spends its time matching that argument.
setHooks <- function(name, hooks) assign(name, hooks, .userHooksEnv)

# Returns a function that undoes what a figure's code is apt to change.
saveState <- function(figure) {
  wd <- getwd()
  settings <- as.list(.Options)
  variables <- Sys.getenv(character())
  palette <- grDevices::palette()
  sinks <- sink.number()
  kinds <- RNGkind()
  seed <- globalenv()$.Random.seed
  namespaces <- loadedNamespaces()
  restoreThemes <- saveThemes()

  function() {
    # A package that has just been loaded needs the options that it set for itself.
    ours <- function(added) {
      if (all(loadedNamespaces() %in% namespaces)) {
        return(added)
      }
      code <- paste(c("device", if (is.function(figure)) deparse(figure)), collapse = " ")
      added[vapply(added, grepl, NA, x = code, fixed = TRUE)]
    }
    if (!is.null(wd)) {
      setwd(wd)
    }
    while (sink.number() > sinks) {
      sink()
    }
    options(settings[names(settings) %in% c("device", "device.ask.default")])
    restoreValues(settings, as.list(.Options), ours, options, function(names) {
      options(sapply(names, function(name) NULL))
    })
    restoreVariables(variables, Sys.getenv(character()), ours)
    if (!identical(grDevices::palette(), palette)) {
      grDevices::palette(rep_len(palette, max(2, length(palette))))
    }
    restoreThemes()
    if (!identical(RNGkind(), kinds)) {
      suppressWarnings(do.call(RNGkind, as.list(kinds)))
    }
    assign(".Random.seed", seed, globalenv())
    if (is.null(seed)) rm(".Random.seed", envir = globalenv())
  }
}

# From lines of NAME=value, which Sys.getenv(character()) gives without its slow sorting.
restoreVariables <- function(old, now, ours) {
  byName <- function(lines) {
    values <- sub("^[^=]*=", "", lines, useBytes = TRUE)
    structure(values, names = sub("=.*", "", lines, useBytes = TRUE))
  }
  if (!identical(old, now)) {
    set <- function(values) do.call(Sys.setenv, as.list(values))
    restoreValues(byName(old), byName(now), ours, set, Sys.unsetenv)
  }
}

restoreValues <- function(old, now, ours, set, unset) {
  if (identical(old, now)) {
    return()
  }
  changed <- !mapply(identical, old, now[names(old)])
  if (any(changed)) {
    set(old[changed])
  }
  added <- ours(setdiff(names(now), names(old)))
  if (length(added) > 0) unset(added)
}

loadEvents <- sapply(c("ggplot2", "lattice"), packageEvent, "onLoad")

# A theme or default that the control set would otherwise hide its absence from the test.
saveThemes <- function() {
  savers <- list(ggplot2 = saveGgplot, lattice = saveLattice)
  restorers <- list()
  Map(names(savers), savers, f = function(package, save) {
    note <- function(...) restorers <<- c(restorers, save())
    if (isNamespaceLoaded(package)) {
      return(note())
    }
    event <- loadEvents[[package]]
    hooks <- getHook(event)
    setHooks(event, c(hooks, note))
    restorers <<- c(restorers, function() setHooks(event, hooks))
  })
  function() {
    for (restore in restorers) {
      restore()
    }
  }
}

saveGgplot <- function() {
  theme <- ggplot2::theme_get()
  namespace <- asNamespace("ggplot2")
  names <- names(namespace)
  layers <- mget(names[startsWith(names, "Geom") | startsWith(names, "Stat")], namespace)
  layers <- Filter(is.environment, layers)
  defaults <- lapply(layers, get0, x = "default_aes", inherits = FALSE)
  function() {
    ggplot2::theme_set(theme)
    for (name in names(layers)) {
      if (!is.null(defaults[[name]])) {
        assign("default_aes", defaults[[name]], layers[[name]])
      } else if (exists("default_aes", layers[[name]], inherits = FALSE)) {
        rm("default_aes", envir = layers[[name]])
      }
    }
  }
}

saveLattice <- function() {
  state <- asNamespace("lattice")$.LatticeEnv
  saved <- list(
    lattice.theme = as.list(state$lattice.theme),
    lattice.options = state$lattice.options
  )
  function() list2env(saved, state)
}
