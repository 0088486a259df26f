"""The sentence state machine: pending, then judged, then released or cut."""
