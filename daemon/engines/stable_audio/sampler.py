"""The tuned path: the stock samplers' arithmetic, with a seed for each event and nothing computed twice."""

import math
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from foleyd.daemon.engines.stable_audio.blocks import Blocks
from foleyd.daemon.engines.stable_audio.graphs import Captured

FLOW_STEPS, DIFFUSION_STEPS = 8, 100
GUIDANCE, SIGMA_MIN, SIGMA_MAX = 7, 0.3, 500
_PADDING_SECONDS = 6
_MOST_PROMPTS_KEPT = 256

Inputs = dict[str, Tensor]


class _SameDither(TorchFunctionMode):
    """Stable Audio 3's decoder draws noise. Every event gets the same, so that its batch does not matter."""

    def __init__(self, batch: int, drawn: dict[tuple[int, ...], Tensor]) -> None:
        super().__init__()
        self._batch, self._drawn = batch, drawn

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not torch.randn_like:
            return func(*args, **kwargs or {})
        like = args[0]
        shape = (len(like) // self._batch, *like.shape[1:])
        if shape not in self._drawn:
            self._drawn[shape] = torch.randn(shape, generator=torch.Generator().manual_seed(0)).to(like)
        return torch.cat([self._drawn[shape]] * self._batch)


class Sampler:
    def __init__(self, model: Any, config: dict[str, Any], diffusion_steps: int = DIFFUSION_STEPS) -> None:
        self._model, self._transformer, self._diffusion_steps = model, model.model.model, diffusion_steps
        weight = next(self._transformer.parameters())
        self._device, self._dtype = weight.device, weight.dtype
        self.sample_rate: int = model.sample_rate
        self._hop: int = model.pretransform.downsampling_ratio
        self._window: int = config["sample_size"] // self._hop
        self.longest_seconds = config["sample_size"] // self.sample_rate
        self.is_flow = model.diffusion_objective != "v"
        self.is_version_3 = bool(model.mask_padding_attention)
        decoder = config["model"]["pretransform"]["config"]["decoder"]["config"]
        # Stable Audio 3 decodes latents in chunks. The older decoder looks up to 16 latents ahead.
        self._chunk: int = decoder["chunk_size"] // decoder["strides"][0] if "chunk_size" in decoder else 1
        self._margin = 2 * self._chunk if "chunk_size" in decoder else 16
        self._blocks = Blocks(self._transformer.transformer)
        self._text_encoder = model.conditioner.conditioners["prompt"].model
        self._encoder_forward = self._text_encoder.forward
        self._conditioning: dict[tuple[str, int], Inputs] = {}
        self._dither: dict[tuple[int, ...], Tensor] = {}
        self._encode = Captured(lambda **tokens: self._encoder_forward(**tokens).last_hidden_state)
        self._flow = Captured(self._flow_steps)
        self._guided = Captured(self._guided_step)
        self._decode = Captured(self._decoded)

    def forget_graphs(self) -> None:
        for captured in (self._encode, self._flow, self._guided, self._decode):
            captured.forget()

    def _latents_for(self, seconds: float) -> int:
        return min(
            math.ceil(seconds * self.sample_rate / self._hop / self._chunk) * self._chunk, self._window
        )

    @torch.inference_mode()
    def generate(self, prompts: Sequence[str], seconds: int, seeds: Sequence[int]) -> Tensor:
        """Float32 audio on the CPU, shaped (event, channel, sample)."""
        count = len(prompts)
        # Each batch size needs a graph of its own, so only powers of two are used.
        spare = (1 << (count - 1).bit_length()) - count if self._device.type == "cuda" else 0
        prompts, seeds = [*prompts, *[prompts[0]] * spare], [*seeds, *[seeds[0]] * spare]
        length = self._latents_for(seconds + _PADDING_SECONDS) if self.is_version_3 else self._window
        generators = [torch.Generator(self._device).manual_seed(seed) for seed in seeds]
        inputs = self._inputs(prompts, seconds, length)
        latents = (self._sample_flow if self.is_flow else self._sample_diffusion)(
            inputs, generators, seconds, length
        )
        needed = latents[..., : self._latents_for(seconds) + self._margin].to(self._dtype)
        return self._decode(latents=needed)[:count, :, : seconds * self.sample_rate].float().cpu()

    def _inputs(self, prompts: Sequence[str], seconds: int, length: int) -> Inputs:
        model, kept = self._model, self._conditioning
        if len(kept) > _MOST_PROMPTS_KEPT:
            kept.clear()
        if new := [prompt for prompt in dict.fromkeys(prompts) if (prompt, seconds) not in kept]:
            asked = [{"prompt": prompt, "seconds_start": 0, "seconds_total": seconds} for prompt in new]
            with patch.object(self._text_encoder, "forward", self._encoded):
                tensors = model.conditioner(asked, self._device)
            nothing = torch.zeros(len(new), model.io_channels, length, device=self._device)
            given = model.get_conditioning_inputs(
                tensors | {"inpaint_mask": [nothing[:, :1]], "inpaint_masked_input": [nothing]}
            )
            names = {
                "cross_attn_cond": "cross_attn_cond",
                "global_cond": "global_embed",
                "local_add_cond": "local_add_cond",
            }
            for row, prompt in enumerate(new):
                kept[prompt, seconds] = {
                    ours: given[name][row].to(self._dtype)
                    for name, ours in names.items()
                    if given.get(name) is not None
                }
        return {
            name: torch.stack([kept[prompt, seconds][name] for prompt in prompts])
            for name in kept[prompts[0], seconds]
        }

    def _encoded(self, **tokens: Tensor) -> Any:
        """A batch of prompts keeps the GPU busy. One does not, so it has a graph."""
        if len(tokens["input_ids"]) > 1:
            return self._encoder_forward(**tokens)
        return {"last_hidden_state": self._encode(**tokens)}

    def _noise(self, generators: Sequence[torch.Generator], length: int) -> Tensor:
        shape = (self._model.io_channels, length)
        return torch.stack([torch.randn(shape, generator=one, device=self._device) for one in generators]).to(
            self._dtype
        )

    def _sample_flow(
        self, inputs: Inputs, generators: list[torch.Generator], seconds: int, length: int
    ) -> Tensor:
        from stable_audio_tools.inference.sampling import build_schedule

        model, sounding = self._model, math.ceil(seconds * self.sample_rate / self._hop)
        effective = torch.tensor([sounding]) if model.use_effective_length_for_schedule else None
        times = build_schedule(FLOW_STEPS, 1.0, model.sampling_dist_shift, effective, length).flatten()
        if self.is_version_3:
            valid = (
                torch.arange(length, device=self._device)
                < sounding + _PADDING_SECONDS * self.sample_rate // self._hop
            )
            inputs = inputs | {"padding_mask": valid.expand(len(generators), -1)}
        noise = torch.stack([self._noise(generators, length) for _ in range(FLOW_STEPS + 1)])
        return self._flow(noise=noise, times=times.to(self._device, self._dtype), **inputs)

    def _flow_steps(self, noise: Tensor, times: Tensor, **inputs: Tensor) -> Tensor:
        """Ping-pong sampling. The public `forward` reads tensors on the host, so cannot be captured."""
        x = noise[0]
        with self._blocks.conditioned_once():
            for step in range(FLOW_STEPS):
                now, after = times[step], times[step + 1]
                velocity = self._transformer._forward(
                    x, now.float().expand(len(x)), use_checkpointing=False, **inputs
                )
                x = (1 - after) * (x - now * velocity) + after * noise[step + 1]
        return x

    def _sample_diffusion(
        self, inputs: Inputs, generators: list[torch.Generator], seconds: int, length: int
    ) -> Tensor:
        from stable_audio_tools.inference.k_diffusion import external, sampling

        sigmas = sampling.get_sigmas_polyexponential(
            self._diffusion_steps, SIGMA_MIN, SIGMA_MAX, 1.0, device=self._device
        )
        x = self._noise(generators, length) * sigmas[0]
        seeds = [int(torch.randint(2**63 - 1, [], generator=one, device=self._device)) for one in generators]
        trees = [sampling.BrownianTreeNoiseSampler(x[:1], sigmas[-2], sigmas[0], seed) for seed in seeds]
        unprompted = inputs | {"cross_attn_cond": torch.zeros_like(inputs["cross_attn_cond"])}
        both = {name: torch.cat([value, unprompted[name]]) for name, value in inputs.items()}
        denoiser = external.VDenoiser(lambda x, t: self._guided(x=x.to(self._dtype), t=t.float(), **both))
        sampled: Tensor = sampling.sample_dpmpp_3m_sde(
            denoiser,
            x,
            sigmas,
            disable=True,
            noise_sampler=lambda *span: torch.cat([tree(*span) for tree in trees]),
        )
        return sampled

    def _guided_step(self, x: Tensor, t: Tensor, **both: Tensor) -> Tensor:
        with self._blocks.conditioned_once():
            output: Tensor = self._transformer._forward(
                torch.cat([x, x]), torch.cat([t, t]), use_checkpointing=False, **both
            )
        prompted, unprompted = output.float().chunk(2)
        return unprompted + GUIDANCE * (prompted - unprompted)

    def _decoded(self, latents: Tensor) -> Tensor:
        pretransform = self._model.pretransform
        with _SameDither(len(latents), self._dither):
            decoded: Tensor = pretransform.model.decode(latents * pretransform.scale)
        return decoded
