"""The `foleyd` command, a client of the daemon."""
