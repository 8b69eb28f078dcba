"""The liver exam: its reading, its visits and the values typed into it."""
