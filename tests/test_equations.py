"""Each of the paper's equations against values worked out by hand."""

from math import e, log

import pytest
import torch
from torch import tensor

from amsf.paper import losses
from amsf.paper.discriminator import gated_embeddings, style_log_probabilities
from amsf.paper.filler import fill_probabilities
from amsf.paper.gate import gate_logits, mean_state


def close(actual, expected):
    torch.testing.assert_close(actual, tensor(expected, dtype=actual.dtype), atol=1e-5, rtol=0)


def test_eq1_gate_is_the_sigmoid_of_each_state_against_their_mean():
    states = tensor([[[1.0, 0.0], [-3.0, 2.0], [9.0, 9.0]]])
    mean = mean_state(states, tensor([[True, True, False]]))
    close(mean, [[-1.0, 1.0]])
    close(gate_logits(states, mean).sigmoid()[0, :2], [1 / (1 + e), 1 / (1 + e**-5)])


@pytest.mark.parametrize(("alpha", "printed", "ceiling"), [(0.1, 2.0, 1.0), (0.3, 0.0, 0.0), (0.8, 5.0, 0.0)])
def test_eq2_printed_demands_its_masks_and_ours_only_limits_them(alpha, printed, ceiling):
    # Five words and a padded place; 1.5 masks in all; λ = 2.
    arguments = tensor([[1.0, 0.5, 0.0, 1.0, 1.0, 1.0]]), tensor([5]), tensor([alpha]), 2.0
    close(losses.gate_budget_loss(*arguments), printed)
    close(losses.gate_ceiling_loss(*arguments), ceiling)


def test_eq3_scales_each_embedding_by_its_gate():
    close(gated_embeddings(tensor([[[2.0, 4.0], [6.0, 8.0]]]), tensor([[0.5, 0.0]])), [[[1.0, 2.0], [0.0, 0.0]]])


def test_eq4_is_a_softmax_over_a_linear_map():
    log_probabilities = style_log_probabilities(
        tensor([[1.0, 2.0]]), tensor([[2.0, -1.0], [0.0, 0.0]]), tensor([0, log(3)])
    )
    close(log_probabilities.exp(), [[0.25, 0.75]])


def test_eq5_is_the_mean_surprise_at_the_true_style():
    close(losses.discriminator_loss(tensor([[0.25, 0.75], [0.5, 0.5]]).log(), tensor([0, 1])), 1.5 * log(2))


def test_eq6_rewards_the_discriminators_loss():
    close(losses.adversarial_loss(tensor(3.0), tensor(5.0), discriminator_weight=2.0, gate_weight=0.6), -3.0)


def test_our_eq6_pays_for_evidence_less_the_price():
    # Masked with probability 1/2 and 1/4.
    value = losses.concealment(tensor([[0.0, log(3)]]), tensor([[3.0, 0.0]]), tensor([1.0]), temperature=0.1)
    close(value, 0.5 * 2 - 0.25 + 0.1 * (log(2) + 0.25 * log(4) + 0.75 * log(4 / 3)))


def test_our_eq6_is_greatest_where_its_docstring_says():
    logits = tensor([[(1.0 - 1.2) / 0.1]], requires_grad=True)
    losses.concealment(logits, tensor([[1.2]]), tensor([1.0]), temperature=0.1).backward()
    close(logits.grad, [[0.0]])


def test_eq7_and_its_cross_entropy():
    logits = tensor([[1.0, 2.0, 5.0]]).log()
    close(fill_probabilities(logits), [[0.125, 0.25, 0.625]])
    close(losses.cloze_loss(logits, tensor([1])), log(4))


def test_eq8_keeps_unmasked_words():
    filled = losses.with_fills(
        tensor([[[1.0], [2.0]], [[3.0], [4.0]]]), tensor([[False, True], [True, False]]), tensor([[8.0], [9.0]])
    )
    close(filled, [[[1.0], [8.0]], [[9.0], [4.0]]])


def test_eq9_sharpens():
    close(losses.sharpened_probabilities(tensor([[1.0, 3.0]]).log(), beta=0.5), [[0.1, 0.9]])


def test_eq10_is_the_expected_embedding():
    close(losses.expected_embeddings(tensor([[0.1, 0.9]]), tensor([[10.0, 0.0], [0.0, 20.0]])), [[1.0, 18.0]])


def test_eq11_is_the_surprise_at_the_target():
    close(losses.transfer_loss(tensor([[0.75, 0.25], [0.5, 0.5]]).log(), target=1), 1.5 * log(2))


def test_eq12_13_take_the_entropy_of_the_mean_not_the_mean_entropy():
    close(losses.diversity_loss(tensor([[0.9, 0.1], [0.1, 0.9]]).log()), -log(2))
    close(losses.diversity_loss(tensor([[0.0, -1e4], [0.0, -1e4]])), 0.0)


def test_eq14_as_printed():
    # One sentence with two slots, and one with none. Both slots choose word 1; the sources average (1, 1) / 2.
    logits, words = tensor([[0.2, 0.8], [0.4, 0.6]]).log(), torch.eye(2)
    value = losses.consistency_loss(logits, torch.eye(2), words, tensor([[True, True], [False, False]]))
    close(value, (0.5**0.5 - 1) * log(0.8 * 0.6))


def test_our_eq14_is_the_expected_distance():
    words = tensor([[1.0, 0.0], [0.6, 0.8], [-1.0, 0.0]])
    close(losses.expected_distance_loss(tensor([[0.5, 0.25, 0.25]]).log(), words[:1], words), 0.25 * 0.4 + 0.25 * 2)


def test_the_anchor_is_the_divergence_from_the_cloze_model():
    close(losses.anchor_loss(tensor([[0.5, 0.5]]).log(), tensor([[0.25, 0.75]]).log()), 0.5 * log(2) + 0.5 * log(2 / 3))


def test_the_tally_is_each_fills_expected_shortfall():
    # One slot, two equally likely words that lean 0 and 2, and kept words that lean 1: short of 3 by 2 and by 0.
    loss = losses.tally_loss(tensor([[0.0, 0.0]]), tensor([0.0, 2.0]), tensor([1.0]), tensor([[False, True]]), 3.0)
    assert loss.item() == pytest.approx((log(1 + e**2) + log(2)) / 2)


def test_eq15_weighs_the_three_losses():
    close(losses.styled_filling_loss(tensor(2.0), tensor(-10.0), tensor(4.0), (1.0, 0.3, 1.5)), 5.0)
