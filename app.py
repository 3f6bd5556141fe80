"""Opens AMSF in the browser."""

from amsf.ui.app import serve

if __name__ == "__main__":
    serve()
