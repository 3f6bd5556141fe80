"""Opens AMSF in the browser."""

from amsf.ui.app import build_app, launch

if __name__ == "__main__":
    launch(build_app())
