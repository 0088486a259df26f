import pytest

from legalrag_engine.documents import read_document


@pytest.fixture
def notices():
    return []


@pytest.fixture
def read(tmp_path, notices):
    """The lines of a file with this suffix and content."""

    def lines(suffix, content):
        path = tmp_path / f"lease{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        text = read_document(path, lambda notice: notices.append(notice.removeprefix(f"{path}: "))).text
        return text.split("\n")

    return lines
