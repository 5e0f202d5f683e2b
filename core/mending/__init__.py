"""Fix All: mending whatever has a fix."""
