from typing import Any

from numpy.typing import NDArray

def paged_attention(
    queries: NDArray[Any],
    keys: NDArray[Any],
    values: NDArray[Any],
    table: NDArray[Any],
    rows: NDArray[Any],
    lengths: NDArray[Any],
    scale: float,
    cap: float,
    window: int,
    threads: int,
    lanes: int = 16,
) -> NDArray[Any]:
    """See csrc/attention/paged_attention.h."""
