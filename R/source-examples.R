exampleSource <- function(fun, expression, name, package) {
  checkString(name, allowNull = TRUE)
  checkString(package, allowNull = TRUE)
  if (is.function(fun)) {
    home <- if (is.primitive(fun)) .BaseNamespaceEnv else topenv(environment(fun))
    topic <- figureName(expression)
    if (isNamespace(home)) {
      exports <- getNamespaceExports(home)
      if (!topic %in% exports) {
        topic <- Find(function(name) identical(home[[name]], fun), exports) %||% topic
      }
      if (topic %in% exports) package <- package %||% topicPackage(topic, getNamespaceName(home))
    }
  } else {
    topic <- checkString(fun)
    if (grepl("^[[:alnum:].]+:::?.", topic)) {
      package <- package %||% sub(":.*", "", topic)
      topic <- sub("^[^:]*:+", "", topic)
    }
  }
  package <- package %||% topicPackage(topic)
  query <- list(what = "examples", package = package, topic = topic, name = name %||% topic)
  packageSource(list(query))
}

# The package whose help has `topic`: the one preferred, or else the first on the search path.
topicPackage <- function(topic, preferred = NULL) {
  documents <- function(package) {
    index <- system.file("help", "aliases.rds", package = package)
    # A package loaded from source has no index.
    topic %in% if (nzchar(index)) names(readRDS(index)) else getNamespaceExports(package)
  }
  # R 4.0 moved plot() to base, and left its examples in graphics.
  if (topic == "plot" && identical(unname(preferred), "base")) {
    preferred <- NULL
  }
  package <- Find(documents, unname(c(preferred, .packages(), loadedNamespaces())))
  if (is.null(package)) {
    abort(
      "no_examples",
      "No loaded package has a help page for '",
      topic,
      "'.",
      hint = "Name its package with `package`."
    )
  }
  package
}
