"""Many races and a search for cheats, and what they say about a track."""
