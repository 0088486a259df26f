"""Which data-parallel replica serves a request: the one that holds its sources, unless that one is busy."""

from collections.abc import Sequence

from cachetools import LRUCache

from legalrag_engine.decoding.messages import Close, Command, Score, Start

BLOCK = 32  # tokens
REMEMBERED_BLOCKS = 1 << 15  # of each replica: about as much as a large KV pool holds


class Placement:
    def __init__(self, replicas: int) -> None:
        self.open_requests = [0] * replicas
        self._served = [0] * replicas
        self._blocks: list[LRUCache[int, None]] = [LRUCache(REMEMBERED_BLOCKS) for _ in range(replicas)]
        self._homes: dict[str, int] = {}

    def replica_for(self, command: Command) -> int:
        """A request stays where its first command went."""
        if isinstance(command, Start | Score):
            replica = self._homes[command.request] = self._choose(command) if len(self._served) > 1 else 0
            self.open_requests[replica] += 1
            return replica
        if isinstance(command, Close) and command.request in self._homes:
            replica = self._homes.pop(command.request)
            self.open_requests[replica] -= 1
            return replica
        return self._homes.get(command.request, 0)

    def _choose(self, command: Start | Score) -> int:
        load = self.open_requests
        is_answer = isinstance(command, Start)
        blocks = _prefix_hashes(
            command.prompt if isinstance(command, Start) else command.prompt[: command.shared]
        )
        # An answer waits for a judge's prefill, which is short only where the sources are: it never moves.
        limit = 1.25 * min(load) + 1 if is_answer else max(load)

        def cost(replica: int) -> tuple[int, int, int]:
            held = sum(block in self._blocks[replica] for block in blocks)
            # Every prompt opens with the same chat template, which is no reason to prefer a replica.
            return -held if 2 * held >= len(blocks) else 0, load[replica], self._served[replica]

        replica = min((replica for replica, count in enumerate(load) if count <= limit), key=cost)
        self._served[replica] += is_answer
        self._blocks[replica].update(dict.fromkeys(reversed(blocks)))  # the tree, too, evicts leaves first
        return replica


def _prefix_hashes(tokens: Sequence[int]) -> list[int]:
    """One for each whole block, of all the tokens up to its end."""
    hashes = [0]
    for end in range(BLOCK, len(tokens) + 1, BLOCK):
        hashes.append(hash((hashes[-1], *tokens[end - BLOCK : end])))
    return hashes[1:]
