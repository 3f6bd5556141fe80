"""The Batch tab's jobs. They live on the server, so a page that is reloaded finds its job again by a token."""

import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from amsf.batch.job import Job, open_job
from amsf.batch.request import Request
from amsf.batch.review import saved_reviews, start_review
from amsf.cancelling import Cancelled, stop_if_cancelled
from amsf.errors import AMSFError
from amsf.tables.reading import FORMATS, format_of
from amsf.transfer.engine import Engine
from amsf.ui.batch_page import Samples
from amsf.ui.tasks import Task

_KEPT_SECONDS = 3600


def output_name(source: Path, kind: str) -> Path:
    """With no `kind`, the source's own format; but plain text has nowhere to put a status."""
    kind = kind or (format_of(source) if format_of(source) in set(FORMATS) - {".txt"} else ".csv")
    if (suffix := f".{kind.lower().removeprefix('.')}") not in FORMATS:
        raise AMSFError(f"There is no format {kind!r}. Use one of {', '.join(FORMATS)}.")
    return Path(f"{source.stem[:100]}-amsf{suffix}")


class BatchRun:
    def __init__(self, engine: Callable[[], Engine], model: str, request: Request, description: str) -> None:
        """`request.output` is a bare name. The source is copied, since a job may outlast its upload."""
        self.model, self.description, self.samples = model, description, Samples()
        self.review_code: str | None = None
        self.job: Job | None = None
        self.notes: list[str] | None = None  # None until the output is written
        self._folder = TemporaryDirectory()  # deleted with this object
        self.output = Path(self._folder.name, request.output)
        request = replace(request, source=Path(shutil.copy(request.source, self._folder.name)), output=self.output)
        self.task = Task(lambda: self._work(engine(), request))

    def _work(self, engine: Engine, request: Request) -> None:
        with open_job(engine, request) as self.job:
            with suppress(Cancelled):
                for results in self.job.run():
                    self.samples.add(results)
                    stop_if_cancelled()
            self.samples.add(self.job.unreached())
            self.notes = self.job.write(request.min_trust)

    def write_again(self, min_trust: float) -> None:
        if self.job and self.notes is not None and min_trust != self.job.request.min_trust:
            self.notes = self.job.write(min_trust)

    def review(self) -> str:
        """The code of its review, which outlasts it."""
        if not self.job or self.notes is None:
            raise AMSFError("Rewrite a table first.")
        if self.review_code not in saved_reviews():
            self.review_code = start_review(self.job, self.model)
        return str(self.review_code)


class BatchRuns:
    def __init__(self) -> None:
        self._runs: dict[str, BatchRun] = {}

    def add(self, run: BatchRun) -> str:
        """Returns its token, which only its visitor knows."""
        token = secrets.token_urlsafe()
        self._runs[token] = run
        return token

    def find(self, token: str) -> BatchRun | None:
        for key, run in list(self._runs.items()):
            if run.task.ended_at and time.monotonic() - run.task.ended_at > _KEPT_SECONDS:
                self.forget(key)
        return self._runs.get(token)

    def forget(self, token: str) -> None:
        self._runs.pop(token, None)
