#' Accept changes
#'
#' Makes the chosen test files the control. A new page is added, and a page that the test no
#' longer has is removed. Nothing changes if any chosen file is broken, belongs to a job that
#' failed, or has changed since the comparison. Each file is replaced atomically. A chosen
#' control file is replaced or removed even if another program wrote it.
#'
#' @param x A [gdiffComparison].
#' @param which File names, as in `as.data.frame(x)$name`, or rows of [gdiffExplain()] or of
#'   `as.data.frame(x)`. There is no default: look first.
#' @return The names of the files accepted, invisibly.
#' @examples
#' \dontshow{home <- setwd(tempdir())}
#' x <- gdiff(list(control = function() plot(1), test = function() plot(1, col = 2)), "point")
#' why <- gdiffExplain(x)
#' gdiffAccept(x, why[why$cause == "colour", ])
#' gdiffCompare()
#' \dontshow{setwd(home)}
#' @export
gdiffAccept <- function(x, which) {
  checkComparison(x)
  if (missing(which)) {
    abort(
      "argument",
      "Say `which` files to accept.",
      hint = "Give their names, or rows of gdiffExplain(x)."
    )
  }
  if (is.data.frame(which)) {
    which <- which[["name"]]
  }
  if (!is.character(which)) {
    badArgument("which", "file names, or rows of gdiffExplain()", which)
  }
  rows <- x$rows
  chosen <- unique(matchRows(x, which))
  checkAcceptable(rows, chosen)

  dirs <- acceptanceDirectories(x, chosen)
  isComplete <- all(
    setdiff(which(rows$status != "identical"), chosen) %in% which(rows$status == "tolerated")
  )
  acceptances <- lapply(unname(split(seq_along(chosen), dirs$control)), function(i) {
    changes <- records(
      name = rows$name[chosen[i]],
      testDir = dirs$test[i],
      controlDigest = rows$controlDigest[chosen[i]],
      testDigest = rows$testDigest[chosen[i]]
    )
    # The control then comes from the test's session, and says so.
    list(dir = dirs$control[i[1]], changes = changes, equals = if (isComplete) dirs$test[i[1]])
  })
  engine("accept", acceptances, rendering(x$settings$dpi), activity = "Accepting")
  message("Accepted ", counted(length(chosen), "file"), ".")
  invisible(rows$name[chosen])
}

checkAcceptable <- function(rows, chosen) {
  refuse <- function(isRefused, why) {
    if (any(isRefused)) {
      abort("not_acceptable", "Cannot accept ", listed(rows$name[chosen][isRefused]), ": ", why)
    }
  }
  status <- rows$status[chosen]
  refuse(status == "broken", paste0(rows$message[chosen][status == "broken"][1], "."))
  # A failed job's pages are missing from the test, and accepting that would delete them.
  hasFailed <- rows$job[chosen] %in% rows$name[rows$status == "failed"]
  refuse(
    status == "failed" | hasFailed & status == "control only",
    "the code failed. Fix it, and compare again."
  )
}

# The directories of each chosen row. A file that one side lacks goes by the other's position.
acceptanceDirectories <- function(x, chosen) {
  positions <- list(control = x$rows$controlDir[chosen], test = x$rows$testDir[chosen])
  counts <- lengths(x$directories[sideNames])
  if (
    anyNA(positions$control) && counts[["control"]] > 1 && counts[["control"]] != counts[["test"]]
  ) {
    abort(
      "not_acceptable",
      "Cannot tell which control directory a new page belongs in.",
      hint = "Compare with one control directory, or with one for each test directory."
    )
  }
  Map(positions, rev(positions), x$directories[sideNames], f = function(own, other, dirs) {
    dirs[pmin(ifelse(is.na(own), other, own), length(dirs))]
  })
}
