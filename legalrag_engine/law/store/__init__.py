"""The corpus on disk: its layout, and the writer that makes a new generation of it."""
