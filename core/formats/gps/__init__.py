"""GPS logs: GPX, and the way from noisy fixes to the line that was driven."""
