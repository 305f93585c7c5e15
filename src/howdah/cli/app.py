"""The list of commands."""

import typer

from howdah.cli import convert, inspect, predict, test, train
from howdah.cli.options import with_groups

app = typer.Typer(
    help="Learn to label text, with Naive Bayes and Complement Naive Bayes.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (train.train, test.test, predict.predict, inspect.inspect, convert.convert, convert.split):
    app.command()(with_groups(command))
