"""Event to sound."""
