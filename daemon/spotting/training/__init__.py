"""Training the contact network. docs/spotting.md has the command."""
