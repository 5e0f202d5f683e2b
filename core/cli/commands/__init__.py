"""One module per command, each with `HELP`, `configure(parser)` and `run(arguments)`."""
