# Progress bars would clutter the reporter's output.
withr::local_options(cli.default_handler = function(message) NULL, .local_envir = teardown_env())
