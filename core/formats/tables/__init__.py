"""CSV: its cells and columns, and the circuits that they hold."""
