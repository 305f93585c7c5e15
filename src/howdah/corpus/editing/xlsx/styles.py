"""The tint on the labels that are Howdah's. A cell names its format by a number, so a tinted cell needs another."""

from howdah.corpus.editing.xlsx.markup import Element, changed, elements, first

TINT = "FFFFF3C4"  # a pale yellow that is in no program's palette, so that the user's own colours stay


class Styles:
    def __init__(self, xml: bytes) -> None:
        self._xml = xml
        fills, formats = first(xml, "fills"), first(xml, "cellXfs")
        self._fills = list(elements(fills.inside, "fill")) if fills else []
        self._formats = list(elements(formats.inside, "xf")) if formats else []
        self._sizes = len(self._fills), len(self._formats)
        self._tints = [str(place) for place, fill in enumerate(self._fills) if TINT.encode() in fill.inside.upper()]

    @property
    def can_tint(self) -> bool:
        return all(self._sizes)

    def with_tint(self, style: int, is_wanted: bool) -> int:
        """The number of the same format with the tint, or without."""
        if not self.can_tint or style >= len(self._formats):
            return style
        own = self._formats[style]
        if (own.get("fillId") in self._tints) == is_wanted:
            return style
        if is_wanted:
            return self._number_of(own.with_values(fillId=self._tint(), applyFill=1))
        twins = (place for place, other in enumerate(self._formats) if _but_for_fill(other) == _but_for_fill(own))
        plain = next((place for place in twins if self._formats[place].get("fillId") not in self._tints), None)
        return self._number_of(own.with_values(fillId=0)) if plain is None else plain

    def __bytes__(self) -> bytes:
        fills, formats = self._sizes
        xml = changed(self._xml, "fills", lambda own: _with_more(own, self._fills, fills))
        return changed(xml, "cellXfs", lambda own: _with_more(own, self._formats, formats))

    def _tint(self) -> str:
        if not self._tints:
            new = self._fills[0].child
            colours = new("fgColor", rgb=TINT), new("bgColor", indexed=64)
            while len(self._fills) < 2:  # Excel takes the second for grey dots, whatever it says
                self._fills.append(new("fill", new("patternFill", patternType="gray125")))
            self._tints.append(str(len(self._fills)))
            self._fills.append(new("fill", new("patternFill", *colours, patternType="solid")))
        return self._tints[0]

    def _number_of(self, format: Element) -> int:
        if format not in self._formats:
            self._formats.append(format)
        return self._formats.index(format)


def _but_for_fill(format: Element) -> tuple[object, ...]:
    return *(format.get(name, "0") for name in ("numFmtId", "fontId", "borderId", "xfId")), format.inside


def _with_more(listing: Element, items: list[Element], old_size: int) -> Element:
    return listing.extended(*items[old_size:]).with_values(count=len(items)) if len(items) > old_size else listing
