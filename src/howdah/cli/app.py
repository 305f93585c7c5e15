"""The list of commands."""

from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import howdah
from howdah.cli import (
    audit,
    compact,
    convert,
    explain,
    inspect,
    mahout,
    mahout_tools,
    predict,
    revise,
    serve,
    test,
    train,
)
from howdah.cli.options import with_groups

COMMANDS: list[Callable[..., None]] = [
    train.train,
    test.test,
    predict.predict,
    explain.explain,
    inspect.inspect,
    revise.update,
    revise.forget,
    revise.merge,
    revise.relabel,
    compact.compact,
    audit.audit,
    serve.serve,
    convert.convert,
    convert.split,
]
# Each with the Java class that Mahout also ran it by.
MAHOUT_COMMANDS: list[tuple[str, Callable[..., None], str | None]] = [
    ("import", mahout.import_, None),
    ("export", mahout.export, None),
    ("trainclassifier", mahout.trainclassifier, "TrainClassifier"),
    ("testclassifier", mahout.testclassifier, "TestClassifier"),
    ("prepare20newsgroups", mahout_tools.prepare20newsgroups, "PrepareTwentyNewsgroups"),
    ("wikipediaXMLSplitter", mahout_tools.wikipedia_xml_splitter, "WikipediaXmlSplitter"),
    ("wikipediaDataSetCreator", mahout_tools.wikipedia_data_set_creator, "WikipediaDatasetCreatorDriver"),
    ("split", mahout_tools.split, "SplitBayesInput"),
    ("seqdumper", mahout_tools.seqdumper, None),
]


class QuickHelp(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.rich_markup_mode = None  # importing Rich's formatter would double the time, for a list of commands
        super().format_help(ctx, formatter)


app = typer.Typer(
    cls=QuickHelp,
    help="Learn to label text, with Naive Bayes and Complement Naive Bayes.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"howdah {howdah.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


for command in COMMANDS:
    app.command()(with_groups(command))

mahout_app = typer.Typer(help="Read and write Apache Mahout's models, and run its scripts.", no_args_is_help=True)
app.add_typer(mahout_app, name="mahout")
for name, command, java_class in MAHOUT_COMMANDS:
    mahout_app.command(name)(with_groups(command))
    if java_class:
        mahout_app.command(f"org.apache.mahout.classifier.bayes.{java_class}", hidden=True)(with_groups(command))
