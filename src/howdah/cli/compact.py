from typing import Annotated

import howdah
from howdah.cli.options import AsJson, ModelFile, ModelOutput
from howdah.cli.parameters import Option
from howdah.cli.printing import save_and_describe


def compact(
    model_file: ModelFile,
    output: ModelOutput,
    size: Annotated[str, Option("--size", metavar="SIZE", help="The most that the file may take, such as 2MB.")],
    as_json: AsJson = False,
) -> None:
    """Write a small copy of a model for deployment. It predicts and explains, and cannot be updated."""
    save_and_describe(howdah.load(model_file).compact(size), output, as_json)
