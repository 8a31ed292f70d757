"""Words to edits: the local reader, and the agent."""
