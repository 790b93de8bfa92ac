"""One module for each subcommand, named for it, with the click command as `command`."""
