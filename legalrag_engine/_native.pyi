class TokenTrie:
    def __init__(self, pieces: list[bytes]) -> None: ...

class QuoteLock:
    def __init__(self, texts: list[str]) -> None: ...
    @property
    def is_open(self) -> bool: ...
    def feed(self, data: bytes) -> None: ...
    def reset(self) -> None: ...
    def allowed(self, vocabulary: TokenTrie) -> list[int]: ...

class SentenceScanner:
    def __init__(self, max_bytes: int = 1000) -> None: ...
    def feed(self, data: bytes) -> list[int]: ...
    def finish(self) -> list[int]: ...

def split_sentences(text: str, max_bytes: int = 1000) -> list[tuple[int, int]]: ...

class Source:
    start: int
    end: int
    entry: int
    key: str
    date: tuple[int, int, int]
    place: str
    unknown_name_end: int
    decision: bool
    weak: bool
    owns: bool
    excluded: bool
    tail_end: int

class Numbered:
    start: int
    end: int
    series: str
    number: str
    path: tuple[str, ...]
    through: str
    dotted: bool

class Group:
    start: int
    end: int
    provisions: tuple[Numbered, ...]
    owner: int
    inferred: bool
    optional: bool
    excluded: bool
    noun: str

class DateMention:
    start: int
    end: int
    date: tuple[int, int, int]
    weak: bool

class Scan:
    sources: tuple[Source, ...]
    groups: tuple[Group, ...]
    dates: tuple[DateMention, ...]
    languages: int
    follows_up: bool
    agrees: bool
    negates: bool
    choice: int
    content_words: int
    quotes: bool
    elsewhere: str

class GazetteerBuilder:
    def add_name(self, name: str, value: str, weak: bool, /) -> None: ...
    def add_hint(self, name: str, value: str, /) -> None: ...
    def add_key(self, key: str, value: str, /) -> None: ...
    def bytes(self) -> bytes: ...

class Gazetteer:
    def __init__(self, data: bytes, /) -> None: ...
    def values(self, entry: int, /) -> tuple[str, ...]: ...
    def find(self, key: str, /) -> tuple[str, ...]: ...

class Lexer:
    def add_words(self, role: str, languages: int, phrases: dict[str, str], /) -> None: ...
    def add_form(self, kind: str, pattern: str, key: str, /) -> None: ...
    def scan(self, text: str, gazetteer: Gazetteer, in_conversation: bool, /) -> Scan: ...
    def suggest(self, name: str, gazetteer: Gazetteer, limit: int, /) -> tuple[str, ...]: ...
