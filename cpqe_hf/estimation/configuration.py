from cpqe_hf.encoding.configuration import PairConfig


class CpQEConfig(PairConfig):
    """The parts of a `CpQEModel`. docs/model.md describes each field."""

    model_type = "cpqe"

    context_size: int = 32
    context_radius: int = 6
    tag_share: float = 0.85
    span_threshold: float = 0.3
