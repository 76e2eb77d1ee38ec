"""The language server. Only `server.py` talks to the editor; the rest works on a `Project`."""
