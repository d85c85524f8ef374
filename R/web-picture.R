# A picture is made of *parts*: each is a screenshot's `png` in base 64, and the rectangle of a
# `size` that goes `from` there `to` the picture. inst/web/crop.js plans those of an element.

# So many pixels of noise still fit in chromote's messages of 32 MB.
mostScreenshotPixels <- 5e6

mostPicturePixels <- 3e8

# These give the path of the picture.
pictureViewport <- function(tab) {
  size <- tab$shot$size
  untilSteady(tab, function() screenshot(tab, c(0, 0), c(0, 0), size)) |>
    then(function(parts) {
      if (length(parts) == 1) stagePart(tab, parts[[1]])$path else stitch(tab, parts)
    })
}

pictureElement <- function(tab) {
  selector <- tab$shot$selector
  attempts <- 0
  waitForElement(tab, selector) |>
    andThen(keepTrying(function() {
      attempts <<- attempts + 1
      # A feed grows each time that its end is seen.
      askPage(tab, "planPicture", selector) |>
        then(function(plan) takeTiles(tab, plan, mayGrow = attempts > 2))
    }))
}

# Before the steps, since scrolling would end a hover or close a menu.
prepareCrop <- function(tab) {
  askPage(tab, "tour", tab$shot$selector) |>
    then(function(hasScrolled) if (hasScrolled) passTime(tab, longMove)) |>
    andThen(if (length(tab$shot$steps) > 0) askPage(tab, "noteShown"))
}

# Gives NULL if the element changed its size on the way.
takeTiles <- function(tab, plan, mayGrow) {
  size <- as.numeric(plan$size)
  if (prod(size) > mostPicturePixels) {
    stop(sprintf("the picture would be %.0f by %.0f pixels, over 300 million", size[1], size[2]))
  }
  parts <- list()
  isResized <- FALSE
  takeOnce <- function(tile) {
    then(askPage(tab, "exposeTile", tile), function(view) {
      isResized <<- isResized || !identical(as.numeric(view$size), size)
      if (!is.null(view$from)) {
        screenshot(tab, unlist(view$from), c(tile$x, tile$y), c(tile$width, tile$height))
      } else if (mayGrow || !isResized) {
        stop("'", tab$shot$selector, "' cannot be scrolled into view")
      }
    })
  }
  take <- function(tile) {
    untilSteady(tab, function() takeOnce(tile)) |>
      # Earlier parts go on top.
      then(function(new) parts <<- c(lapply(new, stagePart, tab = tab), parts))
  }
  scrollAndTake <- function(tile) {
    if (mayGrow || !isResized) {
      renewDeadline(tab)
      askPage(tab, "scrollToTile", tile) |> andThen(passTime(tab, shortMove)) |> andThen(take(tile))
    }
  }
  hasSteps <- length(tab$shot$steps) > 0
  # What the steps have brought up may not outlast any scrolling.
  resolved() |>
    andThen(if (plan$fits || hasSteps && !is.null(plan$inView)) take(plan$inView)) |>
    andThen(if (!plan$fits && hasSteps) holdHover(tab)) |>
    andThen(if (!plan$fits) inTurn(plan$tiles, scrollAndTake)) |>
    andThen(if (mayGrow || !isResized) stitch(tab, parts))
}

# Calls `take()` until it gives the same twice running, or once if nothing can change.
untilSteady <- function(tab, take) {
  previous <- NULL
  keepTrying(function() {
    timers <- tab$outsideTimers
    then(take(), function(parts) {
      if (tab$isInert || identical(list(parts), previous)) {
        return(list(parts))
      }
      hasDiffered <- !is.null(previous)
      previous <<- list(parts)
      passTime(tab, 0) |>
        # Something that gdiff could not wait for has come late, and has set a timer.
        andThen(if (tab$outsideTimers > timers) passTime(tab, shortMove)) |>
        andThen({
          if (hasDiffered) {
            tab$waitingFor <- "the page to stop changing. Use `hide` or `remove` on what does"
          }
          NULL
        })
    })
  }) |>
    then(function(values) values[[1]])
}

# Gives the parts for a rectangle of the viewport.
screenshot <- function(tab, from, to, size) {
  take <- function(clip = NULL) {
    tab$send("Page.captureScreenshot", clip = clip, optimizeForSpeed = TRUE)
  }
  if (prod(tab$shot$size) <= mostScreenshotPixels) {
    return(then(take(), function(shot) {
      list(list(png = shot$data, from = from, to = to, size = size))
    }))
  }
  parts <- list()
  rows <- mostScreenshotPixels %/% size[1]
  then(askPage(tab, "describePage"), function(page) {
    corner <- unlist(page$scroll) + from
    inTurn(seq(0, size[2] - 1, by = rows), function(top) {
      band <- c(size[1], min(rows, size[2] - top))
      take(list(
        x = corner[1],
        y = corner[2] + top,
        width = band[1],
        height = band[2],
        scale = 1
      )) |>
        then(function(shot) {
          part <- list(png = shot$data, from = c(0, 0), to = to + c(0, top), size = band)
          parts <<- c(parts, list(part))
        })
    })
  })
}

stagePart <- function(tab, part) {
  if (!is.null(part$path)) {
    return(part)
  }
  path <- stageBytes(tab, jsonlite::base64_dec(part$png), ".png")
  c(list(path = path), lapply(part[c("from", "to", "size")], function(x) as.list(as.integer(x))))
}

stitch <- function(tab, parts) {
  parts <- lapply(parts, stagePart, tab = tab)
  path <- tempfile("shot", tab$stage, ".png")
  engine("stitch", parts, path)
  unlink(field(parts, "path"), expand = FALSE)
  path
}

# Keeps what is under the mouse looking so, and takes the mouse off the page before that scrolls.
holdHover <- function(tab) {
  forceHover <- function(element) {
    tab$send("DOM.requestNode", objectId = element$value$objectId) |>
      then(function(node) {
        tab$send("CSS.forcePseudoState", nodeId = node$nodeId, forcedPseudoClasses = list("hover"))
      })
  }
  tab$send("DOM.getDocument", depth = 0) |>
    andThen(tab$send("CSS.enable")) |>
    andThen(tab$send("Runtime.evaluate", expression = javaScriptCall("__gdiff.holdHover"))) |>
    then(function(reply) {
      tab$send("Runtime.getProperties", objectId = reply$result$objectId, ownProperties = TRUE)
    }) |>
    then(function(array) inTurn(array$result[field(array$result, "enumerable", NA)], forceHover)) |>
    andThen(sendMouse(tab, "mouseMoved", list(x = -1, y = -1)))
}
