"""The Lessons page. The lessons themselves are the TOML files in `files`."""
