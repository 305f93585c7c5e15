"""Time and memory as the corpus, the labels and the table grow."""

import filecmp

import howdah
from benchmarks.corpora import CACHE, cached, newsgroups_times, read_jsonl, suite
from benchmarks.measure import HOWDAH, markdown, run
from howdah.model.model import state_of


def relabelled(labels):
    """20 Newsgroups twice over, with labels dealt out in turn."""
    texts = read_jsonl(suite("20ng", "train"))[0] * 2
    return cached(f"labels{labels}.jsonl", lambda: ((text, f"c{i % labels}") for i, text in enumerate(texts)))


def main():
    x10, rows = newsgroups_times(10), []
    cases = [
        ("x10", x10, []),
        ("x100", newsgroups_times(100), []),
        ("100 labels", relabelled(100), []),
        ("10,000 labels", relabelled(10_000), []),
        ("x10, `--ngrams 6`", x10, ["--ngrams", 6]),
        ("the same, `--memory 600MB`", x10, ["--ngrams", 6, "--memory", "600MB"]),
    ]
    models = [CACHE / f"scale{number}.howdah" for number in range(len(cases))]
    for (name, path, options), model in zip(cases, models, strict=True):
        seconds, megabytes, _ = run([*HOWDAH, "train", path, "-o", model, *options])
        cells = len(state_of(howdah.load(model, verify=False)).counts.cell_labels)
        rows.append(
            [name, f"{cells / 1e6:.1f}", f"{seconds:.1f}", f"{megabytes:,.0f}", f"{model.stat().st_size / 1e6:,.0f}"]
        )
    print(markdown(["", "million cells", "seconds", "peak MB", "model MB"], rows))
    print("The last two models are", "the same." if filecmp.cmp(*models[-2:], shallow=False) else "DIFFERENT.")
    for model in models:
        model.unlink()


if __name__ == "__main__":
    main()
