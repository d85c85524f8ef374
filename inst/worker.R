# The worker draws the jobs of every kind of session. It is sent whole to other R
# installations, so it uses base R alone and runs on R 3.5.
#
# A `setup` holds what a run's jobs share: devices, seed, timeout, libraries and
# packages. A `request` names one of the `handlers` below, and its argument.

# Requests ----------------------------------------------------------------------------------------

handlers <- list(
  ready = function(argument, setup) R.version.string,
  list = function(query, setup) listJobs(query, setup),
  draw = function(job, setup) drawJob(job, setup),
  describe = function(packages, setup) describeSession(packages)
)

handle <- function(request, setup) {
  warnings <- character()
  noteWarning <- function(warning) {
    if (getOption("warn") < 2) {
      warnings <<- utils::head(union(warnings, conditionMessage(warning)), 10)
      invokeRestart("muffleWarning")
    }
  }
  tryCatch(
    withCallingHandlers(warning = noteWarning, {
      if (!isTRUE(setup$isPrepared)) {
        setup <- prepare(setup)
      }
      value <- handlers[[request$handler]](request$argument, setup)
      list(value = value, warnings = warnings)
    }),
    error = function(error) list(error = conditionMessage(error))
  )
}

prepare <- function(setup) {
  absent <- setup$libPaths[!dir.exists(setup$libPaths)]
  if (length(absent) > 0) {
    stop("the library ", absent[1], " does not exist", call. = FALSE)
  }
  .libPaths(c(setup$libPaths, .libPaths()))
  for (source in setup$sources) {
    pkgload::load_all(source$path, attach = source$attach, helpers = FALSE, quiet = TRUE)
  }
  lapply(setup$toLoad, loadNamespace)
  # Last first, so that they mask each other as they did at home.
  for (package in rev(setup$packages)) {
    if (!paste0("package:", package) %in% search()) {
      suppressPackageStartupMessages(library(package, character.only = TRUE))
    }
  }
  setup$isPrepared <- TRUE
  setup
}

describeSession <- function(packages) {
  info <- utils::sessionInfo()
  for (package in setdiff(packages, c(info$basePkgs, names(info$otherPkgs)))) {
    info$loadedOnly[[package]] <- utils::packageDescription(package, encoding = NA)
  }
  info$graphics <- grDevices::grSoftVersion()
  info
}

# Serving another process -------------------------------------------------------------------------

# Answers requests from `input` until it ends. Replies share the standard output
# with whatever jobs print, so each of their lines starts with the `marker`.
serve <- function(input, source, marker) {
  say <- function(lines) {
    writeLines(c("", paste0(marker, lines)))
    flush(stdout())
  }
  receive <- function() tryCatch(unserialize(input), error = function(error) NULL)
  reply <- function(value) say(c(base64Lines(serialize(value, NULL, version = 2)), "."))
  # Compiling this file would cost more than running it.
  compilerLevel <- compiler::enableJIT(0)
  setup <- c(receive(), compilerLevel = compilerLevel)
  prepared <- tryCatch(prepare(setup), error = function(error) {
    reply(list(error = conditionMessage(error)))
    quit("no")
  })
  forks <- setup$isolates && canFork()
  if (forks) {
    warmUp()
  }
  while (!is.null(request <- receive())) {
    reply(
      if (!setup$isolates || request$handler %in% c("ready", "describe")) {
        handle(request, prepared)
      } else if (forks) {
        # Writing to a caller that has gone is an error, which ends the job too.
        isolate(request, prepared, inFork, heartbeat = function() say(""))
      } else {
        isolate(request, setup, inRscript, source)
      }
    )
  }
}

# Answers one request on a node of a cluster, and leaves the node as it was.
visit <- function(request, setup, source) {
  hasDrawn <- any(c("cairo", "R_X11", "systemfonts") %in% names(getLoadedDLLs()))
  # A fork shares the node's font threads and temporary files, and may wreck either.
  if (setup$mayFork && canFork() && !hasDrawn && length(temporaryFiles()) == 0) {
    isolate(request, setup, inFork, heartbeat = function() NULL)
  } else {
    setup$libPaths <- c(setup$libPaths, .libPaths())
    isolate(request, setup, inRscript, source)
  }
}

base64Lines <- function(bytes) {
  alphabet <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))
  bytes <- c(bytes, raw(-length(bytes) %% 3))
  vapply(seq(1, length(bytes), by = 30000), FUN.VALUE = "", function(start) {
    triples <- matrix(as.integer(bytes[start:min(start + 29999, length(bytes))]), 3)
    n <- triples[1, ] * 65536L + triples[2, ] * 256L + triples[3, ]
    rawToChar(alphabet[rbind(n %/% 262144L, n %/% 4096L, n %/% 64L, n) %% 64L + 1L])
  })
}

# Isolation ---------------------------------------------------------------------------------------

# Handles a request in a process of its own, so that nothing it does reaches the next.
isolate <- function(request, setup, run, ...) {
  # Beside the temporary directory, which a forked job removes if it quits or crashes.
  dir.create(dir <- tempfile("gdiff-job", dirname(tempdir(check = TRUE))), mode = "0700")
  on.exit(unlink(dir, recursive = TRUE))
  replyFile <- file.path(dir, "reply")
  if (!run(request, setup, replyFile, ...)) {
    return(list(error = sprintf("timed out after %s seconds", setup$timeout)))
  }
  tryCatch(suppressWarnings(readRDS(replyFile)), error = function(error) {
    list(error = "R crashed or was killed")
  })
}

temporaryFiles <- function() list.files(tempdir(), all.files = TRUE, full.names = TRUE, no.. = TRUE)

replyInFile <- function(request, setup, file) {
  save <- function(reply) saveRDS(reply, file, compress = FALSE)
  sentinel <- new.env()
  reg.finalizer(sentinel, onexit = TRUE, function(sentinel) {
    if (!file.exists(file)) save(list(error = "the code called quit()"))
  })
  save(handle(request, setup))
}

# macOS's graphics libraries abort in a forked process.
canFork <- function() Sys.info()[["sysname"]] == "Linux"

# Both return whether the process ended in time.
inFork <- function(request, setup, replyFile, heartbeat) {
  before <- temporaryFiles()
  on.exit(unlink(setdiff(temporaryFiles(), before), recursive = TRUE))
  child <- parallel::mcparallel(
    replyInFile(request, setup, replyFile),
    mc.set.seed = FALSE,
    silent = TRUE
  )
  collect <- function(seconds) {
    !is.null(suppressWarnings(parallel::mccollect(child, wait = FALSE, timeout = seconds)))
  }
  ended <- FALSE
  on.exit(
    if (!ended) tools::pskill(child$pid, tools::SIGKILL) && collect(1),
    add = TRUE,
    after = FALSE
  )
  started <- proc.time()[["elapsed"]]
  while (!(ended <- collect(0.5)) && proc.time()[["elapsed"]] - started < setup$timeout) {
    heartbeat()
  }
  ended
}

inRscript <- function(request, setup, replyFile, source) {
  script <- file.path(dirname(replyFile), "worker.R")
  call <- file.path(dirname(replyFile), "call")
  saveRDS(list(request, setup, replyFile), call, compress = FALSE)
  writeLines(
    c(
      "local({",
      source,
      "do.call(replyInFile, readRDS(commandArgs(TRUE)))",
      "}, new.env(parent = baseenv()))"
    ),
    script
  )
  status <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"),
    c("--no-init-file", shQuote(c(script, call))),
    stdout = FALSE,
    stderr = FALSE,
    timeout = ceiling(min(setup$timeout, 1e6))
  ))
  status != 124
}

# Loads once what every forked job would. Fonts are among it only for a Pango whose
# threads end: from 1.52 one stays, and a forked child would wait on it for ever.
warmUp <- function() {
  pango <- package_version(grDevices::grSoftVersion()["pango"], strict = FALSE)
  threads <- function() length(list.files("/proc/self/task"))
  before <- threads()
  usesCairo <- isTRUE(pango >= "1.50" && pango < "1.52") && capabilities("cairo")
  if (usesCairo) {
    grDevices::png(tempfile(), 200, 200, type = "cairo")
  } else {
    grDevices::pdf(NULL)
  }
  graphics::plot(1, main = "Warm", xlab = expression(italic(x)^alpha))
  grDevices::dev.off()
  for (wait in 1:200) {
    if (threads() > before) Sys.sleep(0.005)
  }
  compiler::cmpfun(newCanvas)
  for (package in c("graphics", "grDevices")) {
    eapply(asNamespace(package), is.null)
  }
  loadNamespace("parallel")
  invisible(gc())
}

# Finding a package's jobs ------------------------------------------------------------------------

# Each job is some code, and the `names` that its pages are filed under.
listJobs <- function(query, setup) {
  installed <- find.package(query$package)
  root <- if (is.null(query$source)) installed else query$source
  finders <- list(
    examples = function() exampleJobs(query, installed),
    tests = function() scriptJobs(file.path(root, "tests"), "test"),
    # As demo() does, these run without the files beside them.
    demos = function() {
      lapply(scriptJobs(file.path(root, "demo"), "demo"), `[`, c("name", "names", "code"))
    },
    vignettes = function() vignetteJobs(root)
  )
  jobs <- do.call(c, lapply(query$what, function(what) finders[[what]]()))
  # Two help pages can claim one name.
  names <- lapply(jobs, `[[`, "names")
  distinct <- split(
    make.unique(as.character(unlist(names)), "-"),
    rep(seq_along(jobs), lengths(names))
  )
  Map(function(job, names) replace(job, "names", list(names)), jobs, unname(distinct))
}

exampleJobs <- function(query, path) {
  pages <- if (dir.exists(file.path(path, "man"))) {
    tools::Rd_db(dir = path)
  } else {
    tools::Rd_db(query$package, lib.loc = dirname(path))
  }
  namespace <- asNamespace(query$package)
  exports <- getNamespaceExports(namespace)
  jobs <- lapply(unname(pages), function(page) {
    tags <- vapply(page, attr, "", "Rd_tag")
    field <- function(tag) {
      vapply(page[tags == tag], function(x) paste(unlist(x), collapse = ""), "")
    }
    aliases <- unique(trimws(field("\\alias")))
    if (!"\\examples" %in% tags || !is.null(query$topic) && !query$topic %in% aliases) {
      return(NULL)
    }
    topic <- trimws(field("\\name"))
    functions <- Filter(
      function(name) is.function(get(name, namespace)),
      intersect(aliases, exports)
    )
    names <- c(
      query$name,
      if (is.null(query$name)) {
        if (length(functions)) functions else topic
      }
    )
    list(name = topic, names = names, code = exampleCode(page))
  })
  Filter(Negate(is.null), jobs)
}

exampleCode <- function(page) {
  file <- tempfile()
  on.exit(unlink(file))
  tools::Rd2ex(page, file, commentDontrun = TRUE, commentDonttest = TRUE)
  if (file.exists(file)) readLines(file, encoding = "UTF-8", warn = FALSE) else ""
}

scriptJobs <- function(dir, prefix, files = list.files(dir, "[.][Rr]$", full.names = TRUE)) {
  lapply(files, function(file) {
    name <- paste0(prefix, "-", tools::file_path_sans_ext(basename(file)))
    list(
      name = name,
      names = name,
      code = readLines(file, encoding = "UTF-8", warn = FALSE),
      files = dir
    )
  })
}

vignetteJobs <- function(root) {
  sources <- file.path(root, "vignettes")
  if (!dir.exists(sources)) {
    return(scriptJobs(file.path(root, "doc"), "vignette"))
  }
  vignettes <- tools::pkgVignettes(dir = root)
  dir.create(tangled <- tempfile())
  file.copy(list.files(sources, full.names = TRUE), tangled, recursive = TRUE)
  setwd(tangled)
  for (i in seq_along(vignettes$docs)) {
    tangle <- tools::vignetteEngine(vignettes$engines[i])$tangle
    tangle(basename(vignettes$docs[i]), quiet = TRUE, encoding = "UTF-8")
  }
  scripts <- file.path(tangled, paste0(vignettes$names, ".R"))
  scriptJobs(sources, "vignette", scripts[file.exists(scripts)])
}

# Drawing -----------------------------------------------------------------------------------------

# Draws a job on each device. Returns the files of each opening of a device: in directories
# that start with `job$prefix` if the caller can read them, and otherwise as their bytes.
drawJob <- function(job, setup) {
  prefix <- job$prefix
  if (is.null(prefix)) {
    dir.create(dir <- tempfile("pages"))
    on.exit(unlink(dir, recursive = TRUE))
    prefix <- file.path(dir, "job")
  }
  job <- unpack(job)
  devices <- unpack(setup)$devices
  openings <- lapply(seq_along(devices), function(i) {
    draw <- function() drawOn(devices[[i]], paste0(prefix, "-", i), job, setup)
    if (isTRUE(devices[[i]]$isPortable)) withAnyFont(draw) else draw()
  })
  if (is.null(job$prefix)) {
    openings <- lapply(openings, lapply, function(opening) {
      paths <- file.path(opening$dir, opening$files)
      c(opening, list(bytes = lapply(paths, function(path) readBin(path, "raw", file.size(path)))))
    })
  }
  list(openings = openings, packages = loadedNamespaces())
}

# The user's objects travel as bytes, because reading them loads the packages that
# they refer to, and that has to wait for the libraries to be set.
unpack <- function(x) {
  if (is.null(x$packed)) {
    return(x)
  }
  contents <- unserialize(x$packed)
  resolve <- function(value) {
    if (inherits(value, "gdiffReference")) get(value$name, asNamespace(value$package)) else value
  }
  list2env(lapply(contents$globals, resolve), globalenv())
  c(x, lapply(contents$objects, resolve))
}

# What pdf() says when it draws something else in place of what was asked.
beyondPdf <- c(
  "Repeat or reflect pattern not supported on PDF device",
  "Compositing operator has no corresponding blend mode; defaulting to Normal"
)

drawOn <- function(device, prefix, job, setup) {
  restore <- saveState(job$figure)
  canvas <- newCanvas(device, prefix, job$stem)
  on.exit({
    try(canvas$close(), silent = TRUE)
    restore()
  })
  if (!is.null(job$code)) {
    enterScratch(job$files)
  }
  lost <- NULL
  noteWarning <- function(warning) {
    text <- conditionMessage(warning)
    # The portable device passes on letters that R has no metrics for.
    if (isTRUE(device$isPortable) && grepl("U+", text, fixed = TRUE)) {
      invokeRestart("muffleWarning")
    }
    if (isTRUE(device$isPortable) && text %in% gettext(beyondPdf, domain = "grDevices")) {
      stop(
        "the portable device would draw this wrongly (",
        text,
        "). Use pngDevice()",
        call. = FALSE
      )
    }
    if (grepl("mbcsToSbcs", text, fixed = TRUE)) {
      lost <<- union(lost, sub("^[^']*('.*') [^']*'mbcsToSbcs.*", "\\1", text))
    }
  }
  withCallingHandlers(warning = noteWarning, {
    canvas$open()
    do.call(RNGkind, as.list(rep("default", length(RNGkind()))))
    set.seed(setup$seed)
    if (!is.null(setup$compilerLevel)) {
      compiler::enableJIT(setup$compilerLevel)
    }
    if (is.null(job$code)) {
      drawFigure(job$figure)
    } else {
      runCode(job$code)
    }
    if (!is.null(setup$compilerLevel)) {
      compiler::enableJIT(0)
    }
    lapply(canvas$close(), c, lost = if (!is.null(lost)) paste(lost, collapse = ", "))
  })
}

# pdf() fails on a font family that it does not know. Such a family is given Helvetica's
# measurements under its own name, so that a change of family shows, and the job starts again.
withAnyFont <- function(draw) {
  repeat {
    withRestarts(again = function() NULL, {
      return(withCallingHandlers(draw(), warning = function(warning) {
        text <- conditionMessage(warning)
        family <- sub("^[^']*'(.*)'[^']*$", "\\1", text)
        isUnknown <- grepl("PostScript", text) && family != text
        if (isUnknown && !family %in% names(grDevices::pdfFonts())) {
          addFont(family)
          invokeRestart("again")
        }
      }))
    })
  }
}

addFont <- function(family) {
  faces <- c("", "-Bold", "-Oblique", "-BoldOblique")
  metrics <- vapply(faces, FUN.VALUE = "", USE.NAMES = FALSE, function(face) {
    lines <- readLines(system.file(
      "afm",
      paste0("Helvetica", face, ".afm.gz"),
      package = "grDevices"
    ))
    name <- gsub("%", "", utils::URLencode(gsub(" ", "", enc2utf8(family)), reserved = TRUE))
    lines[startsWith(lines, "FontName ")] <- paste0("FontName ", substr(name, 1, 60), face)
    writeLines(lines, file <- tempfile(fileext = ".afm"))
    file
  })
  font <- list(grDevices::Type1Font(family, metrics))
  do.call(grDevices::pdfFonts, structure(font, names = family))
}

enterScratch <- function(files) {
  dir.create(scratch <- tempfile("scratch"))
  if (!is.null(files)) {
    contents <- list.files(files, all.files = TRUE, full.names = TRUE, no.. = TRUE)
    file.copy(contents, scratch, recursive = TRUE, copy.mode = FALSE)
  }
  setwd(scratch)
}

# As at the console: in the workspace, with visible values printed.
runCode <- function(code) {
  before <- ls(globalenv(), all.names = TRUE)
  on.exit(rm(list = setdiff(ls(globalenv(), all.names = TRUE), before), envir = globalenv()))
  for (expression in parse(text = code, keep.source = FALSE, encoding = "UTF-8")) {
    result <- withVisible(eval(expression, globalenv()))
    if (result$visible) {
      if (isS4(result$value)) methods::show(result$value) else print(result$value)
    }
  }
}

drawFigure <- function(figure) {
  result <- if (is.function(figure)) withVisible(figure()) else list(value = figure, visible = TRUE)
  value <- result$value
  if (!result$visible || !is.object(value)) {
    return()
  }
  if (inherits(value, c("grob", "gList"))) {
    if (!is.function(figure)) {
      grid::grid.newpage()
    }
    grid::grid.draw(value)
  } else if (inherits(value, c("htmlwidget", "gdiffWebPage"))) {
    stop("it returned a web page. Pass the widget or the webPage() itself, not a function")
  } else if (!inherits(value, c("data.frame", "shiny.appobj"))) {
    # Any class may draw when it is printed, so only the text is dropped.
    if (inherits(value, "trellis")) {
      loadNamespace("lattice")
    }
    utils::capture.output(print(value))
  }
}

# Opens `device` whenever the code needs one, and keeps the code off the user's own.
newCanvas <- function(device, prefix, stem) {
  foreign <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  openings <- list()
  isClosed <- FALSE

  openAnother <- function(...) {
    opening <- list(dir = tempfile(paste0(basename(prefix), "-"), dirname(prefix)))
    dir.create(opening$dir)
    before <- grDevices::dev.list()
    device$open(file.path(gsub("%", "%%", opening$dir, fixed = TRUE), stem))
    opening$number <- grDevices::dev.cur()
    if (opening$number %in% c(1, before)) {
      stop("the device's `open` function opened no device")
    }
    opening$inches <- grDevices::dev.size("in")
    opening$label <- .Devices[[opening$number]]
    opening$pages <- 0
    openings[[length(openings) + 1]] <<- opening
  }
  leaveForeign <- function() {
    if (grDevices::dev.cur() %in% foreign) {
      ours <- setdiff(grDevices::dev.list(), foreign)
      if (length(ours) > 0) grDevices::dev.set(ours[1]) else openAnother()
    }
  }
  closeUnlessForeign <- function(which = grDevices::dev.cur()) {
    for (number in setdiff(which, foreign)) {
      grDevices::dev.off(number)
    }
    leaveForeign()
    grDevices::dev.cur()
  }
  # A closed device's number is given out again, so its label has to match too.
  isOpen <- function(opening) identical(.Devices[[opening$number]], opening$label)
  # The count tells whether a device wrote each page over the last.
  beforePlot <- function(startsPage) {
    leaveForeign()
    isCurrent <- function(opening) opening$number == grDevices::dev.cur() && isOpen(opening)
    i <- Position(isCurrent, openings, right = TRUE)
    if (!is.na(i) && startsPage) openings[[i]]$pages <<- openings[[i]]$pages + 1
  }
  hooks <- c("before.plot.new", "before.grid.newpage", "plot.new", "grid.newpage", "persp")
  hooks <- sapply(hooks, getHook, simplify = FALSE)

  list(
    open = function() {
      options(device = openAnother, device.ask.default = FALSE)
      setHooks("before.plot.new", c(function() beforePlot(graphics::par("page")), hooks[[1]]))
      setHooks("before.grid.newpage", c(function() beforePlot(TRUE), hooks[[2]]))
      if (length(foreign) > 0) {
        attach(
          name = "gdiff:devices",
          warn.conflicts = FALSE,
          list(
            dev.off = closeUnlessForeign,
            graphics.off = function() invisible(closeUnlessForeign(grDevices::dev.list()))
          )
        )
      }
      openAnother()
    },
    close = function() {
      if (isClosed) {
        return()
      }
      isClosed <<- TRUE
      on.exit({
        for (number in setdiff(grDevices::dev.list(), foreign)) {
          grDevices::dev.off(number)
        }
        if (current %in% grDevices::dev.list()) grDevices::dev.set(current)
      })
      for (hook in names(hooks)) {
        setHooks(hook, hooks[[hook]])
      }
      if ("gdiff:devices" %in% search()) {
        detach("gdiff:devices")
      }
      rev(lapply(rev(openings), function(opening) {
        # If the code closed the device, `close` gets a spare one to close.
        if (isOpen(opening)) {
          grDevices::dev.set(opening$number)
        } else {
          grDevices::pdf(NULL)
        }
        device$close(opening$dir, stem)
        c(opening, list(files = list.files(opening$dir)))
      }))
    }
  )
}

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
    options(settings[intersect(c("device", "device.ask.default"), names(settings))])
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

# A theme or default that the control set would otherwise hide its absence from the test.
saveThemes <- function() {
  savers <- list(ggplot2 = saveGgplot, lattice = saveLattice)
  restorers <- list()
  Map(names(savers), savers, f = function(package, save) {
    note <- function(...) restorers <<- c(restorers, save())
    if (isNamespaceLoaded(package)) {
      return(note())
    }
    event <- packageEvent(package, "onLoad")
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
  layers <- grep("^(Geom|Stat)", names(namespace), value = TRUE)
  layers <- Filter(is.environment, mget(layers, namespace))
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
