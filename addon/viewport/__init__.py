"""What the 3D viewport shows and takes: tools, gizmos and the overlay."""
