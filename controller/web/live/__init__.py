"""Sends each open page the show's status and pictures, over a WebSocket."""
