"""SGLang with our scheduler and radix cache. No other package imports SGLang."""
