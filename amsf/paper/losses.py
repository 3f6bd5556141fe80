"""The paper's losses, one function an equation, with our replacements beside those that fail as printed.

docs/method.md gives the reasons.
Shapes: B sentences, T tokens, S masked slots in the batch, V words in the vocabulary, E embedding size.
"""

import torch
from torch import Tensor
from torch.nn import functional

from amsf.paper.filler import fill_probabilities


def gate_budget_loss(gates: Tensor, word_counts: Tensor, alphas: Tensor, strength: float) -> Tensor:
    """λ·|Σg − |X|(1 − α)|, which asks for exactly α|X| masks (Eq. 2).

    gates: [B, T], 1 on punctuation and padding; word_counts, alphas: [B]
    """
    return strength * ((1 - gates).sum(1) - alphas * word_counts).abs().mean()


def gate_ceiling_loss(gates: Tensor, word_counts: Tensor, alphas: Tensor, strength: float) -> Tensor:
    """Our Eq. 2: only masks beyond max(1, α|X|) cost anything."""
    return strength * ((1 - gates).sum(1) - (alphas * word_counts).clamp(min=1)).relu().mean()


def discriminator_loss(log_probabilities: Tensor, styles: Tensor) -> Tensor:
    """Cross-entropy of each sentence's own style (Eq. 5).

    log_probabilities: [B, 2]; styles: [B]
    """
    return functional.nll_loss(log_probabilities.float(), styles)


def adversarial_loss(discriminator: Tensor, budget: Tensor, discriminator_weight: float, gate_weight: float) -> Tensor:
    """−w_D·L_D + w_G·L_G, which the gate minimises (Eq. 6)."""
    return -discriminator_weight * discriminator + gate_weight * budget


def concealment(logits: Tensor, evidence: Tensor, prices: Tensor, temperature: float) -> Tensor:
    """Our L_D in Eq. 6: the expected evidence that masks hide, less their price, plus the gates' entropy.

    It is greatest where a word's logit is (price − evidence) / temperature.
    logits, evidence: [B, T]; prices: [B]
    """
    masked = torch.sigmoid(-logits)
    entropy = functional.softplus(-logits) + masked * logits
    return (masked * (evidence - prices[:, None]) + temperature * entropy).sum(1).mean()


def cloze_loss(logits: Tensor, words: Tensor) -> Tensor:
    """Cross-entropy of the hidden words under Eq. 7.

    logits: [S, V]; words: [S]
    """
    return functional.cross_entropy(logits, words)


def sharpened_probabilities(logits: Tensor, beta: float) -> Tensor:
    """softmax(c / β), close to one word when β < 1 (Eq. 9)."""
    return fill_probabilities(logits / beta)


def expected_embeddings(probabilities: Tensor, word_embeddings: Tensor) -> Tensor:
    """A differentiable stand-in for each fill (Eq. 10): [S, V] and [V, E] → [S, E]."""
    return probabilities @ word_embeddings


def with_fills(embeddings: Tensor, masks: Tensor, fills: Tensor) -> Tensor:
    """Kept words stay themselves and masked slots take their fills (Eq. 8).

    The paper's one-hot row for a kept word selects that word's embedding, so it is never built.
    embeddings: [B, T, E]; masks: [B, T]; fills: [S, E]
    """
    return embeddings.masked_scatter(masks[..., None], fills.to(embeddings.dtype))


def transfer_loss(log_probabilities: Tensor, target: int) -> Tensor:
    """Cross-entropy of the target style, by the frozen discriminator (Eq. 11).

    log_probabilities: [B, 2]
    """
    return -log_probabilities[:, target].float().mean()


def tally_loss(logits: Tensor, word_leans: Tensor, kept_leans: Tensor, masks: Tensor, enough: float) -> Tensor:
    """How far a sentence's words, each judged alone and added up, fall short of the target. Not in the paper.

    The discriminator lets one strong word outvote the rest ("rude and delicious"); a sum does not.
    logits: [S, V]; word_leans: [V] and kept_leans: [B], log-odds of the target; masks: [B, T]
    """
    probabilities = fill_probabilities(logits)
    rows = masks.nonzero()[:, 0]
    expected = (probabilities * word_leans).sum(1).detach()
    others = kept_leans.index_add(0, rows, expected)[rows] - expected  # [S]
    return (probabilities * functional.softplus(enough - others[:, None] - word_leans)).sum(1).mean()


def diversity_loss(logits: Tensor) -> Tensor:
    """Negative entropy of the fill distribution, averaged over all slots (Eq. 12-13).

    logits: [S, V]
    """
    mean = fill_probabilities(logits).mean(0)
    return (mean * mean.clamp(min=1e-12).log()).sum()


def consistency_loss(logits: Tensor, sources: Tensor, word_embeddings: Tensor, masks: Tensor) -> Tensor:
    """(cos(E_x, E_y) − 1) · log Πp̂ over each sentence's likeliest fills (Eq. 14).

    logits: [S, V]; sources: [S, E], the hidden words; word_embeddings: [V, E]; masks: [B, T]
    """
    log_probabilities, fills = logits.log_softmax(-1).max(-1)
    rows = masks.nonzero()[:, 0]
    membership = (rows.unique()[:, None] == rows).to(sources.dtype)  # [sentences with a mask, S]
    cosine = functional.cosine_similarity(membership @ sources, membership @ word_embeddings[fills])
    return ((cosine - 1) * (membership * log_probabilities).sum(1)).mean()


def expected_distance_loss(logits: Tensor, sources: Tensor, word_embeddings: Tensor) -> Tensor:
    """Our Eq. 14: each slot's expected cosine distance from the word that it hides.

    Being sure of a fill earns nothing here, so the filler does not collapse onto one word.
    sources: [S, E] and word_embeddings: [V, E], both of unit length
    """
    cosines = sources @ word_embeddings.T  # [S, V]
    return (fill_probabilities(logits) * (1 - cosines)).sum(1).mean()


def anchor_loss(logits: Tensor, cloze_logits: Tensor) -> Tensor:
    """KL(fills ‖ cloze model), which keeps the fills to words that fit. Not in the paper."""
    log_fills = logits.log_softmax(-1)
    return (log_fills.exp() * (log_fills - cloze_logits.log_softmax(-1))).sum(1).mean()


def styled_filling_loss(
    transfer: Tensor, diversity: Tensor, consistency: Tensor, weights: tuple[float, float, float]
) -> Tensor:
    """w₁·L_tra + w₂·L_div + w₃·L_con (Eq. 15)."""
    return weights[0] * transfer + weights[1] * diversity + weights[2] * consistency
