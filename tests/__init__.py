"""End-to-end tests: they run the real binary and read its output with other readers."""
