"""Phase 4: the language model learns how each style is written."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from amsf.models.networks import Networks
from amsf.text.sentences import Sentence
from amsf.training.batches import paired_batches
from amsf.training.discriminator import labelled_batch
from amsf.training.loop import Losses, Phase
from amsf.training.settings import Schedule

_DRIFT_WEIGHT = 0.5  # of the penalty on the softmax's log-denominator
# The word of rank r joins a step's softmax with probability _SURE_RIVALS / r.
_SURE_RIVALS = 400


def train_language_model(
    phase: Phase, networks: Networks, sentences: Sequence[Sequence[Sentence]], schedule: Schedule
) -> None:
    model = networks.language_model

    def losses(step: Sequence[list[Sentence]]) -> Losses:
        batch, styles = labelled_batch(networks, step)
        states, expected, scored = model.contexts(batch.words, batch.present, styles)
        states, expected = states[scored], expected[scored]
        rivals, log_weights = _rivals(expected, len(model.bias))
        logits = functional.linear(states, model.words(rivals), model.bias[rivals] + log_weights).float()
        surprise = functional.cross_entropy(logits, torch.searchsorted(rivals, expected), reduction="none")
        log_total = surprise + (states * model.words(expected)).sum(1) + model.bias[expected]
        drift = log_total.square().mean()
        return {"loss": surprise.mean() + _DRIFT_WEIGHT * drift, "drift": drift}

    model.train()
    steps = paired_batches(sentences, schedule, phase.rng())
    phase.optimise(networks.own_weights(model), steps, losses, schedule.learning_rate)
    model.eval()


def _rivals(expected: Tensor, word_count: int) -> tuple[Tensor, Tensor]:
    """A sorted sample of the vocabulary that holds `expected`, and the log of how many words each stands for."""
    chances = (_SURE_RIVALS / torch.arange(1, word_count + 1, device=expected.device)).clamp(max=1)
    chances[expected] = 1
    rivals = (torch.rand_like(chances) < chances).nonzero()[:, 0]
    return rivals, -chances[rivals].log()


@torch.no_grad()
def start_language_model(networks: Networks, sentences: Sequence[Sequence[Sentence]]) -> None:
    """An epoch or two is too few for rare words to find their place, so they start where the backbone has them."""
    model, vocabulary = networks.language_model, networks.vocabulary
    centred = (vocabulary.embeddings - vocabulary.embeddings.mean(0)).cpu()
    components = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -model.words.embedding_dim :]
    model.words.weight[:-1] = 1.5 * functional.normalize(centred @ components)
    model.words.weight[-1] *= 0.1
    model.styles.weight *= 0.3
    counts = Counter(vocabulary.id_of(token.key) for own in sentences for sentence in own for token in sentence)
    counts[model.boundary] = sum(map(len, sentences))
    model.bias[:] = torch.tensor([counts[word] + 1 for word in range(len(model.bias))]).log().log_softmax(0)
