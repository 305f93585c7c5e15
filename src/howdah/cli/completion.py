"""`--install-completion`: puts Click's script where the user's shell looks for it."""

import os
from pathlib import Path

import click
from click.shell_completion import get_completion_class

from howdah.errors import HowdahError

PLACES = {
    "bash": ".local/share/bash-completion/completions/howdah",
    "fish": ".config/fish/completions/howdah.fish",
    "zsh": ".zfunc/_howdah",
}


def install_completion(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if not wanted or context.resilient_parsing:
        return
    shell = Path(os.environ.get("SHELL", "")).name
    if shell not in PLACES or not (completer := get_completion_class(shell)):
        raise HowdahError(f"There is completion for {', '.join(PLACES)}. Name one in the variable SHELL.")
    path = Path.home() / PLACES[shell]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(completer(context.command, {}, "howdah", "_HOWDAH_COMPLETE").source())
    print(f"Wrote {path}. It works in a new shell{', if ~/.zfunc is in fpath' * (shell == 'zsh')}.")
    context.exit()
