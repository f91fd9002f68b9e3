"""Each module here is a subcommand of `mdsc`, named `command`."""
