"""Legal answers in which every sentence passed a judge before the reader saw it."""
