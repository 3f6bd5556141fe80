"""A run of a BERT's layers. Shapes: B sentences, L pieces, W the width."""

from collections.abc import Callable

from torch import Tensor, nn

from amsf.backbones.bert import Backbone
from amsf.runtime.graph import SAMPLE_TEXT, Graph
from amsf.runtime.padding import run_encoder
from amsf.runtime.program import Program


def compile_layers(backbone: Backbone, bert: nn.Module, numbers: range) -> Callable[[Tensor, Tensor], Tensor]:
    """A function from states [B, L, W], and which of them are no padding [B, L], to the states after those layers."""
    layers = [bert.get_submodule(f"{backbone.family.layers}.{number}") for number in numbers]

    def convert() -> bytes:
        graph = Graph(bert, lambda: bert(backbone.text_ids(SAMPLE_TEXT)))
        states, bias = graph.input(), graph.input()
        for layer in layers:
            parts = [layer.get_submodule(path) for path in backbone.family.parts]
            states = graph.encoder_layer(states, bias, backbone.heads, parts)
        return graph.finish(states)

    # By its layers' own weights, so that networks share the layers that none has tuned.
    tuned = [weight for layer in layers for weight in layer.parameters() if id(weight) not in backbone.shared_weights]
    program = Program(f"BERT's layers {numbers.start + 1} to {numbers.stop}", backbone.digest, tuned, convert)
    return lambda states, real: run_encoder(program, states.numpy(), real.numpy())
