"""Makes a Click command of a function, from the annotations of its parameters."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from itertools import groupby
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import click

from howdah.output import check_spares_inputs

Use = Literal["read", "written"]  # what a command does with the path in a parameter. A corpus checks its own files.


@dataclass(frozen=True)
class Argument:
    metavar: str
    help: str
    use: Use | None = None


class Option:
    """`flags` default to the parameter's name. `show_default` says what no value means."""

    def __init__(
        self,
        *flags: str,
        section: str = "Options",
        show_default: str | None = None,
        min: int | None = None,
        max: int | None = None,
        case_sensitive: bool = True,
        check: Callable[[Any], None] | None = None,
        use: Use | None = None,
        **for_click: Any,
    ) -> None:
        self.flags, self.section, self.show_default, self.check = flags, section, show_default, check
        self.use = use
        self.bounds = (min, max)
        self.case_sensitive = case_sensitive
        self.for_click = for_click


class Command(click.Command):
    """A parameter that is a dataclass gives an option for each of its fields."""

    def __init__(self, function: Callable[..., None], name: str, example: str, hidden: bool = False) -> None:
        self.function, self.example = function, example
        self.groups: dict[str, Any] = {}
        self.marks: dict[str, Argument | Option] = {}
        parameters: list[click.Parameter] = []
        for own in inspect.signature(function).parameters.values():
            members = [own]
            if is_dataclass(own.annotation):
                self.groups[own.name] = own.annotation
                members = list(inspect.signature(self.groups[own.name]).parameters.values())
            for member in members:
                kind, self.marks[member.name] = get_args(member.annotation)
                parameters.append(_parameter(member, kind, self.marks[member.name]))
        super().__init__(name, callback=self.call, params=parameters, help=function.__doc__, hidden=hidden)

    def call(self, **values: Any) -> None:
        for name, mark in self.marks.items():
            if isinstance(values[name], tuple):
                values[name] = list(values[name]) or None
            if isinstance(mark, Option) and mark.check:
                mark.check(values[name])
        for output in self._paths(values, "written"):
            check_spares_inputs(output, _files_of(self._paths(values, "read")))
        for name, group in self.groups.items():
            values[name] = group(**{key: values.pop(key) for key in inspect.signature(group).parameters})
        self.function(**values)

    def _paths(self, values: dict[str, Any], use: Use) -> list[str | Path]:
        return [values[name] for name, mark in self.marks.items() if mark.use == use and values[name]]

    def get_short_help_str(self, limit: int = 45) -> str:
        return (self.help or "").split(". ")[0].removesuffix(".") + "."

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  {ctx.command_path} {self.example}\n")
        rows = []
        for parameter in self.get_params(ctx):
            mark = self.marks.get(parameter.name or "", Option())
            if isinstance(mark, Argument):
                rows.append(("Arguments", (mark.metavar, mark.help)))
            elif record := parameter.get_help_record(ctx):
                rows.append((mark.section, record))
        order = ["Arguments", "Options", "Learning", "Reading", "Spark"]
        for title, own in groupby(sorted(rows, key=lambda row: order.index(row[0])), lambda row: row[0]):
            with formatter.section(title):
                formatter.write_dl([record for _, record in own], col_max=24)


def _files_of(inputs: list[str | Path]) -> Iterator[Path]:
    """A model that was saved in an input folder is no part of the input."""
    for path in map(Path, inputs):
        if path.is_file():
            yield path
        yield from (file for file in path.rglob("*") if file.suffix != ".howdah" and file.is_file())


def _parameter(own: inspect.Parameter, kind: Any, mark: Argument | Option) -> click.Parameter:
    may_be_none = NoneType in get_args(kind)
    kind = get_args(kind)[0] if may_be_none else kind
    is_list = get_origin(kind) is list
    kind = get_args(kind)[0] if is_list else kind
    settings: dict[str, Any] = {"required": not may_be_none} if own.default is own.empty else {"default": own.default}
    value_type = click.Path(readable=False, path_type=Path) if kind is Path else kind
    if isinstance(mark, Argument):
        required = bool(settings.get("required"))
        return click.Argument([own.name], required, type=value_type, nargs=-1 if is_list else 1, metavar=mark.metavar)
    if kind is bool:
        settings["is_flag"] = True
    else:
        metavar = {int: "N", float: "NUMBER", Path: "PATH", str: "TEXT"}.get(kind, "NAME")
        if get_origin(kind) is Literal:
            value_type = click.Choice(get_args(kind), mark.case_sensitive)
            settings["help"] = f"{mark.for_click.get('help', '')} One of: {', '.join(get_args(kind))}.".strip()
        elif mark.bounds != (None, None):
            value_type = click.IntRange(*mark.bounds)
        settings |= {"type": value_type, "multiple": is_list, "metavar": mark.for_click.get("metavar", metavar)}
        settings["show_default"] = bool(settings.get("default"))
        if mark.show_default:
            settings["help"] = f"{mark.for_click.get('help', '')}  [default: {mark.show_default}]".strip()
    return click.Option([own.name, *(mark.flags or [f"--{own.name.replace('_', '-')}"])], **mark.for_click | settings)
