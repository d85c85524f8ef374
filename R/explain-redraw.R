# Adds what gdiffExplain() needs to draw the jobs again. Code and devices are kept as bytes,
# so that the result stays plain data.
withRecipe <- function(x, sides, drawn, settings) {
  differing <- x$rows$name[x$rows$status == "different"]
  isWeb <- any(vapply(sides, function(side) inherits(side$source, "webSource"), NA))
  if (length(differing) == 0 || length(sides) < 2 || isWeb) {
    return(x)
  }
  x$recipe <- list(
    sides = suppressWarnings(serialize(
      lapply(sides, `[`, c("source", "devices")),
      NULL,
      xdr = FALSE
    )),
    sessions = lapply(sides, `[[`, "session"),
    settings = settings[c("seed", "timeout", "ncpu")],
    inches = lapply(drawn, function(side) {
      Find(function(page) page$name == differing[1], side$pages)$inches
    }),
    sameDevices = isSame(sides$control$devices, sides$test$devices),
    wd = getwd()
  )
  x
}

# Closures made by two like calls are the same, although their environments are two.
isSame <- function(a, b) {
  identical(a, b) || suppressWarnings(identical(serialize(a, NULL), serialize(b, NULL)))
}

# Whether anything but the code could have changed the pixels. Equal redraws alone prove too
# little, since a figure can draw differently on each kind of device.
mayRenderDifferently <- function(x) {
  sessions <- x$recipe$sessions
  isOneR <- all(vapply(sessions, isLocalSession, NA), vapply(sessions, isBuiltInSession, NA)) &&
    (identical(sessions$control$Rpath, sessions$test$Rpath) || all(vapply(sessions, isThisR, NA)))
  renderers <- c("ragg", "svglite", "systemfonts", "textshaping", "Cairo", "showtext")
  x$recipe$sameDevices && (!isOneR || any(sessionDifferences(x)$what %in% renderers))
}

# Replaces the explanations that the files alone gave, wherever a redraw is trustworthy.
explainByRedrawing <- function(found, x) {
  jobOf <- function(names) x$rows$job[match(names, x$rows$name)]
  open <- which(!found$read & found$cause != "size" & !is.na(jobOf(found$name)))
  # A session of the user's own does not report its device's size.
  if (x$recipe$sameDevices) {
    x$recipe$inches[] <- list(x$recipe$inches$control %||% x$recipe$inches$test)
  }
  if (length(open) == 0 || any(vapply(x$recipe$inches, is.null, NA))) {
    return(found)
  }
  stage <- scratchDirectory()
  on.exit(removeDirectory(stage))
  drawn <- tryCatch(
    suppressMessages(suppressWarnings(redrawJobs(
      x$recipe,
      unique(jobOf(found$name[open])),
      stage
    ))),
    gdiff_error = function(error) NULL
  )
  if (is.null(drawn)) {
    return(found)
  }
  redrawn <- lapply(drawn, function(side) {
    Filter(function(page) endsWith(page$name, redrawSuffix), side$pages)
  })
  redrawnPaths <- lapply(redrawn, function(pages) {
    stats::setNames(field(pages, "path"), field(pages, "name"))
  })
  names <- unique(unlist(lapply(redrawnPaths, names)))
  read <- explainFiles(
    names,
    unname(redrawnPaths$control[names]),
    unname(redrawnPaths$test[names]),
    x$settings
  )

  suffixes <- sub("^.*-[0-9]{3,}[.]", ".", found$name[open])
  counterpart <- match(
    paste0(substr(found$name[open], 1, nchar(found$name[open]) - nchar(suffixes)), redrawSuffix),
    read$name
  )
  isTrusted <- !is.na(counterpart) & reproduces(found$name[open], drawn, x)
  isTrusted <- isTrusted &
    read$cause[counterpart] != "pixels" &
    (read$cause[counterpart] != "rendering" | mayRenderDifferently(x))
  for (column in c("cause", "detail", "where", "findings")) {
    found[[column]][open[isTrusted]] <- as.character(mapply(
      gsub,
      replacement = suffixes[isTrusted],
      x = read[[column]][counterpart[isTrusted]],
      MoreArgs = list(pattern = redrawSuffix, fixed = TRUE)
    ))
  }
  found
}

redrawSuffix <- ".gdiff-redraw.svg"

# Draws the jobs on their own devices, and on the portable one, whose files hold their drawing.
redrawJobs <- function(recipe, jobs, stage) {
  home <- if (dir.exists(recipe$wd)) setwd(recipe$wd)
  on.exit(if (!is.null(home)) setwd(home))
  sides <- Map(
    unserialize(recipe$sides),
    recipe$sessions,
    recipe$inches,
    f = function(side, session, inches) {
      devices <- c(side$devices, list(redrawDevice(side$devices[[1]], inches)))
      list(source = side$source, devices = devices, session = session, only = jobs)
    }
  )
  finishSides(drawSides(sides, recipe$settings, stage), recipe$settings)
}

# The portable device, at the size of `device` and with those of its settings that it shares.
redrawDevice <- function(device, inches) {
  given <- as.list(device$arguments)
  given <- given[intersect(names(given), c("pointsize", "bg", "family"))]
  portable <- do.call(portableDevice, c(as.list(inches), Filter(function(x) length(x) == 1, given)))
  newPortableDevice(portable$arguments, redrawSuffix)
}

# Whether the redraw gave the very pages that were compared.
reproduces <- function(names, drawn, x) {
  rows <- match(names, x$rows$name)
  perSide <- lapply(sideNames, function(role) {
    pages <- drawn[[role]]$pages
    again <- field(pages, "path")[match(names, field(pages, "name"))]
    pairs <- .mapply(filePair, list(names, rowPaths(x, role)[rows], again), NULL)
    exactly <- readSettings(list(dpi = x$settings$dpi), "dpi")
    comparePairs(pairs, exactly)$rows$status == "identical"
  })
  perSide[[1]] & perSide[[2]]
}
