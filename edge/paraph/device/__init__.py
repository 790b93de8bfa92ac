"""The box: its folder, settings and store."""
