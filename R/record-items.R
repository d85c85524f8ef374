# An *item* is a value in the form that a test will have it in: as `code`, which `isLazy` if it
# has to stay unevaluated, or as `data`.

# Values whose code is longer than this go into fixtures.
inlineLimit <- 300

# Functions and formulas are kept as code or by name, wherever that will do.
valueForm <- function(value, targets) {
  if (!is.null(functionItem(value, targets))) {
    "name"
  } else if (isPlainFunction(value) || isPlainFormula(value)) {
    "code"
  } else {
    "data"
  }
}

valueItem <- function(value, targets) {
  switch(
    valueForm(value, targets),
    name = functionItem(value, targets),
    code = list(code = codeText(definitionOf(value))),
    data = dataItem(value)
  )
}

# For a function that a test can call by name.
functionItem <- function(value, targets) {
  if (typeof(value) != "closure") {
    return(NULL)
  }
  isIt <- function(target) identical(target$hooked, value) || identical(target$original, value)
  target <- Find(function(target) is.null(target$package) && isIt(target), targets)
  if (!is.null(target)) {
    list(code = codeText(as.name(target$name)), plain = target$id)
  } else if (!is.null(reference <- functionReference(value))) {
    list(code = reference)
  }
}

# Whether a call can change this value for its caller.
isMutable <- function(x) is.environment(x) && !inherits(x, "ggproto") || inherits(x, "data.table")

dataItem <- function(value) {
  contents <- inspectValue(value)
  # Later calls can change an environment, so this one gets its own copy.
  data <- if (contents$holdsCode || isMutable(value)) unserialize(asBytes(value)) else value
  c(list(data = data), contents)
}

# Whether `value` `holdsCode` of any kind, whether it `holdsState` in functions or environments,
# its parts' `classes`, and any `obstacle` to using it in another process.
inspectValue <- function(value) {
  found <- list(holdsCode = FALSE, holdsState = FALSE)
  seen <- utils::hashtab("address")
  visit <- function(x) {
    if (inherits(x, "connection")) {
      found$obstacle <<- "it uses a connection"
      return()
    }
    found$classes <<- union(found$classes, oldClass(x))
    if (typeof(x) %in% c("externalptr", "weakref")) {
      found$obstacle <<- "it uses an external pointer"
    } else if (is.character(x)) {
      found$obstacle <<- found$obstacle %||% pathObstacle(unclass(x))
    } else if (is.list(x)) {
      lapply(unclass(x), visit)
    } else if (!is.atomic(x) && !is.null(x)) {
      found$holdsCode <<- TRUE
      found$holdsState <<- found$holdsState || is.function(x) || is.environment(x)
      if (
        is.environment(x) && is.null(seen[[x]]) && !isLibraryEnvironment(x) && !isOnSearchPath(x)
      ) {
        seen[[x]] <- TRUE
        lapply(mget(Filter(function(name) isSettled(name, x), ls(x, all.names = TRUE)), x), visit)
      }
    }
    # A data.table repairs its own pointer, and the rest only say where code was written.
    incidental <- c(".internal.selfref", "srcref", "srcfile", "wholeSrcref", ".Environment")
    lapply(attributes(x)[setdiff(names(attributes(x)), c(incidental, "names"))], visit)
  }
  visit(value)
  found
}

baseClasses <- c("data.frame", "factor", "ordered", "Date", "POSIXct", "POSIXt")

# The loaded packages without which objects of these classes would act as plain ones.
classOwners <- function(classes) {
  classes <- setdiff(classes, baseClasses)
  wanted <- outer(c("print", "format", "plot", "["), classes, paste, sep = ".")
  isOwner <- function(package) any(wanted %in% names(registeredMethods(asNamespace(package))))
  if (length(classes) > 0) Filter(isOwner, sort(setdiff(loadedNamespaces(), alwaysAttached)))
}

# A test with an absolute path would fail elsewhere, and a replay could overwrite the file.
pathObstacle <- function(strings) {
  paths <- grep(
    "^(~?/|[A-Za-z]:[/\\\\])[^/\\\\]",
    strings,
    value = TRUE,
    perl = TRUE,
    useBytes = TRUE
  )
  if (length(paths) == 0) {
    return(NULL)
  }
  paths <- paths[nchar(paths, "bytes") < 1000 & validEnc(paths)]
  tops <- sub("^(.[^/\\\\]*[/\\\\]?[^/\\\\]*).*", "\\1", paths)
  isReal <- file.exists(paths) | dir.exists(tops) | dirname(tops) != "/" & dir.exists(dirname(tops))
  if (any(isReal)) paste("it uses the path", encodeString(paths[isReal][1], quote = "'"))
}

# `pkg::name` for a package's function, so that a test uses its current version.
functionReference <- function(fun) {
  namespace <- if (is.primitive(fun)) {
    .BaseNamespaceEnv
  } else if (!is.null(fun)) {
    environment(fun)
  }
  if (!isNamespace(namespace)) {
    return(NULL)
  }
  exports <- intersect(getNamespaceExports(namespace), names(namespace))
  isIt <- function(name) !bindingIsActive(name, namespace) && identical(namespace[[name]], fun)
  name <- Find(isIt, union(sort(exports), names(namespace)))
  if (!is.null(name)) {
    operator <- if (name %in% exports) "::" else ":::"
    codeText(call(operator, as.name(environmentName(namespace)), as.name(name)))
  }
}

# Not one with a class, nor one that a package made, such as colorRampPalette()'s.
isPlainFunction <- function(x) {
  typeof(x) == "closure" &&
    all(names(attributes(x)) == "srcref") &&
    !identical(environment(x), emptyenv()) &&
    !isNamespace(parent.env(environment(x)))
}

isPlainFormula <- function(x) identical(class(x), "formula") && is.environment(environment(x))

# Code for an item, and the bytes of the `fixtures` that it reads, by file name.
itemCode <- function(item, name) {
  if (!is.null(item$code)) {
    return(list(code = item$code))
  }
  code <- inlineCode(item)
  if (!is.null(code)) {
    return(list(code = code))
  }
  file <- withr::local_tempfile()
  suppressWarnings(saveRDS(item$data, file, version = 2))
  fixtureCode("readRDS", readBytes(file), name, ".rds")
}

# A fixture is named by its contents, so equal code means equal data.
fixtureCode <- function(reader, bytes, name, suffix) {
  fixture <- paste0(plainName(name), "-", substr(digest(bytes), 1, 8), suffix)
  list(
    code = sprintf('%s(test_path("fixtures", "%s"))', reader, fixture),
    fixtures = stats::setNames(list(bytes), fixture)
  )
}

# Code of at most `limit` bytes that gives exactly the item's data, if there is any.
inlineCode <- function(item, limit = inlineLimit) {
  data <- item$data
  isLong <- is.double(data) &&
    length(data) > limit / 3 ||
    utils::object.size(data) > 5000 + 4 * limit
  if (isLong || item$holdsState && !is.primitive(data)) {
    return(NULL)
  }
  code <- codeText(data, "quoteExpressions")
  isExact <- function() identical(eval(str2lang(code), baseenv()), data)
  if (nchar(code, "bytes") <= limit && tryCatch(isExact(), error = function(error) FALSE)) {
    code
  }
}

# A short part of a file name or a title.
plainName <- function(name) sub("^$", "x", slug(name, 30))
