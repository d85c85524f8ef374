# Puts counters into a copy of some code, to see what a call runs. A counter is at a *site*, which
# has a `kind`, a `label` for people, and whether it `isLine` in the share of lines covered:
#   "line"     a statement
#   "arm"      a way through `if` or switch(), the missing `else` included
#   "default"  an argument that was left to its default

# Returns `count(code, file)`, which gives code with counters, and `sites()` so far.
newCounting <- function() {
  sites <- list()
  addSite <- function(kind, label, isLine = FALSE) {
    sites[[length(sites) + 1]] <<- list(kind = kind, label = label, isLine = isLine)
    length(sites)
  }
  counter <- function(...) as.call(list(noteRun, addSite(...)))
  where <- function(place) paste0(place$file, ":", place$line)

  # `place` has the `file`, the `line`, the `name` being defined, and whether it `isInFunction`.
  walk <- function(code, place) {
    isEmbrace <- isCallTo(code, "{") && length(code) == 2 && isCallTo(code[[2]], "{")
    if (!is.call(code) || isCallTo(code, quotingFunctions) || isEmbrace) {
      code
    } else if (isCallTo(code, "function")) {
      walkFunction(code, place)
    } else if (isCallTo(code, "{")) {
      walkBlock(code, place)
    } else if (place$isInFunction && isCallTo(code, c("if", "switch", "for", "while", "repeat"))) {
      walkBranches(code, place)
    } else {
      for (i in which(vapply(as.list(code), is.call, NA))) {
        name <- assignedName(code) %||% setdiff(names(code)[i], "")
        isNaming <- length(name) == 1 && isCallTo(code[[i]], "function")
        code[[i]] <- walk(code[[i]], if (isNaming) replace(place, "name", name) else place)
      }
      code
    }
  }
  walkFunction <- function(code, place) {
    place$isInFunction <- TRUE
    parameters <- as.list(code[[2]])
    optional <- names(parameters)[!vapply(parameters, identical, NA, rlang::missing_arg())]
    ids <- vapply(sprintf("%s in %s()", optional, place$name), addSite, 0, kind = "default")
    areMissing <- as.call(c(
      list(c),
      lapply(optional, function(name) call("missing", as.name(name)))
    ))
    defaults <- if (length(ids) > 0) {
      as.call(list(noteRun, as.call(list(`[`, unname(ids), areMissing))))
    }
    call("function", code[[2]], as.call(c(quote(`{`), defaults, walkBody(code[[3]], place))))
  }
  walkBlock <- function(code, place) {
    lines <- vapply(attr(code, "srcref")[-1], function(reference) reference[[1]], 0)
    statements <- lapply(seq_len(length(code) - 1), function(i) {
      place$line <- if (i <= length(lines)) lines[[i]] else place$line
      c(
        if (place$isInFunction) counter("line", where(place), TRUE),
        list(walk(code[[i + 1]], place))
      )
    })
    as.call(c(quote(`{`), unlist(statements, recursive = FALSE)))
  }
  # A body without braces is a line too.
  walkBody <- function(code, place, kind = "line", label = where(place)) {
    isBraced <- isCallTo(code, "{") && length(code) > 1
    if (isBraced && kind == "line") {
      return(walk(code, place))
    }
    call("{", counter(kind, label, !isBraced), walk(code, place))
  }
  walkBranches <- function(code, place) {
    head <- as.character(code[[1]])
    isLoop <- !head %in% c("if", "switch")
    for (i in seq_along(code)[-1]) {
      if (identical(code[[i]], rlang::missing_arg()) || identical(code[[i]], quote(...))) {
        next
      }
      arm <- if (head == "if") c("if", "else")[i - 2] else armName(names(code)[i], i - 2)
      code[i] <- list(
        if (if (isLoop) i < length(code) else i == 2) {
          walk(code[[i]], place)
        } else if (isLoop) {
          walkBody(code[[i]], place)
        } else {
          walkBody(code[[i]], place, "arm", paste(arm, "at", where(place)))
        }
      )
    }
    if (head == "if" && length(code) == 3) {
      code[[4]] <- call(
        "{",
        counter("arm", paste("else at", where(place))),
        quote(base::invisible())
      )
    }
    code
  }
  list(
    count = function(code, file) {
      Map(code, attr(code, "srcref"), f = function(code, reference) {
        walk(code, list(file = file, line = reference[[1]], name = file, isInFunction = FALSE))
      })
    },
    sites = function() sites
  )
}

armName <- function(name, number) {
  if (isTRUE(nzchar(name))) dQuote(name, FALSE) else paste("case", number)
}

# It refers to nothing of gdiff's, since it is stored in the copy.
noteRun <- local(envir = baseenv(), function(sites) {
  counters <- .Options$gdiff.counters
  if (!is.null(counters)) counters$ran[sites] <- TRUE
})

# Counts until the caller returns. `counted` are functions to replace, with their `definition`.
localCounters <- function(counted, env = parent.frame()) {
  for (one in counted) {
    home <- if (is.null(one$package)) globalenv() else asNamespace(one$package)
    if (is.function(old <- home[[one$name]])) {
      new <- `attributes<-`(eval(one$definition, environment(old)), attributes(old))
      replaceFunctions(mget(one$name, home), stats::setNames(list(new), one$name), home)
    }
  }
  counters <- list2env(list(ran = logical()))
  withr::local_options(gdiff.counters = counters, .local_envir = env)
  counters
}

# Copies the source of a package to `copy`, with counters in all its R code. Returns their sites.
countPackage <- function(path, copy) {
  copySource(path, copy)
  counting <- newCounting()
  encoding <- read.dcf(file.path(copy, "DESCRIPTION"), "Encoding")[[1]]
  for (file in tools::list_files_with_type(file.path(copy, "R"), "code")) {
    lines <- readLines(file, warn = FALSE, encoding = "UTF-8")
    if (!encoding %in% c(NA, "UTF-8")) {
      lines <- iconv(lines, encoding, "UTF-8")
    }
    code <- tryCatch(parseCode(lines, keepsSource = TRUE), error = function(error) {
      abort(
        "install",
        "Cannot read R/",
        basename(file),
        " in '",
        path,
        "': ",
        conditionMessage(error)
      )
    })
    stored <- tempfile("code", dirname(copy), ".rds")
    saveRDS(as.expression(counting$count(code, basename(file))), stored, compress = FALSE)
    unlink(file, expand = FALSE)
    replaceFile(textBytes(sprintf("base::eval(base::readRDS(%s))", codeText(stored))), file)
  }
  counting$sites()
}

# The functions that some calls are to, with counters, and their `sites`.
countFunctions <- function(calls) {
  counting <- newCounting()
  definitions <- unlist(lapply(calls, `[[`, "definitions"), recursive = FALSE)
  plain <- lapply(unique(names(definitions)), function(name) {
    list(name = name, source = definitions[[name]]$source)
  })
  packaged <- Filter(function(call) !is.null(call$package), calls[!duplicated(field(calls, "id"))])
  packaged <- lapply(packaged, function(call) {
    fun <- loadNamespace(call$package, c(call$libraries, .libPaths()))[[call$name]]
    c(call[c("name", "package")], source = codeText(definitionOf(fun)))
  })
  counted <- lapply(c(plain, packaged), function(one) {
    c(one, definition = counting$count(parseCode(one$source, keepsSource = TRUE), one$name))
  })
  list(counted = counted, sites = counting$sites())
}
