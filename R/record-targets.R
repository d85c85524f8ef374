# A *target* is a function to record: its `name`, the environment that is its `home`, its
# `package` if it has one, and an `id` that tells it from others of that name.

# `functions` as strings, whether or not they were `written` in quotes.
functionNames <- function(written, functions, env) {
  if (identical(written, rlang::missing_arg())) {
    abort("argument", "`functions` is missing.", hint = "Name some functions, or a package.")
  }
  spell <- function(code) {
    if (isCallTo(code, c("c", "list"))) {
      return(unlist(lapply(as.list(code)[-1], spell), use.names = FALSE))
    }
    value <- if (is.name(code)) get0(as.character(code), env, ifnotfound = c) else eval(code, env)
    if (is.function(value) && (is.name(code) || isCallTo(code, c("::", ":::")))) {
      gsub("`", "", deparse1(code), fixed = TRUE)
    } else {
      checkStrings(value, "functions")
    }
  }
  unique(checkStrings(if (is.language(written)) spell(written) else functions, "functions"))
}

# The targets that one name stands for, or NULL if it names nothing yet.
targetsNamed <- function(name, env) {
  if (startsWith(name, "package:")) {
    return(packageTargets(substring(name, 9)))
  }
  parts <- regmatches(name, regexec("^([[:alnum:].]+):::?(.+)$", name))[[1]]
  if (length(parts) > 0) {
    return(list(newTarget(parts[3], loadTargetPackage(parts[2]))))
  }
  home <- functionHome(name, env) %||% methodHome(name)
  isPackage <- if (is.null(home)) {
    grepl("^[[:alnum:].]+$", name) &&
      (isNamespaceLoaded(name) || nzchar(system.file(package = name)))
  } else {
    identical(packageOf(home), name)
  }
  if (isPackage) {
    packageTargets(name)
  } else if (!is.null(home)) {
    lapply(c(name, plainMethods(name, home)), newTarget, home)
  }
}

# The methods that stand beside a generic with no package. They get its very arguments.
plainMethods <- function(name, home) {
  if ("UseMethod" %in% all.names(body(home[[name]]))) {
    Filter(function(method) isRecordable(home[[method]]), methodNames(name, home))
  }
}

# Where the function `name` is defined: for one that is attached or imported, its namespace.
functionHome <- function(name, env) {
  if (!exists(name, env, mode = "function")) {
    return(NULL)
  }
  isFunction <- function(name, env) is.function(readVariable(name, env))
  home <- utils::tail(definitionsOf(name, env, isFunction), 1)[[1]]
  origin <- topenv(environment(home[[name]]) %||% baseenv())
  isCopy <- grepl("^(package|imports):", environmentName(home)) && isNamespace(origin)
  if (isCopy && identical(origin[[name]], home[[name]])) origin else home
}

methodHome <- function(name) {
  namespaces <- lapply(setdiff(loadedNamespaces(), "base"), asNamespace)
  Find(function(namespace) name %in% registeredMethods(namespace), namespaces)
}

# The names of a namespace's S3 methods, named by their entries in the dispatch tables.
registeredMethods <- function(namespace) {
  methods <- getNamespaceInfo(namespace, "S3methods")
  isNamed <- vapply(methods[, 3], is.character, NA)
  entries <- paste(methods[isNamed, 1], methods[isNamed, 2], sep = ".")
  stats::setNames(as.character(methods[isNamed, 3]), entries)
}

packageOf <- function(env) {
  if (isNamespace(env) || identical(env, baseenv())) environmentName(env)
}

loadTargetPackage <- function(package) {
  tryCatch(asNamespace(package), error = function(error) {
    abort("argument", "Cannot load the package '", package, "': ", conditionMessage(error))
  })
}

packageTargets <- function(package) {
  if (package %in% c("base", "gdiff")) {
    abort("argument", "Cannot record all of ", package, ".", hint = "Name its functions instead.")
  }
  namespace <- loadTargetPackage(package)
  # A re-exported function lives in the imports, and is another package's to test.
  own <- intersect(
    c(getNamespaceExports(namespace), registeredMethods(namespace)),
    names(namespace)
  )
  lapply(Filter(function(name) isRecordable(namespace[[name]]), own), newTarget, namespace)
}

isRecordable <- function(x) typeof(x) == "closure" && !isS4(x)

newTarget <- function(name, home) {
  package <- packageOf(home)
  id <- paste(c(package, name), collapse = "::")
  if (!is.function(home[[name]])) {
    abort("argument", "There is no function called '", id, "'.")
  }
  if (!isRecordable(home[[name]])) {
    abort("argument", "Cannot record '", id, "', which is a primitive or an S4 function.")
  }
  list(name = name, home = home, package = package, id = id)
}

# Puts each of `new` wherever R keeps the same-named one of `old`, which are defined in `home`.
replaceFunctions <- function(old, new, home) {
  replaceIn <- function(env, bindings) {
    for (binding in intersect(names(bindings), names(env))) {
      name <- bindings[[binding]]
      if (!bindingIsActive(binding, env) && identical(env[[binding]], old[[name]])) {
        wasLocked <- rlang::env_binding_unlock(env, binding)
        assign(binding, new[[name]], env)
        if (wasLocked) lockBinding(binding, env)
      }
    }
  }
  bindings <- stats::setNames(names(old), names(old))
  namespaces <- lapply(loadedNamespaces(), asNamespace)
  methods <- bindings
  if (isNamespace(home) && !isBaseNamespace(home)) {
    registered <- registeredMethods(home)
    methods <- c(methods, registered[registered %in% bindings])
    for (env in c(lapply(namespaces, parent.env), lapply(seq_along(search()), as.environment))) {
      replaceIn(env, bindings)
    }
  }
  for (env in c(namespaces, globalenv())) {
    replaceIn(env[[".__S3MethodsTable__."]], methods)
  }
  # Last, because the tables fetch their entries from here when first read.
  replaceIn(home, bindings)
}
