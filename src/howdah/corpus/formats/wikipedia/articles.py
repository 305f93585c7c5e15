"""MediaWiki XML dumps: each article is a document, labelled by its categories."""

import html
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import pyarrow as pa

from howdah import arrow
from howdah.corpus.formats.wikipedia.categories import Categories
from howdah.corpus.formats.wikipedia.pages import Page, PageReader
from howdah.corpus.io.source import Source
from howdah.documents.batch import BATCH_BYTES, Batch, text_table
from howdah.documents.corpus import Stream
from howdah.documents.memory import text_array
from howdah.documents.tally import Tally, noted
from howdah.kernels.wikitext import strip
from howdah.parallel import in_groups, map_in_threads

FILE_NAMESPACE, CATEGORY_NAMESPACE = 6, 14
# Names that links may use and that a dump's siteinfo leaves out. The English ones work in every language. The others
# are from MediaWiki's language files, for wikis whose siteinfo has English names or only one of their scripts.
CATEGORY_ALIASES = ("Category", "分类", "分類", "カテゴリ", "Kategorija")
FILE_ALIASES = ("File", "Image", "文件", "档案", "檔案", "图像", "圖像", "ファイル", "画像", "Datoteka", "Slika")


def read(source: Source) -> Stream:
    options = source.options
    categories = Categories(options.categories, options.exact_categories) if options.categories else None
    if categories is None and source.request.needs_labels:
        raise source.error(
            "a Wikipedia dump has no labels of its own. List them in a file, and give --categories FILE."
        )
    reader = PageReader(source)

    def articles(pages: list[Page]) -> tuple[Batch, Tally]:
        category_names = _spellings([*CATEGORY_ALIASES, reader.namespaces.get(CATEGORY_NAMESPACE, "Category")])
        file_names = _spellings([*FILE_ALIASES, reader.namespaces.get(FILE_NAMESPACE, "File")])
        titles = []
        texts = []
        labels = []
        reasons = Counter[str]()
        for page in pages:
            if reason := reader.why_no_article(page):
                reasons[reason] += 1
                continue
            text, links = strip(page.text.encode(), category_names, file_names)
            found = categories.matching(html.unescape(link.decode()) for link in links) if categories else []
            if categories and not found:
                reasons["in none of the categories"] += 1
                continue
            titles.append(page.title)
            texts.append(html.unescape(text.decode(errors="replace")).strip())
            labels.append(found)
        most = None if source.request.multi_label else 1
        chosen = arrow.array([found[:most] for found in labels], pa.list_(pa.large_string()))
        bodies = text_array(texts)
        others = text_table(bodies) if source.request.other_columns else None
        several = sum(found[:most] != found for found in labels)
        tally = Tally(skipped=reasons) + noted("articles that matched several categories, and got the first", several)
        return Batch(bodies, chosen if categories else None, text_array(titles), others), tally

    groups = in_groups(reader.pages(), lambda page: len(page.text), BATCH_BYTES)
    return chain.from_iterable(map_in_threads(articles, groups, source.request.threads))


def _spellings(names: Iterable[str]) -> bytes:
    """The stripper folds ASCII letters only, so other letters are given in each usual case."""
    forms = {form.encode().lower() for name in names for form in (name, name.lower(), name.upper())}
    return b"".join(form + b"|" for form in sorted(forms) if form)
