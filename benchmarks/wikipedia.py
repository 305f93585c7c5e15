"""Speed and memory on a Wikipedia dump, and on one ten times its size."""

import bz2

from benchmarks.corpora import CACHE, data_folder
from benchmarks.measure import HOWDAH, markdown, run


def main():
    xml = bz2.decompress((data_folder() / "wikipedia/enwiki-excerpt-multistream.xml.bz2").read_bytes())
    start, end = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
    CACHE.mkdir(parents=True, exist_ok=True)
    (categories := CACHE / "categories.txt").write_text("of\nin\nand\nbirths\n")  # most articles match one
    rows = []
    for suffix, pack in [(".xml", bytes), (".xml.bz2", bz2.compress)]:
        head, pages, tail = map(pack, (xml[:start], xml[start:end], xml[end:]))
        for copies in (3, 30):
            (path := CACHE / f"wikipedia{suffix}").write_bytes(head + pages * copies + tail)
            done = run([*HOWDAH, "train", path, "--categories", categories, "-o", CACHE / "model.howdah"])
            size = copies * (end - start) / 1e6
            rows.append(
                [suffix, f"{size:.0f}", f"{done.seconds:.1f}", f"{size / done.seconds:.0f}", f"{done.megabytes:.0f}"]
            )
    print(markdown(["file", "MB of XML", "seconds", "MB/s", "peak MB"], rows))


if __name__ == "__main__":
    main()
