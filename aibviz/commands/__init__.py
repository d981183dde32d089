"""The subcommands of `aibviz`. Each adds its parser, and imports the library only when it runs."""
