"""Greedy decoding, with the source as the draft.

A rewrite mostly copies, so a pass of the decoder is given the source's next pieces as a guess, and keeps as many as
it would have chosen itself. One sentence takes a few passes, not one for each piece. The result is the same.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from amsf.editor.network import Editor
from amsf.paper.scoring import in_batches

# A pass of this many pieces costs little more than a pass of one. A full batch has no use for drafts.
_PASS_PIECES = 32
_ALTERNATIVES = 40
# A rewrite is cut off at twice its source and this many more. With MAX_SOURCE_PIECES, it fits BART's 1,024 positions.
_SPARE_PIECES = 16
MAX_SOURCE_PIECES = 240
# After an edit, the editor is taken to have rejoined the source if it writes one of these next pieces.
_REJOIN_PIECES = 5
# The probability of editing is spread over many synonyms, so the source's piece must have more than a plurality.
_COPY_PROBABILITY = 0.5
# An avoided piece gives way to one that is at most this many nats less likely. Further down lies nonsense.
_AVOIDANCE = 7.0


@dataclass(frozen=True)
class Request:
    source: tuple[int, ...]
    target: int
    prefix: tuple[int, ...] = ()  # the rewrite must begin with these pieces
    banned: tuple[int, ...] = ()  # and not go on with one of these
    avoided: frozenset[int] = frozenset()  # anywhere, if something else will do


@dataclass(frozen=True)
class Step:
    piece: int
    log_probability: float
    # The likeliest pieces and their log-probabilities. As arrays, since the app keeps every step of a visitor's text.
    best_pieces: np.ndarray
    best_scores: np.ndarray


@dataclass
class _Row:
    request: Request
    end_id: int
    steps: list[Step] = field(default_factory=list)
    cursor: int = 0  # the source piece that would be copied next
    editing: bool = False

    @property
    def finished(self) -> bool:
        return bool(self.steps) and self.steps[-1].piece == self.end_id

    def draft(self, length: int) -> list[int]:
        ahead = _Row(self.request, self.end_id, [], self.cursor, self.editing)
        forced = self.request.prefix[len(self.steps) :][:length]
        for piece in forced:
            ahead.follow(piece)
        return [*forced, *self.request.source[ahead.cursor :], *[self.end_id] * length][:length]

    def choose(self, pieces: np.ndarray, scores: np.ndarray) -> int:
        request, written = self.request, len(self.steps)
        if written < len(request.prefix):
            return request.prefix[written]
        if written > 2 * len(request.source) + _SPARE_PIECES:
            return self.end_id
        banned = request.banned if written == len(request.prefix) else ()
        best, second = islice((rank for rank, piece in enumerate(pieces) if piece not in banned), 2)
        copies = not self.editing and request.source[self.cursor : self.cursor + 1] == (pieces[best],)
        chosen = second if copies and scores[best] < math.log(_COPY_PROBABILITY) else best
        if pieces[chosen] in request.avoided:
            # Not by the source's own words either, which would leave the old style in.
            shunned = {
                *request.avoided,
                *banned,
                *request.source[max(0, self.cursor - 1) :][:_REJOIN_PIECES],
                self.end_id,
            }
            likely = (rank for rank, score in enumerate(scores) if score >= scores[chosen] - _AVOIDANCE)
            chosen = next((rank for rank in likely if pieces[rank] not in shunned), chosen)
        return int(pieces[chosen])

    def follow(self, piece: int) -> None:
        """Moves the cursor past `piece`. An edit is first guessed to replace one piece."""
        start = self.cursor - self.editing
        near = self.request.source[start : start + _REJOIN_PIECES]
        if piece in near:
            self.cursor, self.editing = start + near.index(piece) + 1, False
        else:
            self.cursor, self.editing = start + 1, True


def complete(editor: Editor, requests: Sequence[Request]) -> list[list[Step]]:
    """Each request's rewrite, ending with the editor's end piece."""

    def run(indices: list[int]) -> list[list[Step]]:
        rows = [_Row(requests[index], editor.end_id) for index in indices]
        _complete_batch(editor, rows)
        return [row.steps for row in rows]

    return in_batches([request.source for request in requests], run)


def _complete_batch(editor: Editor, rows: list[_Row]) -> None:
    """All rows advance together, by as many pieces as the worst draft allows."""
    encoded = editor.encode([row.request.source for row in rows], [row.request.target for row in rows])
    choices = editor.output.choices([(*editor.copyable(row.request.source), *row.request.prefix) for row in rows])
    unread, cache = [editor.opening] * len(rows), None
    while rows:
        remaining = max(
            max(len(row.request.source) - row.cursor, len(row.request.prefix) - len(row.steps)) for row in rows
        )
        length = max(0, min(_PASS_PIECES // len(rows) - 1, remaining))
        drafts = [row.draft(length + 1) for row in rows]
        written = editor.padded([[*last, *draft[:-1]] for last, draft in zip(unread, drafts, strict=True)])
        states, cache = editor.decode(encoded, written, cache)
        scores = editor.output.log_probabilities(states[:, -length - 1 :], choices)  # [rows, length + 1, choices]
        best = scores.topk(_ALTERNATIVES)
        pieces = choices.gather(1, best.indices.flatten(1)).view_as(best.indices).cpu().numpy()
        values, named, scored = best.values.cpu().numpy(), choices.cpu().numpy(), scores.cpu().numpy()
        for offset in range(length + 1):
            for number, row in enumerate(rows):
                if not row.finished:
                    piece = row.choose(*(likeliest := (pieces[number, offset], values[number, offset])))
                    score = scored[number, offset, (named[number] == piece).argmax()]
                    row.steps.append(Step(piece, float(score), *likeliest))
                    row.follow(piece)
            if any(not r.finished and r.steps[-1].piece != d[offset] for r, d in zip(rows, drafts, strict=True)):
                break
        if offset < length:
            cache.crop(offset - length)
        going = [number for number, row in enumerate(rows) if not row.finished]
        if 0 < len(going) < len(rows):
            cache.batch_select_indices(written.new_tensor(going))
            encoded, choices = encoded[going], choices[going]
        rows = [rows[number] for number in going]
        unread = [[row.steps[-1].piece] for row in rows]


def copy_ceiling(source: Sequence[int], steps: Sequence[Step]) -> float:
    """The most that the log-probability of writing `source` can be, from a rewrite's steps up to its first edit."""
    total = 0.0
    for piece, step in zip(source, steps, strict=False):
        if piece != step.piece:
            return total + float(step.best_scores[step.best_pieces == piece].max(initial=step.best_scores[-1]))
        total += step.log_probability
    return total


def copy_log_probabilities(editor: Editor, sources: Sequence[Sequence[int]], targets: Sequence[int]) -> list[float]:
    """How likely the editor is to leave each source as it is. Near 0 means that it has the target style."""

    def run(indices: list[int]) -> list[float]:
        batch = [sources[index] for index in indices]
        encoded = editor.encode(batch, [targets[index] for index in indices])
        states, _ = editor.decode(encoded, editor.padded([[*editor.opening, *source] for source in batch]))
        found = []
        for source, row, own in zip(batch, states, editor.output.choices(batch), strict=True):
            scores = editor.output.log_probabilities(row[None, 1 : len(source) + 2], own[None])[0]
            found.append(float(scores[own == editor.padded([[*source, editor.end_id]]).T].sum()))
        return found

    return in_batches(sources, run)
