"""Text as the judges read it: words, figures, and clauses with what governs them. No model."""
