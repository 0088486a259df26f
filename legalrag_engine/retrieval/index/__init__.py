"""The embedded LanceDB store: one table of passages for each language of a corpus."""
