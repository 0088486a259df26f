"""The properties of a Word paragraph or run: its own, or else those that its style inherits."""

from collections.abc import Iterator

from legalrag_engine.law.readers.markup import Element

_DEEPEST = 32  # styles can be based on each other in a circle


def word_attribute(element: Element | None, key: str = "val") -> str | None:
    """Attributes share their element's namespace, of which there are two: transitional and strict."""
    if element is None:
        return None
    return element.get(element.tag[: element.tag.find("}") + 1] + key)  # type: ignore[no-any-return]


def value(parent: Element, path: str) -> str | None:
    """`path` is such as `numPr/numId`."""
    return word_attribute(child(parent, path))


def child(parent: Element, path: str) -> Element | None:
    return parent.find("{*}" + path.replace("/", "/{*}"))


def is_on(switch: Element | None) -> bool:
    return switch is not None and word_attribute(switch) not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = () if root is None else root.iterfind("{*}style")
        self._by_id = {word_attribute(style, "styleId"): style for style in styles}
        self._found: dict[tuple[str | None, str], Element | None] = {}

    def lineage(self, identifier: str | None) -> Iterator[Element]:
        for _ in range(_DEEPEST):
            if identifier is None or (style := self._by_id.get(identifier)) is None:
                return
            yield style
            identifier = value(style, "basedOn")

    def find(self, owner: Element, path: str, *identifiers: str | None) -> Element | None:
        """The property at `path` of `owner`, or of the first of these styles that has it."""
        found = child(owner, path)
        for identifier in identifiers:
            if found is None:
                if (identifier, path) not in self._found:
                    stated = (child(style, path) for style in self.lineage(identifier))
                    self._found[identifier, path] = next((e for e in stated if e is not None), None)
                found = self._found[identifier, path]
        return found
