"""Turning recordings into keyframes."""
