"""Making tracks of lines and edges, whichever file they came from."""
