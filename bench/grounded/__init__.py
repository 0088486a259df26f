"""The rows, the peer and the arithmetic behind bench/judging.py."""
