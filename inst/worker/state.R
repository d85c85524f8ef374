# Returns a function that undoes what a figure's code has changed in R. What a package changes as
# it loads stays, since the package stays loaded and needs it. With `keepsVariables`, so do global
# variables.
saveState <- function(keepsVariables = FALSE) {
  wd <- getwd()
  sinks <- sink.number()
  messageSink <- sink.number("message")
  kinds <- RNGkind()
  restoreVariables <- if (keepsVariables) saveSeed() else saveWorkspace()
  searchPath <- searchEnvironments()
  attachedOnLoad <- list()
  settings <- readAllSettings()

  unwatch <- aroundPackageLoads(function() {
    pathBefore <- searchEnvironments()
    before <- readAllSettings()
    function() {
      attachedOnLoad <<- c(attachedOnLoad, withoutEnvironments(searchEnvironments(), pathBefore))
      settings <<- Map(withChanges, settings, before, readAllSettings())
    }
  })

  function() {
    # Each of these runs even if an earlier step fails.
    on.exit(unwatch())
    on.exit(restoreVariables(), add = TRUE)
    on.exit(if (!is.null(wd)) setwd(wd), add = TRUE)
    if (!identical(RNGkind(), kinds)) {
      suppressWarnings(do.call(RNGkind, as.list(kinds)))
    }
    while (sink.number() > sinks) {
      sink()
    }
    if (sink.number("message") != messageSink) {
      sink(getConnection(messageSink), type = "message")
    }
    restoreSearchPath(searchPath, attachedOnLoad)
    now <- readAllSettings()
    if (!identical(now, settings)) Map(restoreSettings, kindsOfSetting, settings, now)
  }
}

saveSeed <- function() {
  seed <- globalenv()$.Random.seed
  function() {
    assign(".Random.seed", seed, globalenv())
    if (is.null(seed)) rm(list = ".Random.seed", envir = globalenv())
  }
}

readAllSettings <- function() lapply(kindsOfSetting, function(kind) kind$read())

# What turns the list `old` into `new`: the values to `set`, and the names to `unset`.
changesBetween <- function(old, new) {
  at <- match(names(new), names(old))
  isSame <- vapply(
    seq_along(new),
    function(i) !is.na(at[i]) && identical(new[[i]], old[[at[i]]]),
    NA
  )
  list(set = as.list(new[!isSame]), unset = as.character(setdiff(names(old), names(new))))
}

withChanges <- function(values, before, after) {
  if (identical(before, after)) {
    return(values)
  }
  changes <- changesBetween(before, after)
  c(values[!names(values) %in% c(changes$unset, names(changes$set))], changes$set)
}

restoreSettings <- function(kind, saved, now) {
  if (!identical(saved, now)) {
    changes <- changesBetween(now, saved)
    kind$write(changes$set, changes$unset)
  }
}
