"""The list of commands."""

import os
from collections.abc import Callable

import click

import howdah
from howdah.cli import (
    audit,
    compact,
    convert,
    explain,
    filter,
    inspect,
    mahout,
    mahout_tools,
    predict,
    revise,
    serve,
    test,
    train,
    tune,
)
from howdah.cli.completion import install_completion
from howdah.cli.parameters import Command
from howdah.errors import HowdahError

# Each with the example in its help.
COMMANDS: list[tuple[Callable[..., None], str]] = [
    (train.train, "tickets.csv -o tickets.howdah"),
    (test.test, "tickets.howdah new.csv --report report.html"),
    (predict.predict, "tickets.howdah new.csv -o labelled.csv"),
    (filter.filter, "quality.howdah crawl/ --keep good --share 0.1 -o best/"),
    (explain.explain, "tickets.howdah --text 'I was charged twice'"),
    (inspect.inspect, "tickets.howdah"),
    (revise.update, "tickets.howdah more.csv -o tickets.howdah"),
    (revise.forget, "tickets.howdah wrong.csv -o tickets.howdah"),
    (tune.tune, "tickets.howdah recent.csv -o tickets.howdah"),
    (revise.merge, "north.howdah south.howdah -o both.howdah"),
    (revise.relabel, "tickets.howdah refund=billing -o tickets.howdah"),
    (compact.compact, "tickets.howdah -o small.howdah --size 2MB"),
    (audit.audit, "tickets.csv --top 50"),
    (serve.serve, "tickets.howdah --port 8000"),
    (convert.convert, "tickets.xlsx -o tickets.parquet"),
    (convert.split, "tickets.csv --train train.csv --test test.csv"),
]
MAHOUT_COMMANDS: dict[str, tuple[Callable[..., None], str]] = {
    "import": (mahout.import_, "model --type cbayes -o news.howdah"),
    "export": (mahout.export, "news.howdah -o model"),
    "trainclassifier": (mahout.trainclassifier, "-i train -o model -type cbayes"),
    "testclassifier": (mahout.testclassifier, "-m model -d test -type cbayes"),
    "prepare20newsgroups": (mahout_tools.prepare20newsgroups, "-p in -o out -a StandardAnalyzer -c UTF-8"),
    "wikipediaXMLSplitter": (mahout_tools.wikipedia_xml_splitter, "-d dump.xml -o chunks -c 64"),
    "wikipediaDataSetCreator": (mahout_tools.wikipedia_data_set_creator, "-i chunks -o train -c labels.txt"),
    "split": (mahout_tools.split, "-i all -tr train -te test -rp 20"),
    "seqdumper": (mahout_tools.seqdumper, "-s model/trainer-tfIdf/trainer-tfIdf/part-00000"),
}
# Mahout also ran a command by the name of its class.
JAVA_CLASSES = {
    "TrainClassifier": "trainclassifier",
    "TestClassifier": "testclassifier",
    "PrepareTwentyNewsgroups": "prepare20newsgroups",
    "WikipediaXmlSplitter": "wikipediaXMLSplitter",
    "WikipediaDatasetCreatorDriver": "wikipediaDataSetCreator",
    "SplitBayesInput": "split",
}
_FROM_THE_FOLDERS = "Howdah reads the folders of raw text itself, a folder for each label: howdah"
NEWER_MAHOUT_COMMANDS = {
    **dict.fromkeys(["seqdirectory", "seq2sparse", "trainnb"], f"{_FROM_THE_FOLDERS} train FOLDER -o MODEL"),
    "testnb": f"{_FROM_THE_FOLDERS} test MODEL FOLDER",
}


def _name_encoder(_: click.Context, __: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["HOWDAH_ENCODER"] = folder  # so that a server's workers get it too


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order in which people need them


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(howdah.__version__, message="howdah %(version)s", help="Show the version.")
@click.option(
    "--install-completion", is_flag=True, expose_value=False, callback=install_completion, help="For your shell."
)
def app() -> None:
    """Learn to label text, with Naive Bayes and Complement Naive Bayes."""


for function, example in COMMANDS:
    app.add_command(command := Command(function, function.__name__, example))
    if command.name in ("test", "predict", "filter", "explain", "update", "forget", "tune", "serve"):
        help = "Where the model's encoder is, if it has one that is not from the hub."
        command.params.append(
            click.Option(["--encoder"], metavar="FOLDER", expose_value=False, callback=_name_encoder, help=help)
        )


class MahoutGroup(Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in NEWER_MAHOUT_COMMANDS and not ctx.resilient_parsing:
            raise HowdahError(f"There is no {cmd_name}. {NEWER_MAHOUT_COMMANDS[cmd_name]}")
        return super().get_command(ctx, cmd_name)


@app.group("mahout", cls=MahoutGroup)
def mahout_app() -> None:
    """Use Apache Mahout's models and scripts."""


for name, (function, example) in MAHOUT_COMMANDS.items():
    mahout_app.add_command(Command(function, name, example))
for java_class, name in JAVA_CLASSES.items():
    function, example = MAHOUT_COMMANDS[name]
    mahout_app.add_command(Command(function, f"org.apache.mahout.classifier.bayes.{java_class}", example, hidden=True))
