"""A trained variational autoencoder as plain arrays, so that using it needs no torch."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from mftd_fe.arrays import Floats, Indices

LATENT_SIZE = 8


@dataclass(frozen=True)
class Training:
    """The width of the hidden layers, and the schedule of Adam. Without a `batch`, each step sees every image.

    With `compress`, the encoder takes the images' principal scores, and the decoder gives only the pixels that are not
    void in all of them, nor solid in all.
    """

    width: int
    epochs: int
    learning_rate: float
    compress: bool
    batch: int | None = None
    patience: int | None = None
    divergence_weight: float = 0.5


TRAININGS = {
    "cheap": Training(width=64, epochs=240, learning_rate=0.01, compress=True),
    "published": Training(width=512, epochs=500, learning_rate=0.001, compress=False, batch=20, patience=50),
}


@dataclass(frozen=True, eq=False)
class Autoencoder:
    """Images are rows of pixels in [0, 1]. Each network is the weight and bias of a ReLU layer, then of a linear one.

    The decoder gives the `pixels` listed, and the others keep their value in `mean`. `losses` has each epoch's loss
    for the mean image, over all pixels.
    """

    mean: Floats
    encoder: list[Floats]
    decoder: list[Floats]
    pixels: Indices
    losses: Floats = field(default_factory=lambda: np.empty(0))

    def encode(self, images: Floats) -> Floats:
        """The mean of each image's latent distribution."""
        return _apply(self.encoder, images - self.mean)

    def decode(self, latents: Floats) -> Floats:
        images = np.tile(self.mean, (*latents.shape[:-1], 1))
        images[..., self.pixels] = expit(_apply(self.decoder, latents))
        return images


def _apply(network: list[Floats], inputs: Floats) -> Floats:
    hidden_weight, hidden_bias, weight, bias = network
    return np.maximum(inputs.astype(np.float32) @ hidden_weight + hidden_bias, 0) @ weight + bias
