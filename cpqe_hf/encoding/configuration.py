from typing import Any, ClassVar

from transformers import AutoConfig, BertConfig, PreTrainedConfig

from cpqe_hf.errors import LoadError

FORMAT_VERSION = 1


class PairConfig(PreTrainedConfig):
    """The encoder of a `PairModel`, and where a slim folder finds its weights."""

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    format_version: int = FORMAT_VERSION
    encoder_config: Any = None
    base_name: str | None = None
    base_revision: str | None = None
    slim: bool = False
    window: int = 256

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise LoadError(
                f"this model is saved in format {self.format_version}, and this release of "
                f"cpqe-hf reads up to format {FORMAT_VERSION}; upgrade cpqe-hf"
            )
        if isinstance(self.encoder_config, dict):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        self.encoder_config = self.encoder_config or BertConfig()
        super().__post_init__(**kwargs)
