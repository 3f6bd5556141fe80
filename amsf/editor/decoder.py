"""Our decoder: the editor rewrites each sentence within its constraints, and the result is judged."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from amsf.editor.constraints import Written, least_alphas, write
from amsf.editor.network import Editor
from amsf.editor.search import MAX_SOURCE_PIECES, Request, Step, complete, copy_ceiling, copy_log_probabilities
from amsf.editor.spelling import Spelling
from amsf.editor.trust import TRUSTED, Signs, trust_of
from amsf.paper.masking import Plan
from amsf.paper.networks import Networks
from amsf.paper.reading import Reading, SentenceReading
from amsf.paper.rewrite import ENOUGH_MARGIN, Rewrite, filled
from amsf.paper.scoring import margins, sigmoid, toward
from amsf.results import Candidate

# The discriminator's log-odds past which it says no more.
_SURE_MARGIN = 4.0
# Where neither the gate nor the editor finds an opinion, the discriminator's lean is mostly one of topic.
_FACT_STYLE = 0.5
# Log-odds of a text's direction: past the first, the other is not tried. The second is the most that the discriminator
# counts for where the editor finds nothing to turn its way.
_SURE_ODDS, _UNEDITED_MARGIN = 3.0, 1.0


@dataclass(frozen=True)
class EditorDecoder:
    editor: Editor
    trust_weights: Signs

    def decode(self, networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int) -> list[Rewrite]:
        fitting = [index for index, plan in enumerate(plans) if self._fits(plan)]
        decoded = self.decode_with_signs(networks, [plans[index] for index in fitting], alpha, top_k)
        rewrites = {index: rewrite for index, (rewrite, _) in zip(fitting, decoded, strict=True)}
        return [rewrites.get(index) or _unread(plan) for index, plan in enumerate(plans)]

    def decode_with_signs(
        self, networks: Networks, plans: Sequence[Plan], alpha: float | None, top_k: int
    ) -> list[tuple[Rewrite, Signs]]:
        spellings = [self.editor.spell(plan.reading.tokens) for plan in plans]
        needs = [least_alphas(plan, networks.gate.shape.cut) for plan in plans]
        written = self._write(plans, spellings, 1.0 if alpha is None else alpha, needs)
        after = margins(networks, [filled(p.reading.keys, w.fills) for p, w in zip(plans, written, strict=True)])

        rewrites = []
        for index, (plan, spelling, sentence) in enumerate(zip(plans, spellings, written, strict=True)):
            fills = sentence.fills
            # Never less than one word's share, as with the paper's decoder.
            needed = [max(needs[index][p], round(1 / plan.reading.word_count, 3)) for p in fills if p in needs[index]]
            least = max(needed, default=0.0)
            masks = plan.masks(alpha) if alpha is not None else [p for p in plan.masks(least) if p in fills]
            candidates = {p: self._candidates(spelling, sentence, p, top_k) for p in masks}
            signs = self._signs(plan, spelling, sentence, after[index])
            trust = trust_of(signs, self.trust_weights)
            if any(plan.overrides.values()):  # only the discriminator can judge the caller's own words
                trust = min(trust, sigmoid(toward(plan.target, after[index]) + ENOUGH_MARGIN))
            fills = {position: plan.reading.tokens[position].text for position in masks} | fills
            rewrite = Rewrite(fills, candidates, after[index], least, trust, TRUSTED, spelling.exact_case)
            rewrites.append((rewrite, signs))
        return rewrites

    def targets(self, readings: Sequence[Reading]) -> list[int]:
        """The opposite of each text's style. The discriminator proposes it, and the editor adds its evidence: the
        style in which it would rather leave the text alone."""
        targets = [int(reading.margin <= 0) for reading in readings]
        asked = [
            [(sentence, Request(self._source(sentence), target)) for sentence in reading.sentences]
            for reading, target in zip(readings, targets, strict=True)
        ]
        self._remember([pair for own in asked for pair in own])  # decoding will find these in the memo
        odds = [self._odds(reading, own) for reading, own in zip(readings, asked, strict=True)]
        doubtful = [(i, request.source) for i, own in enumerate(asked) if odds[i] < _SURE_ODDS for _, request in own]
        other_way = copy_log_probabilities(self.editor, [s for _, s in doubtful], [1 - targets[i] for i, _ in doubtful])
        for (index, _), score in zip(doubtful, other_way, strict=True):
            odds[index] += score
        return [target if own >= 0 else 1 - target for target, own in zip(targets, odds, strict=True)]

    def _odds(self, reading: Reading, asked: Sequence[tuple[SentenceReading, Request]]) -> float:
        """The log-odds that a text needs these rewrites, before the editor has tried the other style."""
        written = [((*request.source, self.editor.end_id), sentence.memo[request]) for sentence, request in asked]
        edited = any(source != tuple(step.piece for step in steps) for source, steps in written)
        margin = abs(reading.margin) if edited else min(abs(reading.margin), _UNEDITED_MARGIN)
        return margin - sum(copy_ceiling(source, steps) for source, steps in written)

    def _source(self, sentence: SentenceReading) -> tuple[int, ...]:
        return tuple(self.editor.pieces(self.editor.spell(sentence.tokens).text())[:MAX_SOURCE_PIECES])

    def _remember(self, asked: Sequence[tuple[SentenceReading, Request]]) -> None:
        new = [(sentence, request) for sentence, request in asked if request not in sentence.memo]
        for (sentence, request), steps in zip(new, complete(self.editor, [request for _, request in new]), strict=True):
            sentence.memo[request] = steps

    def _fits(self, plan: Plan) -> bool:
        """Only gibberish, a long run of emoji or a very long override does not."""
        given = " ".join(filter(None, plan.overrides.values()))
        return len(self.editor.pieces(self.editor.spell(plan.reading.tokens).text() + given)) <= MAX_SOURCE_PIECES

    def _write(
        self, plans: Sequence[Plan], spellings: Sequence[Spelling], alpha: float, needs: Sequence[Mapping[int, float]]
    ) -> list[Written]:
        writers = [write(self.editor, plan, spellings[i], alpha, needs[i]) for i, plan in enumerate(plans)]
        waiting = {index: next(writer) for index, writer in enumerate(writers)}
        written: dict[int, Written] = {}
        while waiting:
            self._remember([(plans[index].reading, request) for index, request in waiting.items()])
            for index, request in list(waiting.items()):
                try:
                    waiting[index] = writers[index].send(plans[index].reading.memo[request])
                except StopIteration as stop:
                    written[index] = stop.value
                    del waiting[index]
        return [written[index] for index in range(len(plans))]

    def _span(self, spelling: Spelling, written: Written, position: int) -> range:
        """The steps that wrote a token's fill. A deletion has the step that wrote whatever came next."""
        start, stop = (len(self.editor.pieces(spelling.text(written.fills, end=position + n))) for n in (0, 1))
        start = min(start, len(written.steps) - 1)
        return range(start, min(max(stop, start + 1), len(written.steps)))

    def _candidates(self, spelling: Spelling, written: Written, position: int, top_k: int) -> tuple[Candidate, ...]:
        """The fill, and the likeliest whole words that the editor could have written there after the same start."""
        if not top_k:
            return ()
        steps: list[Step] = [written.steps[index] for index in self._span(spelling, written, position)]
        fill = written.fills.get(position, spelling.words[position])
        offered: Callable[[str], str] = str if spelling.exact_case else str.lower
        scores = {offered(fill) if fill == spelling.words[position] else fill: sum(s.log_probability for s in steps)}
        for piece, score in zip(steps[0].best_pieces.tolist(), steps[0].best_scores.tolist(), strict=True):
            if len(scores) < top_k and piece != steps[0].piece and self.editor.whole_words[piece]:
                scores.setdefault(offered(self.editor.text([piece]).strip()), score)
        return tuple(Candidate(text, math.exp(scores[text])) for text in sorted(scores, key=lambda t: -scores[t]))

    def _signs(self, plan: Plan, spelling: Spelling, written: Written, margin: float) -> Signs:
        spans = {position: self._span(spelling, written, position) for position in written.fills}
        edited = {index for span in spans.values() for index in span}
        # The caller's own words are judged by what they leave, not by whether the editor would have chosen them.
        given = {index for p, span in spans.items() if plan.overrides.get(p) is not None for index in span}
        copied = set(range(len(written.steps))) - edited

        def doubt(indices: set[int]) -> float:
            return math.log1p(-sum(written.steps[index].log_probability for index in indices))

        style = math.tanh(toward(plan.target, margin) / _SURE_MARGIN)
        return Signs(
            constant=1.0,
            edited=float(bool(written.fills)),
            edit_doubt=doubt(edited - given),
            copy_doubt=doubt(copied),
            length=math.log(max(1, plan.reading.word_count)),
            style=max(style, _FACT_STYLE) if plan.reading.neutral and not written.fills else style,
        )


def _unread(plan: Plan) -> Rewrite:
    given = {position: text for position, text in plan.overrides.items() if text is not None}
    return Rewrite(given, dict.fromkeys(given, ()), plan.reading.margin, 0.0, 0.0, TRUSTED)
