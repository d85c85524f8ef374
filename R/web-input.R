# Like everything that talks to a tab, these return promises.

takeSteps <- function(tab, steps) {
  actions <- c(field(steps, "action"), "picture")
  inTurn(seq_along(steps), function(i) {
    tab$optionalSince <- NULL
    takeStep(tab, steps[[i]]) |> andThen(finishStep(tab, steps[[i]], following = actions[i + 1]))
  })
}

takeStep <- function(tab, step) {
  if (step$action == "wait") {
    return(if (is.null(step$selector)) resolved() else waitUntil(tab, "appeared", step$selector))
  }
  atElement <- function(act) askPage(tab, "pointAt", step$selector) |> then(act)
  waitForElement(tab, step$selector) |>
    andThen(tab$waitingFor <- paste("the step", format(step))) |>
    andThen(switch(
      step$action,
      hover = atElement(function(point) sendMouse(tab, "mouseMoved", point)),
      click = atElement(function(point) pressAndRelease(tab, list(point))),
      drag = atElement(function(point) pressAndRelease(tab, dragPath(point, step$by))),
      type = typeInto(tab, step$selector, step$text),
      scroll = if (is.null(step$by)) {
        askPage(tab, "bringToTop", step$selector)
      } else {
        atElement(function(point) turnWheel(tab, point, step$by))
      }
    ))
}

# Lets time pass. How much is up to a wait, which can thus catch what shows only for a while.
finishStep <- function(tab, step, following) {
  if (!is.null(step$seconds)) {
    return(pauseTab(tab, step$seconds) |> andThen(passTime(tab, step$seconds)))
  }
  seconds <- switch(following, wait = 0, picture = longMove, shortMove)
  passTime(tab, seconds) |>
    andThen(if (step$action == "wait" && following == "picture") checkStillThere(tab, step))
}

checkStillThere <- function(tab, step) {
  callScript(tab, "appeared", step$selector) |>
    then(function(answer) {
      if (!is.null(answer$waitingFor)) {
        stop("'", step$selector, "' went away before the picture. Give webWait() `seconds` too")
      }
    })
}

typeInto <- function(tab, selector, text) {
  askPage(tab, "giveFocus", selector) |>
    then(function(isPassword) {
      if (isPassword) {
        tab$passwords <- c(tab$passwords, typedLines(text))
      }
      typeText(tab, text)
    })
}

sendMouse <- function(tab, type, point, ...) {
  tab$send("Input.dispatchMouseEvent", type = type, x = point$x, y = point$y, ...)
}

# Holds the left button from the first point of `path` to the last.
pressAndRelease <- function(tab, path) {
  withButton <- function(type, point, buttons, clickCount = 1) {
    sendMouse(tab, type, point, button = "left", buttons = buttons, clickCount = clickCount)
  }
  sendMouse(tab, "mouseMoved", path[[1]]) |>
    andThen(withButton("mousePressed", path[[1]], buttons = 1)) |>
    andThen(inTurn(path[-1], function(point) withButton("mouseMoved", point, 1, clickCount = 0))) |>
    andThen(withButton("mouseReleased", path[[length(path)]], buttons = 0))
}

# In several moves, since libraries use the first to tell a drag from a click.
dragPath <- function(from, by) {
  shares <- seq(0, 1, by = 0.2)
  records(x = round(from$x + shares * by[1]), y = round(from$y + shares * by[2]))
}

turnWheel <- function(tab, point, by) {
  sendMouse(tab, "mouseMoved", point) |>
    andThen(sendMouse(tab, "mouseWheel", point, deltaX = by[1], deltaY = by[2])) |>
    # The browser answers before the page has the event.
    andThen(pauseTab(tab, 0.1))
}

typeText <- function(tab, text) {
  inTurn(strsplit(text, "")[[1]], function(character) {
    key <- describeKey(character)
    sendKey <- function(type, ...) {
      tab$send(
        "Input.dispatchKeyEvent",
        type = type,
        key = key$name,
        windowsVirtualKeyCode = key$code,
        ...
      )
    }
    sendKey("keyDown", text = key$text) |> andThen(sendKey("keyUp"))
  })
}

describeKey <- function(character) {
  hasCode <- character %in% c(letters, LETTERS, 0:9, " ")
  switch(
    character,
    "\n" = list(name = "Enter", code = 13, text = "\r"),
    "\t" = list(name = "Tab", code = 9),
    "\b" = list(name = "Backspace", code = 8),
    list(name = character, code = if (hasCode) utf8ToInt(toupper(character)), text = character)
  )
}
