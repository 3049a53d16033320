"""Rewords a message for the page, whose reader has buttons and no terminal.

A message is written once, for the terminal, and may advise a command or an option. These rules are
applied to its English template, before any value is filled in. The result is a template of its own,
which the catalogues translate whole.
"""

import re
from functools import cache

_RULES = (
    # An option has no counterpart on the page.
    (r"[A-Z][^.]* (--camera|`hanoi calibrate pegs --at [^`]*`), or run", "Run"),
    (r"(,? or|:) (name|try) [^.(]* with `?--[^.(]*\w`?| and --ring", ""),
    (r"(Name [^.]*|Choose another) --(port|rig)\.", "Ask whoever looks after this computer."),
    # These commands have a button.
    (r" \(`hanoi calibrate[^`]*`\)| `hanoi park` takes .*", ""),
    (r"`hanoi (calibrate(?! lens)|rig new)[^`]*`( with your arm's name)?", "the set-up"),
    (r"(^|\. )the set-up", r"\1The set-up"),
    (r"run `hanoi stop --clear`", "clear the stop"),
    # The rest need a terminal.
    (r"\brun `", "ask whoever looks after this computer to run `"),
    (r"\bRun `", "Ask whoever looks after this computer to run `"),
)


@cache
def for_page(template: str) -> str:
    """Returns the template with its advice put in terms of the page."""
    for pattern, replacement in _RULES:
        template = re.sub(pattern, replacement, template)
    return template
