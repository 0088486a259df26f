"""Moving over from a managed API: shadow traffic, the gates for the cutover, and the cost model."""
