"""Loads the model for search by meaning, which the `semantic` extra brings."""

import os
from functools import cache

from hive_lsp.errors import UserError
from hive_lsp.features.recall.index.semantic import Embedder
from hive_lsp.repo.user_config import load_user_config

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_FOLDER_MODEL = "hive-lsp/folder"


def load_embedder() -> Embedder:
    config = load_user_config()
    name = config.semantic_model or DEFAULT_MODEL
    folder = os.path.join(os.path.dirname(config.path), os.path.expanduser(name))
    return _load(folder if os.path.isdir(folder) else name)


@cache
def _load(name: str) -> Embedder:
    """`name` is one of fastembed's models, or a Hugging Face repository or a folder with `onnx/model.onnx`."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    from platformdirs import user_cache_dir

    folder = name if os.path.isdir(name) else None
    known_as = _FOLDER_MODEL if folder else name
    if all(model["model"].lower() != known_as.lower() for model in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(known_as, PoolingType.MEAN, True, ModelSource(hf=known_as), dim=384)
    try:
        model = TextEmbedding(known_as, os.path.join(user_cache_dir("hive-lsp"), "models"), specific_model_path=folder)
    except Exception as error:  # the hub's client and the ONNX runtime each have their own
        raise UserError(
            f"the model {name} cannot be loaded ({error}); it is downloaded on first use, so check the network,"
            f" or set `semantic_model` to a folder in {load_user_config().path}"
        ) from None
    return Embedder(name, lambda texts: model.embed(texts, batch_size=16))
