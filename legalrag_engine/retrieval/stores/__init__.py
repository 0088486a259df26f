"""One translation of a condition for each store. None imports its client until it is used."""
