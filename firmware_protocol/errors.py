"""The error of a serial port."""


class LinkError(Exception):
    """Reports that a port cannot be opened, or has gone. The message names the next step.

    The template and its values are kept apart, so that the controller can translate them.
    """

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template.format(**values) if values else template)
        self.template, self.values = template, values
