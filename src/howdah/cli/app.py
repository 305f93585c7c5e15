"""The list of commands."""

import os
from functools import cache
from importlib import import_module

import click

import howdah
from howdah.cli.completion import install_completion
from howdah.cli.parameters import Command
from howdah.errors import HowdahError

# Each with its function, which is imported only when it is needed, and the example in its help.
COMMANDS = {
    "train": ("train.train", "tickets.csv -o tickets.howdah"),
    "test": ("test.test", "tickets.howdah new.csv --report report.html"),
    "predict": ("predict.predict", "tickets.howdah new.csv -o labelled.csv"),
    "filter": ("filter.filter", "quality.howdah crawl/ --keep good --share 0.1 -o best/"),
    "explain": ("explain.explain", "tickets.howdah --text 'I was charged twice'"),
    "inspect": ("inspect.inspect", "tickets.howdah"),
    "update": ("revise.update", "tickets.howdah more.csv -o tickets.howdah"),
    "forget": ("revise.forget", "tickets.howdah wrong.csv -o tickets.howdah"),
    "tune": ("tune.tune", "tickets.howdah recent.csv -o tickets.howdah"),
    "merge": ("revise.merge", "north.howdah south.howdah -o both.howdah"),
    "relabel": ("revise.relabel", "tickets.howdah refund=billing -o tickets.howdah"),
    "compact": ("compact.compact", "tickets.howdah -o small.howdah --size 2MB"),
    "suggest": ("suggest.suggest", "tickets.csv --count 50 -o to-label.xlsx"),
    "label": ("label.label", "tickets.csv -o labels.csv"),
    "audit": ("audit.audit", "tickets.csv --top 50"),
    "apply": ("apply.apply", "tickets.xlsx suspects.xlsx -o corrected.xlsx"),
    "serve": ("serve.serve", "tickets.howdah --port 8000"),
    "convert": ("convert.convert", "tickets.xlsx -o tickets.parquet"),
    "split": ("convert.split", "tickets.csv --train train.csv --test test.csv"),
}
TAKE_AN_ENCODER = ("test", "predict", "filter", "explain", "update", "forget", "tune", "serve")
MAHOUT_COMMANDS = {
    "import": ("mahout.import_", "model --type cbayes -o news.howdah"),
    "export": ("mahout.export", "news.howdah -o model"),
    "trainclassifier": ("mahout.trainclassifier", "-i train -o model -type cbayes"),
    "testclassifier": ("mahout.testclassifier", "-m model -d test -type cbayes"),
    "prepare20newsgroups": ("mahout_tools.prepare20newsgroups", "-p in -o out -a StandardAnalyzer -c UTF-8"),
    "wikipediaXMLSplitter": ("mahout_tools.wikipedia_xml_splitter", "-d dump.xml -o chunks -c 64"),
    "wikipediaDataSetCreator": ("mahout_tools.wikipedia_data_set_creator", "-i chunks -o train -c labels.txt"),
    "split": ("mahout_tools.split", "-i all -tr train -te test -rp 20"),
    "seqdumper": ("mahout_tools.seqdumper", "-s model/trainer-tfIdf/trainer-tfIdf/part-00000"),
}
# Mahout also ran a command by the name of its class.
JAVA_PACKAGE = "org.apache.mahout.classifier.bayes."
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


@cache
def _command(name: str, function: str, example: str, hidden: bool = False) -> Command:
    module, _, function = function.partition(".")
    command = Command(getattr(import_module(f"howdah.cli.{module}"), function), name, example, hidden)
    if name in TAKE_AN_ENCODER:
        help = "Where the model's encoder is, if it has one that is not from the hub."
        command.params.append(
            click.Option(["--encoder"], metavar="FOLDER", expose_value=False, callback=_name_encoder, help=help)
        )
    return command


class Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, "mahout"]  # in the order in which people need them

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:  # Click then suggests the nearest of those that it has
            self.commands.update({name: _command(name, *own) for name, own in COMMANDS.items()})
            return self.commands.get(cmd_name)
        return _command(cmd_name, *COMMANDS[cmd_name])


class MahoutGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MAHOUT_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in NEWER_MAHOUT_COMMANDS and not ctx.resilient_parsing:
            raise HowdahError(f"There is no {cmd_name}. {NEWER_MAHOUT_COMMANDS[cmd_name]}")
        self.commands.update({name: _command(name, *own) for name, own in MAHOUT_COMMANDS.items()})
        if cmd_name.startswith(JAVA_PACKAGE) and (name := JAVA_CLASSES.get(cmd_name.removeprefix(JAVA_PACKAGE))):
            return _command(cmd_name, *MAHOUT_COMMANDS[name], hidden=True)
        return self.commands.get(cmd_name)


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(howdah.__version__, message="howdah %(version)s", help="Show the version.")
@click.option(
    "--install-completion", is_flag=True, expose_value=False, callback=install_completion, help="For your shell."
)
def app() -> None:
    """Learn to label text, with Naive Bayes and Complement Naive Bayes."""


@app.group("mahout", cls=MahoutGroup)
def mahout_app() -> None:
    """Use Apache Mahout's models and scripts."""
