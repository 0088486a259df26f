"""The one pipeline behind the library, the command line and HTTP."""
