"""The watch folder, a client of the daemon."""
