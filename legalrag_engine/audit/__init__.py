"""The audit log: one hash-chained record for each query."""
