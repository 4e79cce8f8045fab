"""The app: Ladle in a browser, on this computer only. It is a thin layer over `runs`."""
