"""A chat model that writes rewrites: one that runs here, or one behind an OpenAI-compatible server."""

import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from time import sleep
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import regex
import torch
from huggingface_hub import InferenceClient

from amsf.backbones.pretrained import load_pretrained
from amsf.devices import choose_device
from amsf.errors import AMSFError

KEY_VARIABLE = "OPENAI_API_KEY"

_TRIES = 6
_FIRST_WAIT, _LONGEST_WAIT, _TIMEOUT = 1.0, 60.0, 300.0  # in seconds
_PASSING_STATUSES = (408, 409, 429)
_MAX_NEW_TOKENS = 200


class Reply(NamedTuple):
    text: str
    whole: bool  # not cut off at the limit of tokens


Messages = list[dict[str, str]]
Teacher = Callable[[Messages], Reply]


def local_teacher(name: str, device: str | None) -> Teacher:
    chosen = choose_device(device)
    dtype = torch.float32 if chosen.type == "cpu" else "auto"
    tokenizer, model = load_pretrained("CausalLM", name, "teacher", dtype=dtype)
    if not tokenizer.chat_template:
        raise AMSFError(f"The teacher {name!r} is no chat model: it has no chat template. Use an instruct model.")
    model.to(chosen)

    def ask(messages: Messages) -> Reply:
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        prompt = tokenizer(text, add_special_tokens=False, split_special_tokens=False, return_tensors="pt").to(chosen)
        written = model.generate(**prompt, do_sample=False, max_new_tokens=_MAX_NEW_TOKENS)
        new = written[0, prompt.input_ids.shape[1] :]
        return Reply(tokenizer.decode(new, skip_special_tokens=True), len(new) < _MAX_NEW_TOKENS)

    return ask


@dataclass(frozen=True)
class ServerTeacher:
    url: str
    model: str

    def __post_init__(self) -> None:
        if not regex.match(r"https?://[^/\s]", self.url):
            raise AMSFError(f"The server must be an address such as http://localhost:8080/v1, not {self.url!r}.")

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    def __call__(self, messages: Messages) -> Reply:
        """Retries as OpenAI's own clients do: after a lost connection, 408, 409, 429 or 5xx, ever more slowly."""
        key = os.environ.get(KEY_VARIABLE, "").strip()
        for attempt in range(_TRIES):
            try:
                # Given no key, the client would send the user's Hugging Face token.
                with InferenceClient(base_url=self.url, api_key=key or "none", timeout=_TIMEOUT) as client:
                    choice = client.chat_completion(messages, model=self.model).choices[0]
                return Reply(choice.message.content or "", choice.finish_reason not in ("length", "content_filter"))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                if not hasattr(error, "response"):
                    raise AMSFError(f"{self.host} did not answer as an OpenAI-compatible API does.") from None
                failure: Exception = error
            except Exception as error:  # a lost connection raises the HTTP client's own errors
                failure = error
            response = getattr(failure, "response", None)
            if not _may_pass(response) or attempt == _TRIES - 1:
                break
            sleep(_wait(response, attempt))
        cause = str(failure) if response is None else f"{response.status_code} {response.text}"
        cause = cause.replace(key, "***") if key else cause  # some servers quote a key that they refuse
        advice = f" Check {KEY_VARIABLE}." if response is not None and response.status_code in (401, 403) else ""
        raise AMSFError(f"The request to {self.host} failed: {cause[:300].strip(' .')}.{advice}")


def _may_pass(response: Any) -> bool:
    if response is None:
        return True
    spent = "insufficient_quota" in response.text  # a 429 that waiting does not mend
    return (response.status_code in _PASSING_STATUSES and not spent) or response.status_code >= 500


def _wait(response: Any, attempt: int) -> float:
    asked = "" if response is None else response.headers.get("retry-after", "")
    if regex.fullmatch(r"\d+(\.\d+)?", asked):
        return min(float(asked), _LONGEST_WAIT)
    return min(_FIRST_WAIT * 2**attempt, _LONGEST_WAIT) * random.uniform(0.75, 1)
