"""`ask_peg_clicks`, waiting in a thread while a test plays the person."""

import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx

from controller.web.peg_clicks import ask_peg_clicks


@contextmanager
def asking(image, pegs):
    """Gives the page's URL, and the answer to come."""
    urls = queue.Queue()
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(ask_peg_clicks, image, pegs, urls.put)
        url = urls.get(timeout=30)
        try:
            yield url, answer
        finally:
            if not answer.done():
                with suppress(httpx.TransportError):
                    httpx.post(f"{url}clicks", json=[[0, 0, 0, 0]] * pegs, trust_env=False)
