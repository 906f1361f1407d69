"""Measures spile beside its peers, on synthetic tables. Run it with `./dev bench`."""
