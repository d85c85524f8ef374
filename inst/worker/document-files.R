# A document is knitted in a copy of its directory, so that what it writes stays out of the
# original, and the two sides out of each other's way.

# "", "../", "../../" and so on, up to the root of the file system.
pathsUp <- function(dir) strrep("../", seq_along(strsplit(normalizePath(dir, "/"), "/")[[1]]) - 1)

# The paths to copy, relative to the document's directory: what it names, and then what lies
# beside it, nearest first, up to so many files and bytes.
filesToCopy <- function(document, mostFiles = 2000, mostBytes = 64e6) {
  dir <- dirname(document)
  chosen <- character()
  waiting <- ""
  while (length(waiting) > 0 && length(chosen) < mostFiles) {
    paths <- sprintf("%s%s", waiting[1], list.files(file.path(dir, waiting[1])))
    info <- file.info(file.path(dir, paths), extra_cols = FALSE)
    folders <- paths[info$isdir %in% TRUE & !isLeftBehind(file.path(dir, paths))]
    files <- intersect(order(info$size), which(!info$isdir))
    files <- files[cumsum(info$size[files]) <= mostBytes]
    mostBytes <- mostBytes - sum(info$size[files])
    chosen <- utils::head(c(chosen, paths[files], folders), mostFiles)
    waiting <- c(waiting[-1], sprintf("%s/", folders))
  }
  unique(c(basename(document), namedPaths(document), quartoSettings(dir), chosen))
}

# Libraries, caches, gdiff's own output, and links, which may lead anywhere.
isLeftBehind <- function(dirs) {
  grepl("/(renv|node_modules|[^/]*_cache)$", dirs) |
    file.exists(file.path(dirs, ".gdiffManifest")) |
    !Sys.readlink(dirs) %in% c("", NA)
}

# The relative paths in a document that exist, and the directories of those that do not yet.
namedPaths <- function(document) {
  dir <- dirname(document)
  lines <- Filter(validUTF8, readText(document))
  patterns <- c('"[^"]+"', "'[^']+'", "[.][.]/[^\"'`(),[:space:]]+")
  found <- unlist(lapply(patterns, function(pattern) regmatches(lines, gregexpr(pattern, lines))))
  paths <- unique(gsub("^[\"']|[\"']$", "", found))
  paths <- paths[!grepl("^([/\\\\~]|[A-Za-z]+:)", paths) & nchar(paths, "bytes") < 250]
  paths <- unique(c(paths, sub("/[^/]*$", "", paths)))
  # More steps up than there are directories would lead out of the copy.
  stepsUp <- vapply(strsplit(paths, "[/\\\\]"), function(parts) sum(parts == ".."), 0)
  paths[stepsUp < length(pathsUp(dir)) & file.exists(file.path(dir, paths))]
}

# The same paths with their bytes, for a session on another machine. A directory has NULL.
contentsToSend <- function(document) {
  sapply(filesToCopy(document), simplify = FALSE, function(path) {
    path <- file.path(dirname(document), path)
    if (!dir.exists(path)) {
      if (file.size(path) > 0) readBin(path, "raw", file.size(path)) else raw()
    }
  })
}

# Makes the copy the working directory, and returns the document's name there.
enterCopyOf <- function(document, contents = NULL) {
  dir <- dirname(document)
  paths <- if (is.null(contents)) filesToCopy(document) else names(contents)
  # As deep as the original, so that paths with ".." stay inside.
  scratch <- tempfile("copy")
  dir.create(copy <- file.path(scratch, gsub(":", "", dir)), recursive = TRUE)
  setwd(copy)
  for (path in paths) {
    from <- file.path(dir, path)
    isDirectory <- if (is.null(contents)) dir.exists(from) else is.null(contents[[path]])
    dir.create(if (isDirectory) path else dirname(path), showWarnings = FALSE, recursive = TRUE)
    if (isDirectory) {
      next
    } else if (is.null(contents) && isTRUE(file.size(from) > 0)) {
      file.copy(from, path)
      Sys.chmod(path, file.mode(path) | "200")
    } else {
      # Also for a pipe or a socket, whose size is 0, and which a copy would wait on.
      writeBin(c(raw(), contents[[path]]), path)
    }
  }
  if (is.null(contents) && .Platform$OS.type == "unix") {
    linkTheRest(projectDirectory(dir), scratch)
  }
  basename(document)
}

# The nearest directory that is marked as a project's, or else the one above.
projectDirectory <- function(dir) {
  dirs <- normalizePath(file.path(dir, pathsUp(dir)), "/")
  marks <- "^([.]git|[.]here|DESCRIPTION|_quarto[.]yml|.*[.]Rproj)$"
  isMarked <- function(dir) length(list.files(dir, marks, all.files = TRUE)) > 0
  c(Find(isMarked, dirs[-1]), dirname(dir))[1]
}

# Links each directory of the copy under `top` to whatever else the original holds.
linkTheRest <- function(top, scratch) {
  copies <- list.dirs(paste0(scratch, "/", top))
  for (copy in copies) {
    original <- substring(copy, nchar(scratch) + 2)
    absent <- setdiff(list.files(original, all.files = TRUE), list.files(copy, all.files = TRUE))
    if (length(absent) > 0) file.symlink(file.path(original, absent), file.path(copy, absent))
  }
}
