# All that gdiff knows of ggplot2's insides.

# Where it keeps the current theme, and the elements that extensions have registered.
ggplotSettings <- function() privateSettings("ggplot2", "ggplot_global", "theme_current")

# The geoms and stats of ggplot2 and of its extensions.
ggplotLayers <- function() {
  if (isNamespaceLoaded("ggplot2")) {
    untilNamespacesChange("ggplot2", function() {
      namespaces <- c(ggplot2 = asNamespace("ggplot2"), importersOf("ggplot2"))
      unlist(
        recursive = FALSE,
        lapply(namespaces, function(namespace) {
          Filter(
            is.environment,
            mget(grep("^(Geom|Stat)", names(namespace), value = TRUE), namespace)
          )
        })
      )
    })
  }
}

# What update_geom_defaults() and update_stat_defaults() change, as a kind of setting.
ggplotDefaults <- list(
  read = function() lapply(ggplotLayers(), .subset2, "default_aes"),
  write = function(set, unset) {
    layers <- ggplotLayers()
    for (name in intersect(names(set), names(layers))) {
      assign("default_aes", set[[name]], layers[[name]])
      # It had none of its own, and inherited them.
      if (is.null(set[[name]])) rm(list = "default_aes", envir = layers[[name]])
    }
  }
)
