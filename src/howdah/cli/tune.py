import howdah
from howdah.cli.options import AsJson, Inputs, ModelOutput, ModelToRevise, Reading, Threads
from howdah.cli.printing import save_and_describe
from howdah.cli.progress import progress, say


def tune(
    model_file: ModelToRevise,
    inputs: Inputs,
    output: ModelOutput,
    reading: Reading,
    threads: Threads = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model's probabilities and estimates again from labelled rows. It learns none of them."""
    corpus = reading.open(inputs, output)
    with progress("Tuning", corpus):
        model = howdah.load(model_file).tune(corpus, threads=threads)
    if model.kind.startswith(("compact", "imported")):
        say("This model does not list what it has learned. The figures hold only if these rows were new to it.")
    save_and_describe(model, output, as_json, corpus)
