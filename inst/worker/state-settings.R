# Settings that a part of R keeps in the environment `name`, which may be absent on this system.
settingsInside <- function(package, name) settingsIn(function() .getNamespace(package)[[name]])

# Settings in the environment that `find()` gives, if it gives one.
settingsIn <- function(find) {
  list(
    read = function() {
      env <- find()
      if (is.environment(env)) as.list.environment(env, all.names = TRUE)
    },
    write = function(set, unset) {
      if (is.environment(env <- find())) {
        rm(list = unset, envir = env)
        list2env(set, env)
      }
    }
  )
}

# A package's private environment `name`, or NULL if the package is not loaded. If it no longer
# has `entry`, one figure's settings would reach the next unseen.
privateSettings <- function(package, name, entry) {
  namespace <- .getNamespace(package)
  env <- namespace[[name]]
  if (!is.null(namespace) && !(is.environment(env) && exists(entry, env, inherits = FALSE))) {
    stop(
      sprintf(
        "gdiff cannot undo a figure's settings in %s %s, ",
        package,
        getNamespaceVersion(package)
      ),
      sprintf(
        "which does not keep them in `%s$%s`. Update gdiff, or use another %s",
        name,
        entry,
        package
      ),
      call. = FALSE
    )
  }
  env
}

localeCategories <- paste0(
  "LC_",
  c("CTYPE", "COLLATE", "MONETARY", "NUMERIC", "TIME", "MESSAGES", "PAPER", "MEASUREMENT")
)
names(localeCategories) <- localeCategories

lastLocale <- new.env()

# One call tells whether any category has changed.
readLocale <- function() {
  if (!identical(lastLocale$all, all <- Sys.getlocale())) {
    lastLocale$categories <- lapply(localeCategories, Sys.getlocale)
    lastLocale$all <- all
  }
  lastLocale$categories
}

# Each kind can `read()` its settings as a named list, and `write(set, unset)` them. Reading has to
# be quick, since it is done twice for every figure.
kindsOfSetting <- list(
  options = list(
    read = function() as.list(.Options),
    write = function(set, unset) options(c(set, sapply(unset, function(name) NULL)))
  ),
  environmentVariables = list(
    # As lines of NAME=value, since Sys.getenv() is slow to split and sort them.
    read = function() {
      lines <- Sys.getenv(character())
      `names<-`(as.list(lines), lines)
    },
    write = function(set, unset) {
      nameOf <- function(lines) sub("=.*", "", lines, useBytes = TRUE)
      Sys.unsetenv(nameOf(unset))
      if (length(set) > 0) {
        values <- as.list(sub("^[^=]*=", "", names(set), useBytes = TRUE))
        do.call(Sys.setenv, `names<-`(values, nameOf(names(set))))
      }
      # Translations are cached, whatever the language has become.
      if ("LANGUAGE" %in% nameOf(c(unset, names(set))) && getRversion() >= "4.2") {
        bindtextdomain(NULL)
      }
    }
  ),
  locale = list(
    read = readLocale,
    write = function(set, unset) suppressWarnings(Map(Sys.setlocale, names(set), set))
  ),
  libraries = list(
    read = function() list(paths = .libPaths()),
    # .libPaths() would add the site libraries.
    write = function(set, unset) assign(".lib.loc", set$paths, environment(.libPaths))
  ),
  hooks = settingsInside("base", ".userHooksEnv"),
  palette = list(
    read = function() list(colours = grDevices::palette()),
    write = function(set, unset) {
      if (length(set) > 0) grDevices::palette(rep_len(set$colours, max(2, length(set$colours))))
    }
  ),
  # Their fonts are left alone: R cannot forget one that it has used.
  pdfAndPostscript = list(
    read = function() {
      env <- .getNamespace("grDevices")$.PSenv
      list(.PDF.Options = env$.PDF.Options, .PostScript.Options = env$.PostScript.Options)
    },
    write = function(set, unset) {
      env <- .getNamespace("grDevices")$.PSenv
      # They are NULL until one of the devices is first used.
      for (name in names(set)) {
        env[[name]] <- if (is.null(set[[name]])) env[[paste0(name, ".default")]] else set[[name]]
      }
    }
  ),
  x11 = settingsInside("grDevices", ".X11env"),
  quartz = settingsInside("grDevices", ".Quartzenv"),
  windows = settingsInside("grDevices", ".WindowsEnv"),
  splitScreens = settingsInside("graphics", ".SSenv"),
  lattice = settingsIn(latticeSettings),
  ggplotTheme = settingsIn(ggplotSettings),
  ggplotLastPlot = list(
    read = function() if (isNamespaceLoaded("ggplot2")) list(plot = ggplot2::last_plot()),
    write = function(set, unset) if (length(set) > 0) ggplot2::set_last_plot(set$plot)
  ),
  ggplotDefaults = ggplotDefaults
)
