"""Training the variational autoencoder, on a GPU if there is one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from scipy.special import logit
from torch import Tensor
from torch.optim.adam import adam

from mftd_fe.arrays import Floats, Indices
from mftd_fe.evolution.autoencoder import LATENT_SIZE, Autoencoder, Training
from mftd_fe.evolution.tasks import Outcome

DECIDED = 0.2  # A pixel that is this near to 0 in every image, or to 1, is left at its mean.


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
    pixels: Indices = np.arange(images.shape[1])
    features = images - mean
    if training.compress:
        pixels = _undecided_pixels(images)
        axes = _principal_axes(features)
        features = features @ axes
    inputs, targets = tensor(features), tensor(images[:, pixels])

    encoder = layer(features.shape[1], training.width) + layer(training.width, 2 * LATENT_SIZE)
    decoder = layer(LATENT_SIZE, training.width) + layer(training.width, len(pixels))
    decoder[-1] = tensor(logit(mean[pixels].clip(0.02, 0.98)))
    weights = [weight.requires_grad_() for weight in encoder + decoder]
    descend = _adam(weights, training.learning_rate)

    def step(batch: Indices | slice) -> Tensor:
        centre, log_variance = _apply(encoder, inputs[batch]).chunk(2, dim=1)
        deviation = torch.exp(log_variance / 2)
        latents = centre + deviation * tensor(rng.standard_normal(centre.shape))
        divergence = (centre**2 + deviation**2 - log_variance - 1).sum() / 2
        error = _SquaredError.apply(_apply(decoder, latents), targets[batch])
        loss = error + training.divergence_weight * divergence
        descend(torch.autograd.grad(loss / len(centre), weights))
        return loss.detach()

    losses = []
    for epoch in range(training.epochs):
        losses.append(float(sum(step(batch) for batch in _batches(len(images), training.batch, rng))))
        if training.patience and epoch - np.argmin(losses) >= training.patience:
            break

    first, first_bias, second, second_bias, *decoding = (weight.detach().cpu().numpy() for weight in weights)
    encoding = [axes @ first if training.compress else first, first_bias]
    encoding += [second[:, :LATENT_SIZE].copy(), second_bias[:LATENT_SIZE].copy()]
    # No weight can change the error of the other pixels. With it, the losses of all trainings compare.
    undecoded = np.delete(images.var(axis=0), pixels).sum()
    return Autoencoder(mean, encoding, decoding, pixels, np.divide(losses, len(images)) + undecoded)


class _SquaredError(torch.autograd.Function):
    """sum((sigmoid(logits) - targets)^2), which overwrites the logits. It takes about half of autograd's time."""

    @staticmethod
    def forward(context: Any, logits: Tensor, targets: Tensor) -> Tensor:
        decoded = logits.detach().sigmoid_()
        errors = decoded - targets
        context.half_slopes = decoded.addcmul_(decoded, decoded, value=-1).mul_(errors)
        return torch.dot(errors.ravel(), errors.ravel())

    @staticmethod
    def backward(context: Any, *weights: Tensor) -> tuple[Tensor, None]:
        return context.half_slopes.mul_(2 * weights[0]), None


def _adam(weights: list[Tensor], rate: float) -> Callable[[Sequence[Tensor]], None]:
    """Steps by torch's default settings. Its class `Adam` would load the compiler, which takes seconds."""
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    counts = [weight.new_zeros(()) for weight in weights]
    settings: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0, "lr": rate}

    def descend(slopes: Sequence[Tensor]) -> None:
        # The fused step pairs entries by their place in memory.
        dense = [slope.contiguous() for slope in slopes]
        with torch.no_grad():
            adam(weights, dense, means, squares, [], counts, fused=True, amsgrad=False, maximize=False, **settings)

    return descend


def _apply(network: list[Tensor], inputs: Tensor) -> Tensor:
    hidden_weight, hidden_bias, weight, bias = network
    return torch.addmm(bias, torch.addmm(hidden_bias, inputs, hidden_weight).relu_(), weight)


def _batches(count: int, size: int | None, rng: Generator) -> list[Indices] | list[slice]:
    return np.split(rng.permutation(count), range(size, count, size)) if size else [slice(None)]


def _undecided_pixels(images: Floats) -> Indices:
    return np.flatnonzero((images.max(axis=0) > DECIDED) & (images.min(axis=0) < 1 - DECIDED))


def _principal_axes(centred: Floats) -> Floats:
    """Columns that take an image to its principal scores, scaled so that the first has a variance of 1."""
    variances, vectors = np.linalg.eigh((centred @ centred.T).astype(float))
    variances = np.maximum(variances, 1e-6 * variances[-1] + 1e-12)
    return centred.T @ (vectors * np.sqrt(len(centred) / (variances * variances[-1]))).astype(np.float32)
