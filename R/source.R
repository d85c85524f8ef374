newSource <- function(class, ...) structure(list(...), class = class)

drawSide <- function(source, side, settings) UseMethod("drawSide")
