# Several tabs work at once, so each exchange with the browser is a promise. These few verbs
# let a series of them read from top to bottom.

resolved <- function(value = NULL) promises::promise_resolve(value)

then <- function(promise, ...) promises::then(promise, ...)

# Evaluates `code` once `promise` is fulfilled.
andThen <- function(promise, code) then(promise, function(value) code)

# Calls `f` on each item, once the promise that it gave for the one before is fulfilled.
inTurn <- function(items, f) {
  addItem <- function(promise, item) {
    force(item)
    andThen(promise, f(item))
  }
  Reduce(addItem, items, resolved())
}

# Waits for promises that run side by side. A NULL stands for nothing to do.
allOf <- function(...) promises::promise_all(.list = Filter(Negate(is.null), list(...)))

after <- function(seconds) {
  promises::promise(function(resolve, reject) later::later(function() resolve(NULL), seconds))
}

# Calls `attempt` until its promise gives something other than NULL. A loop, where recursion
# would nest one promise for each attempt.
keepTrying <- function(attempt) {
  promises::promise(function(resolve, reject) {
    tryOnce <- function() {
      then(
        andThen(resolved(), attempt()),
        function(value) if (is.null(value)) tryOnce() else resolve(value),
        reject
      )
      NULL
    }
    tryOnce()
  })
}

ignoreFailure <- function(promise) promises::catch(promise, function(error) NULL)
