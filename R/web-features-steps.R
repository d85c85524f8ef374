# The steps that a feature file may use. Each takes the scenario's *plan* so far and the values
# in its <brackets>, and returns the plan. `plan$page` holds the arguments for webPage().
featurePhrases <- list(
  'I have my app "<URL or file>"' = function(plan, address) {
    if (!isUrl(address) && !isAbsolute(address)) {
      address <- file.path(plan$base, address)
    }
    if (length(findPages(address)) != 1) {
      abort("feature", "The app must be one page.")
    }
    plan$page[c("x", "steps")] <- list(address, list())
    plan
  },
  'I have "<selector>" class' = function(plan, selector) replace(plan, "element", selector),
  "I have some devices" = function(plan) {
    plan$page$viewports <- readDevices(plan$table)
    plan
  },
  "I run reference" = function(plan) replace(plan, "isReference", TRUE),
  'I "hover"' = function(plan) addStep(plan, webHover(elementOf(plan))),
  'I "click"' = function(plan) addStep(plan, webClick(elementOf(plan))),
  'I "drag"' = function(plan) addStep(plan, webDrag(elementOf(plan), c(60, 40))),
  'I "scroll"' = function(plan) addStep(plan, webScroll(elementOf(plan))),
  "I drag by <right>, <down>" = function(plan, ...) {
    addStep(plan, webDrag(elementOf(plan), suppressWarnings(as.numeric(c(...)))))
  },
  'I type "<text>"' = function(plan, text) addStep(plan, webType(elementOf(plan), text)),
  'I wait for "<selector>"' = function(plan, selector) addStep(plan, webWait(selector)),
  "I wait <seconds> seconds" = function(plan, seconds) {
    addStep(plan, webWait(seconds = suppressWarnings(as.numeric(seconds))))
  },
  'I hide "<selector>"' = function(plan, selector) addToPage(plan, "hide", selector),
  'I remove "<selector>"' = function(plan, selector) addToPage(plan, "remove", selector),
  'I allow "<pattern>"' = function(plan, pattern) addToPage(plan, "allow", pattern),
  'I look at "<selector>"' = function(plan, selector) {
    plan$page$selector <- selector
    plan
  },
  'I check "<anything>"' = function(plan, remark) {
    checkHasApp(plan)
    plan$checks <- c(plan$checks, list(do.call(webPage, plan$page)))
    plan$checked <- plan$page
    plan
  }
)

followStep <- function(plan, step) {
  phrase <- findPhrase(step$text)
  if (is.null(phrase)) {
    known <- paste0("  ", names(featurePhrases))
    quotes <- if (grepl("[\u201c\u201d]", step$text)) 'Use straight quotes ("), not curly ones.'
    abort("feature", "Unknown step: ", step$text, hint = c(quotes, "The steps are:", known))
  }
  if (!is.null(step$table) && phrase$name != "I have some devices") {
    abort("feature", "This step takes no table.")
  }
  plan$table <- step$table
  do.call(featurePhrases[[phrase$name]], c(list(plan), phrase$values))
}

# The `name` of the phrase that `text` is, and its `values`. NULL if there is none.
findPhrase <- function(text) {
  for (name in names(featurePhrases)) {
    pattern <- paste0("^", gsub(" ", "\\\\s+", gsub("<[^>]*>", "(.+)", name)), "$")
    parts <- regmatches(text, regexec(pattern, text))[[1]]
    if (length(parts) > 0) {
      return(list(name = name, values = as.list(gsub('\\"', '"', parts[-1], fixed = TRUE))))
    }
  }
}

addToPage <- function(plan, argument, value) {
  plan$page[[argument]] <- c(plan$page[[argument]], value)
  plan
}

addStep <- function(plan, step) addToPage(checkHasApp(plan), "steps", list(step))

checkHasApp <- function(plan) {
  if (is.null(plan$page$x)) {
    abort("feature", "There is no page yet.", hint = 'Start with: Given I have my app "<URL>"')
  }
  plan
}

elementOf <- function(plan) {
  plan$element %||%
    abort("feature", "There is nothing to act on.", hint = 'Add: And I have "<selector>" class')
}

readDevices <- function(table) {
  columns <- match(c("label", "width", "height"), tolower(unlist(table[1])))
  if (length(table) < 2 || anyNA(columns)) {
    abort("feature", "The devices need a table with the columns label, width and height.")
  }
  rows <- lapply(table[-1], function(row) unlist(row)[columns])
  sizes <- lapply(rows, function(row) {
    size <- suppressWarnings(as.numeric(row[-1]))
    if (!isViewport(size)) {
      abort("feature", "The size of '", row[1], "' is not in whole pixels: ", toString(row[-1]))
    }
    size
  })
  checkViewports(stats::setNames(sizes, vapply(rows, `[`, "", 1)))
}
