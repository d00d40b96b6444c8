"""Stand-ins for the VAE, by which a study can tell what it adds."""

import numpy as np
from numpy.random import Generator

from mftd_fe.arrays import Floats
from mftd_fe.evolution.autoencoder import LATENT_SIZE, Autoencoder, Training
from mftd_fe.evolution.tasks import Outcome

CONTROLS = {"pca": f"{__name__}:principal_components", "blend": f"{__name__}:pixels"}
"""The tasks that take the place of training, by the value of `search.vae` or `search.crossover` that asks for one."""


class PrincipalComponents(Autoencoder):
    """Each network is one matrix. The latent variables are scores with a variance of 1, as the VAE's prior has."""

    def encode(self, images: Floats) -> Floats:
        return (images - self.mean) @ self.encoder[0]

    def decode(self, latents: Floats) -> Floats:
        return np.clip(self.mean + latents @ self.decoder[0], 0, 1)


class Pixels(Autoencoder):
    """No latent space: crossover works on the images themselves."""

    def encode(self, images: Floats) -> Floats:
        return images

    def decode(self, latents: Floats) -> Floats:
        return latents


def principal_components(_context: object, rng: Generator, images: Floats, training: Training) -> Outcome:
    mean = images.mean(axis=0)
    _, lengths, axes = np.linalg.svd(images - mean, full_matrices=False)
    # Few images, or equal ones, have components without variance, and those must not be scaled up.
    deviations = np.maximum(lengths[:LATENT_SIZE, None] / len(images) ** 0.5, 1e-3)
    encoder, decoder = (axes[:LATENT_SIZE] / deviations).T, axes[:LATENT_SIZE] * deviations
    return Outcome(autoencoder=PrincipalComponents(mean, [encoder], [decoder], np.arange(len(mean))))


def pixels(_context: object, rng: Generator, images: Floats, training: Training) -> Outcome:
    return Outcome(autoencoder=Pixels(images.mean(axis=0), [], [], np.arange(images.shape[1])))
