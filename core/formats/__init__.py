"""Files: one module per format, behind one load and one save."""
