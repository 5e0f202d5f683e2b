"""What a track's mesh has besides its surface: verges, barriers, bridges and tunnels."""
