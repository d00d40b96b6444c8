"""Training the variational autoencoder, on a GPU if there is one."""

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import logit
from torch import Tensor

from mftd_fe.arrays import Floats, Indices
from mftd_fe.evolution.autoencoder import LATENT_SIZE, Autoencoder, Training
from mftd_fe.evolution.tasks import Outcome

STEADY = 0.05  # A pixel whose values span less than this is left at its mean.


def training_task(_context: object, rng: Generator, images: Floats, training: Training) -> Outcome:
    return Outcome(autoencoder=train(images, training, rng))


def train(images: Floats, training: Training, rng: Generator) -> Autoencoder:
    """Minimise, for the mean image, the summed squared error plus the weighted KL divergence to a standard normal.

    Every random number comes from `rng`, so on a CPU the same stream gives the same result.
    """
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

    def tensor(array: Floats | Indices) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array, np.float32), device=device)

    def layer(inputs: int, outputs: int) -> list[Tensor]:
        return [tensor(rng.uniform(-1, 1, (inputs, outputs)) / np.sqrt(inputs)), tensor(np.zeros(outputs))]

    images = images.astype(np.float32)
    mean = images.mean(axis=0)
    pixels = outputs = np.arange(images.shape[1])
    features = images - mean
    if training.compress:
        pixels, outputs = _varying_pixels(images)
        axes = _principal_axes(features)
        features = features @ axes
    inputs, targets = tensor(features), tensor(images[:, pixels])
    repeats = tensor(np.bincount(outputs[outputs >= 0]))

    encoder = layer(features.shape[1], training.width) + layer(training.width, 2 * LATENT_SIZE)
    decoder = layer(LATENT_SIZE, training.width) + layer(training.width, len(pixels))
    decoder[-1] = tensor(logit(mean[pixels].clip(0.02, 0.98)))
    weights = [weight.requires_grad_() for weight in encoder + decoder]
    optimiser = torch.optim.Adam(weights, training.learning_rate, fused=True)

    def step(batch: Indices | slice) -> Tensor:
        centre, log_variance = _apply(encoder, inputs[batch]).chunk(2, dim=1)
        deviation = torch.exp(log_variance / 2)
        latents = centre + deviation * tensor(rng.standard_normal(centre.shape))
        divergence = (centre**2 + deviation**2 - log_variance - 1).sum() / 2
        decoded = _apply(decoder, latents).sigmoid_()
        error = torch.nn.functional.mse_loss(decoded, targets[batch], reduction="none").sum(dim=0) @ repeats
        loss = error + training.divergence_weight * divergence
        optimiser.zero_grad()
        (loss / len(centre)).backward()
        optimiser.step()
        return loss.detach()

    losses = []
    for epoch in range(training.epochs):
        losses.append(float(sum(step(batch) for batch in _batches(len(images), training.batch, rng))))
        if training.patience and epoch - np.argmin(losses) >= training.patience:
            break

    first, first_bias, second, second_bias, *decoding = (weight.detach().cpu().numpy() for weight in weights)
    encoding = [axes @ first if training.compress else first, first_bias]
    encoding += [second[:, :LATENT_SIZE].copy(), second_bias[:LATENT_SIZE].copy()]
    return Autoencoder(mean, encoding, decoding, outputs)


def _apply(network: list[Tensor], inputs: Tensor) -> Tensor:
    hidden_weight, hidden_bias, weight, bias = network
    return torch.addmm(bias, torch.addmm(hidden_bias, inputs, hidden_weight).relu_(), weight)


def _batches(count: int, size: int | None, rng: Generator) -> list[Indices] | list[slice]:
    return np.split(rng.permutation(count), range(size, count, size)) if size else [slice(None)]


def _varying_pixels(images: Floats) -> tuple[Indices, Indices]:
    """One pixel of each set that varies alike, and for every pixel the number of its set, or -1 if it is steady."""
    spans = np.ptp(images, axis=0)
    varying = np.flatnonzero(spans >= min(STEADY, spans.max()))
    columns = np.ascontiguousarray(np.round(images[:, varying].T / STEADY), np.uint8)
    _, first, sets = np.unique(columns.view(f"V{len(images)}").ravel(), return_index=True, return_inverse=True)
    outputs = np.full(images.shape[1], -1)
    outputs[varying] = sets
    return varying[first], outputs


def _principal_axes(centred: Floats) -> Floats:
    """Columns that take an image to its principal scores, scaled so that the first has a variance of 1."""
    variances, vectors = np.linalg.eigh((centred @ centred.T).astype(float))
    variances = np.maximum(variances, 1e-6 * variances[-1] + 1e-12)
    return centred.T @ (vectors * np.sqrt(len(centred) / (variances * variances[-1]))).astype(np.float32)
