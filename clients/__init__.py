"""Scripts that run inside the hosts."""
