"""Programs for the developers of tensorcore. They are not installed."""
