# A function is recorded through a copy whose body starts with a hook. There is no wrapper, so
# the copy has the frame, the call and the caller that the original would have had.

leaveHook <- function() as.call(list(leaveCall))

withHook <- function(fun, id) {
  body <- call("{", as.call(list(enterCall, id)), guardBody(body(fun), names(formals(fun))))
  hooked <- as.function(c(formals(fun), body), environment(fun))
  attributes(hooked) <- attributes(fun)
  hooked
}

# Keeps a function's own code from spoiling the record. Its on.exit() would drop the hook, and
# `x[1] <- 0` would change the argument that was passed, since nothing else refers to it.
guardBody <- function(code, parameters, isInner = FALSE) {
  if (!is.call(code) || isCallTo(code, quotingFunctions)) {
    return(code)
  }
  if (isCallTo(code, "on.exit") && !isInner) {
    return(call("{", code, call("on.exit", leaveHook(), TRUE)))
  }
  for (i in which(vapply(as.list(code), is.call, NA))) {
    code[[i]] <- guardBody(code[[i]], parameters, isInner || isCallTo(code, "function"))
  }
  name <- assignedName(code)
  if (isTRUE(name %in% parameters) && is.call(code[[2]]) && isInner == isCallTo(code, "<<-")) {
    code[[3]] <- as.call(list(holdArgument, code[[3]], as.name(name), isInner, new.env()))
  }
  code
}

quotingFunctions <- c("quote", "bquote", "substitute", "expression", "alist", "~", "expr", "quo")

# Returns `value`. Once in each call, it first has the `holder` refer to the variable's value too,
# which makes R copy that before changing it.
holdArgument <- function(value, variable, isInner, holder) {
  value
  frame <- if (isInner) parent.env(parent.frame()) else parent.frame()
  if (!identical(holder$frame, frame)) {
    holder$frame <- frame
    holder$value <- variable
  }
  value
}
