"""A track's playtest: keeping it in the file, and telling when it is outdated."""
