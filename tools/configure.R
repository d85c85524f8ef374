# Finds a recent enough Rust, and writes src/Makevars.

oldestRust <- "1.92"
onWindows <- .Platform$OS.type == "windows"

giveUp <- function(...) {
  message("\ngdiff cannot be built: ", ..., "\n")
  quit(status = 1)
}

findRust <- function() {
  rustup <- file.path(Sys.getenv(if (onWindows) "USERPROFILE" else "HOME"), ".cargo", "bin")
  cargo <- c(Sys.which("cargo"), file.path(rustup, if (onWindows) "cargo.exe" else "cargo"))
  bins <- unique(dirname(cargo[file.exists(cargo)]))
  if (length(bins) == 0) {
    giveUp(
      "it needs Rust ",
      oldestRust,
      " or later, and `cargo` is neither on the PATH nor in ",
      "~/.cargo/bin.\nInstall Rust from https://rustup.rs, then install gdiff again."
    )
  }
  for (bin in bins) {
    rustc <- suppressWarnings(system2(file.path(bin, "rustc"), "--version", stdout = TRUE))[1]
    version <- package_version(sub("^rustc ([0-9.]+).*", "\\1", rustc), strict = FALSE)
    if (isTRUE(version >= oldestRust)) {
      message("Using ", rustc)
      return(bin)
    }
  }
  giveUp(
    "it needs Rust ",
    oldestRust,
    " or later, and found ",
    rustc,
    ".\nRun `rustup update stable`, ",
    "or install Rust from https://rustup.rs, then install gdiff again."
  )
}

# The Rust target that matches this R's compiler. Rtools has clang on ARM, and GCC on Intel.
windowsTarget <- function() {
  if (startsWith(R.version$platform, "aarch64")) {
    "aarch64-pc-windows-gnullvm"
  } else if (grepl("clang", Sys.getenv("R_COMPILED_BY"), fixed = TRUE)) {
    "x86_64-pc-windows-gnullvm"
  } else {
    "x86_64-pc-windows-gnu"
  }
}

# On Windows, rustup installs only the target for Microsoft's compiler, which R cannot link with.
checkTarget <- function(bin, target) {
  question <- c("--print", "target-libdir", "--target", target)
  folder <- suppressWarnings(system2(file.path(bin, "rustc"), question, stdout = TRUE))
  if (length(list.files(folder, "^libstd-")) == 0) {
    giveUp(
      "it needs Rust's target ",
      target,
      ", which is not installed.\nRun `rustup target add ",
      target,
      "`, then install gdiff again."
    )
  }
  target
}

rustBin <- findRust()
scratch <- file.path(normalizePath("src", "/"), ".build")
isVendored <- file.exists("src/vendor.tar.xz")
isChecking <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
fields <- c(
  RUST_BIN = rustBin,
  RUST_TARGET = if (onWindows) checkTarget(rustBin, windowsTarget()),
  # Naming a directory outside the package keeps the compiled crates between builds.
  TARGET_DIR = Sys.getenv("CARGO_TARGET_DIR", file.path(scratch, "target")),
  BEFORE_BUILD = if (isVendored) {
    sprintf('mkdir -p .build && tar -xJf vendor.tar.xz -C .build && CARGO_HOME="%s/home"', scratch)
  } else {
    ""
  },
  CARGO_FLAGS = paste(
    collapse = " ",
    c(
      if (isChecking || isVendored) "--jobs 2",
      if (isVendored) "--offline --config .build/vendor/config.toml"
    )
  ),
  SYSTEM_LIBS = if (Sys.info()[["sysname"]] == "Darwin") {
    "-Wl,-dead_strip"
  } else {
    "-lpthread -ldl -lm -Wl,--gc-sections -Wl,--exclude-libs,ALL -Wl,--strip-debug"
  }
)

makevars <- if (onWindows) "src/Makevars.win" else "src/Makevars"
lines <- readLines(paste0(makevars, ".in"))
for (name in names(fields)) {
  lines <- gsub(paste0("@", name, "@"), fields[[name]], lines, fixed = TRUE)
}
writeLines(lines, makevars)
