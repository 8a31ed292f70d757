"""Lending one machine's models to another. Only pictures, words and sounds cross, never a path."""
