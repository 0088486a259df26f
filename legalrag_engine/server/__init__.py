"""The HTTP interface. It has only the routes listed in app.py: none of SGLang's own is served."""
