"""Uploads a folder to the Hugging Face Hub."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import HfApi, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError, HFValidationError

from amsf.errors import AMSFError

_ADVICE = {
    **dict.fromkeys((401, 403, 404), "Sign in with `hf auth login`, as someone who may write to it."),
    402: "Your plan does not include this. A free account can host a Space with --zerogpu.",
}


def upload(
    folder: Path,
    repo_id: str,
    kind: str,
    message: str,
    private: bool | None = None,
    token: str | bool | None = None,
    replaced: Sequence[str] = (),
    hardware: SpaceHardware | None = None,
) -> str:
    """`kind` is "model" or "space". Files there that match `replaced`, and that `folder` lacks, are deleted."""
    api = HfApi(token=token)
    sdk = "gradio" if kind == "space" else None
    try:
        repository = api.create_repo(
            repo_id, repo_type=kind, private=private, exist_ok=True, space_sdk=sdk, space_hardware=hardware
        )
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
        advice = _ADVICE.get(error.response.status_code, "")
        raise AMSFError(f"The Hub refused {repo_id}: {error.server_message or error}. {advice}".strip()) from error
    return commit.commit_url
