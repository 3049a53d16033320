"""The live feed of statuses and pictures, which each open page is sent over a WebSocket."""
