"""Peers written in Python. Each runs in its own environment and times itself."""
