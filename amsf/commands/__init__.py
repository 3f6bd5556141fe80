"""One module for each subcommand of `amsf`, with a `run` that takes its parsed arguments."""
