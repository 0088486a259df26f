"""What the public interface returns."""
