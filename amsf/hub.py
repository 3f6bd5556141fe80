"""Uploads a folder to the Hugging Face Hub."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from amsf.errors import AMSFError


def upload(
    folder: Path,
    repo_id: str,
    kind: str,
    message: str,
    private: bool | None = None,
    token: str | bool | None = None,
    replaced: Sequence[str] = (),
) -> str:
    """`kind` is "model" or "space". Files there that match `replaced`, and that `folder` lacks, are deleted."""
    api = HfApi(token=token)
    sdk = "gradio" if kind == "space" else None
    try:
        repository = api.create_repo(repo_id, repo_type=kind, private=private, exist_ok=True, space_sdk=sdk)
        commit = api.upload_folder(
            repo_id=repository.repo_id,
            repo_type=kind,
            folder_path=folder,
            commit_message=message,
            delete_patterns=list(replaced),
        )
    except HFValidationError as error:
        raise AMSFError(f"{repo_id!r} is not a Hub id. Write it as OWNER/NAME.") from error
    except HfHubHTTPError as error:
        raise AMSFError(
            f"The Hub refused {repo_id}: {error.server_message or error}. "
            "Sign in with `hf auth login`, as someone who may write to it."
        ) from error
    return commit.commit_url
