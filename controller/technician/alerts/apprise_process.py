"""Hands one address and one message to Apprise, as a program of its own.

Apprise takes a second to load, and a mail server may never answer. In a process of its own it cannot
hold up the control thread, and it can be killed. The address comes on standard input, since other
users can read a command's arguments. It prints the service's name if all went well, and nothing else.
"""

import json
import os
import sys


def main() -> None:
    if sys.platform != "win32":
        os.nice(10)
    import apprise

    request = json.load(sys.stdin)
    service = apprise.Apprise.instantiate(request["url"])
    if service is None:
        return
    if "body" in request:
        sent = apprise.Apprise(service).notify(
            request["body"],
            request["title"],
            apprise.NotifyType.WARNING if request["is_trouble"] else apprise.NotifyType.SUCCESS,
            # Said outright, so that a service that shows HTML or Markdown escapes it.
            body_format=apprise.NotifyFormat.TEXT,
        )
        if not sent:
            return
    print(json.dumps(str(service.service_name)))


if __name__ == "__main__":
    main()
