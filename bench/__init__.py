"""Times Suanzi beside its peers and the hardware's limits. Run it with `./dev bench`."""
