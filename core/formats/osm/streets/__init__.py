"""The streets in OpenStreetMap data, as roads. `town` runs the steps, each on one `graph`."""
