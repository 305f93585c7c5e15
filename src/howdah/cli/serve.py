import sys
from typing import Annotated

from howdah.cli import Interrupted
from howdah.cli.options import ModelFile
from howdah.cli.parameters import Option


def serve(
    model_file: ModelFile,
    port: Annotated[int, Option(help="The port to listen on.")] = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in. There is no authentication.")] = "127.0.0.1",
    workers: Annotated[int, Option(help="Processes, which share one copy of the model.")] = 1,
    max_request: Annotated[str, Option(metavar="SIZE", help="Larger requests are refused.")] = "10MB",
) -> None:
    """Answer HTTP requests. When the model file is replaced, the new model takes over."""
    import howdah.serve

    try:
        howdah.serve.serve(model_file, host=host, port=port, max_request=max_request, workers=workers)
    except Interrupted as interruption:  # its usual end. A last message could wait for a reader without end.
        sys.exit(interruption.status)
