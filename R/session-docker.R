# The command (see session-commands.R) that starts a worker in a container.
dockerCommand <- function(session) {
  name <- basename(tempfile("gdiff-"))
  arguments <- c(
    "run",
    "--rm",
    "--interactive",
    "--pull=never",
    "--log-driver=none",
    # Podman would wait ten seconds for a busy R before it removed the container.
    "--stop-timeout=0",
    paste0("--name=", name),
    paste0("--network=", session$network),
    if (length(session$volumes) > 0 && .Platform$OS.type == "unix" && !isRootlessDocker()) {
      owner <- file.info(tempdir())
      c(sprintf("--user=%d:%d", owner$uid, owner$gid), "--env=HOME=/tmp")
    },
    sprintf("--volume=%s", session$volumes),
    sprintf("--env=%s", session$env),
    session$image,
    session$Rpath,
    bootstrap
  )
  cleanUp <- function(isStarting) {
    # The daemon may still be creating a container whose client was killed.
    if (isStarting) {
      Sys.sleep(0.5)
    }
    docker("rm", "--force", "--volumes", name)
    # If --rm got there first, that returned without waiting.
    for (attempt in 1:50) {
      if (docker("container", "inspect", name)$status != 0) {
        break
      }
      Sys.sleep(0.1)
    }
  }
  list(program = "docker", arguments = arguments, cleanUp = cleanUp)
}

docker <- function(...) processx::run("docker", c(...), error_on_status = FALSE, timeout = 20)

# The container's root is then the caller, and any other user a stranger on this machine.
isRootlessDocker <- function() {
  # Docker says it in the first way, and Podman in the second.
  nzchar(Sys.which("docker")) &&
    grepl('name=rootless|"rootless": *true', docker("info", "--format", "{{json .}}")$stdout)
}

# Docker would create a missing directory, as root, and take a relative one for a volume's name.
dockerVolume <- function(volume) {
  host <- sub("^(([A-Za-z]:[/\\\\])?[^:]*).*", "\\1", volume)
  if (!file.exists(host)) {
    if (grepl("[/\\\\]", host)) {
      abort("argument", "The directory '", host, "' in `volumes` does not exist.")
    }
    return(volume)
  }
  path <- normalizePath(host, "/")
  paste0(path, if (host == volume) paste0(":", path) else substring(volume, nchar(host) + 1))
}
