# A test that needs more than R skips where that is missing, and says what. `.ci/run` sets
# GDIFF_TEST_STRICT, and there it fails instead.
needs <- function(isPresent, what) {
  if (isTRUE(isPresent)) {
    return(invisible())
  }
  if (nzchar(Sys.getenv("GDIFF_TEST_STRICT"))) {
    stop("This test needs ", what)
  } else {
    skip(paste("needs", what))
  }
}

needsPackage <- function(...) {
  for (package in c(...)) {
    needs(nzchar(system.file(package = package)), paste("the package", package))
  }
}

needsProgram <- function(program) needs(nzchar(Sys.which(program)), program)

# Tests that start many processes run from `make test`, not on every R CMD check.
needsTime <- function() {
  skip_if_not(identical(Sys.getenv("NOT_CRAN"), "true"), "slow; set NOT_CRAN=true")
}

# A file among the public test sets.
outside <- function(...) {
  root <- Sys.getenv("GDIFF_TEST_DATA")
  needs(nzchar(root), "GDIFF_TEST_DATA, the directory of the public test sets")
  file.path(root, ...)
}

# The Rscript of another version, from the directory that tools/setup-ci.sh fills.
otherRscript <- function(version) {
  path <- file.path(Sys.getenv("GDIFF_TEST_R"), version, "bin", "Rscript")
  needs(
    nzchar(Sys.getenv("GDIFF_TEST_R")) && file.exists(path),
    paste("R", version, "under GDIFF_TEST_R")
  )
  path
}
