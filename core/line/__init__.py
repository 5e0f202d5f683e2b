"""The racing line: its speed profile, its optimiser, and learning it from runs."""
