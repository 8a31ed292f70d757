"""Picture to events."""
