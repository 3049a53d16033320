"""Makes commands out of functions, and imports each only when it is asked for."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import is_dataclass
from importlib import import_module
from typing import Any

import typer


class LazyCommands(Mapping[str, Any]):
    """Holds commands by name. Each is a function, or a Typer group, of that name in its module."""

    def __init__(self, panels: Mapping[str, Mapping[str, str]]) -> None:
        """Takes, for each heading of `--help`, its commands and their modules in this package."""
        self._places = {
            name: (panel, module)
            for panel, modules in panels.items()
            for name, module in modules.items()
        }

    def __getitem__(self, name: str) -> Any:
        return _load(name, *self._places[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


@functools.cache
def _load(name: str, panel: str, module: str) -> Any:
    found = getattr(import_module(f"{__package__}.{module}"), name)
    holder = typer.Typer()
    if isinstance(found, typer.Typer):
        holder.add_typer(found, name=name, rich_help_panel=panel)
    else:
        holder.command(rich_help_panel=panel)(spread_options(found))
    return _with_bare_flags(typer.main.get_group(holder).commands[name])


def _with_bare_flags(command: Any) -> Any:
    """Keeps `--help` from showing a type after each flag, as if the flag took a value."""
    for parameter in command.params:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for each in getattr(command, "commands", {}).values():
        _with_bare_flags(each)
    return command


def spread_options(command: Callable[..., None]) -> Callable[..., None]:
    """Offers each field of a command's first parameter as an option, if that is a dataclass."""
    declared = list(inspect.signature(command).parameters.values())
    group, own = declared[0].annotation if declared else None, declared[1:]
    if not (isinstance(group, type) and is_dataclass(group)):
        return command
    spread = inspect.signature(group).parameters

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        command(group(**{name: given.pop(name) for name in spread}), **given)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *spread.values())]
    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered
