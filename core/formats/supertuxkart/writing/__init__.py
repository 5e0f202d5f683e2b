"""Writing a level as an add-on track."""
