"""Stable Audio models with random weights, which stand in for the gated ones, and the stock call."""

import json

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, T5Config, T5EncoderModel, T5GemmaConfig, T5GemmaEncoderModel

from foleyd.daemon.engines.stable_audio import sampler
from foleyd.daemon.engines.stable_audio.loading import import_library

TINY_ENCODER = {"intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "head_dim": 8}
FULL_ENCODER = {"intermediate_size": 2048, "num_hidden_layers": 12, "num_attention_heads": 12, "head_dim": 64}


def small_config():
    """A ping-pong model of our own, so that the whole path is tested with no outside material."""
    coder = {"channels": 2, "c_mults": [1, 1], "strides": [16, 32], "use_snake": True}
    prompt = {"max_length": 96, "subfolder": "text"}
    return {
        "model_type": "diffusion_cond",
        "sample_size": 512 * 384,
        "sample_rate": 44100,
        "audio_channels": 2,
        "model": {
            "io_channels": 8,
            "pretransform": {
                "type": "autoencoder",
                "config": {
                    "encoder": {"type": "oobleck", "config": coder | {"in_channels": 2, "latent_dim": 16}},
                    "decoder": {"type": "oobleck", "config": coder | {"out_channels": 2, "latent_dim": 8}},
                    "bottleneck": {"type": "vae"},
                    "latent_dim": 8,
                    "downsampling_ratio": 512,
                    "io_channels": 2,
                },
            },
            "conditioning": {
                "cond_dim": 64,
                "configs": [
                    {"id": "prompt", "type": "t5gemma", "config": prompt},
                    {"id": "seconds_total", "type": "number", "config": {"min_val": 0, "max_val": 16}},
                ],
            },
            "diffusion": {
                "type": "dit",
                "diffusion_objective": "rf_denoiser",
                "cross_attention_cond_ids": ["prompt", "seconds_total"],
                "global_cond_ids": ["seconds_total"],
                "config": {
                    "io_channels": 8,
                    "embed_dim": 64,
                    "depth": 1,
                    "num_heads": 1,
                    "cond_token_dim": 64,
                    "global_cond_dim": 64,
                },
            },
        },
    }


def write_text_encoder(folder, conditioner, size):
    alphabet = ["<pad>", "</s>", "<unk>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({letter: number for number, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special).save_pretrained(folder)
    if conditioner["type"] == "t5":
        width = {"t5-small": 512, "t5-base": 768}[conditioner["config"]["t5_model_name"]]
        layers, heads = size["num_hidden_layers"], size["num_attention_heads"]
        config = T5Config(
            vocab_size=259,
            d_model=width,
            d_ff=size["intermediate_size"] * 3 // 2,
            num_layers=layers,
            num_heads=heads,
        )
        T5EncoderModel(config).save_pretrained(folder)
        conditioner["config"]["model_path"] = str(folder)
        return
    conditioner["config"] |= {"model_path": str(folder.parent), "subfolder": folder.name}
    half = size | {"vocab_size": 259, "hidden_size": 768, "num_key_value_heads": size["num_attention_heads"]}
    config = T5GemmaConfig(encoder=half, decoder=half, vocab_size=259, is_encoder_decoder=False)
    T5GemmaEncoderModel(config).save_pretrained(folder)


def random_model(config, folder, encoder=TINY_ENCODER):
    torch.manual_seed(0)
    library = import_library()
    for conditioner in config["model"]["conditioning"]["configs"]:
        if conditioner["id"] == "prompt":
            write_text_encoder(folder / "text", conditioner, encoder)
    model = library.create_model_from_config(config)
    # Output projections start at zero and the decoder's biases swamp its input, so prompts would not show.
    for name, weight in model.named_parameters():
        if weight.ndim > 1 and "bottleneck" not in name and not weight.any():
            torch.nn.init.normal_(weight, std=weight[0].numel() ** -0.5)
        elif name.startswith("pretransform") and name.endswith("bias"):
            torch.nn.init.zeros_(weight)
    return model.eval().requires_grad_(False)


def write_model(config, folder):
    weights = random_model(config, folder).state_dict()
    save_file({name: value.clone() for name, value in weights.items()}, folder / "model.safetensors")
    (folder / "model_config.json").write_text(json.dumps(config))
    return folder


def stock_call(model, config, prompts, seconds, seed, diffusion_steps=sampler.DIFFUSION_STEPS):
    from stable_audio_tools.inference import generation

    is_inpainting = config["model_type"].endswith("inpaint")
    settings = {"steps": sampler.FLOW_STEPS, "cfg_scale": 1, "sampler_type": "pingpong"}
    if model.diffusion_objective == "v":
        settings = {"steps": diffusion_steps, "cfg_scale": 7, "sampler_type": "dpmpp-3m-sde"}
        settings |= {"sigma_min": 0.3, "sigma_max": 500}
    with torch.inference_mode():
        audio = (
            generation.generate_diffusion_cond_inpaint
            if is_inpainting
            else generation.generate_diffusion_cond
        )(
            model,
            conditioning=[{"prompt": text, "seconds_start": 0, "seconds_total": seconds} for text in prompts],
            batch_size=len(prompts),
            sample_size=config["sample_size"],
            seed=seed,
            device=str(next(model.model.parameters()).device),
            apg_scale=0,
            **settings,
        )
    return audio[..., : seconds * model.sample_rate].float().cpu()


def without_dither(model):
    """Stable Audio 3's decoder draws noise of its own, which the two paths draw differently."""
    for layer in model.pretransform.modules():
        layer.mask_noise, layer.noise_regularize = 0, False


def difference_db(wanted, got):
    return float(10 * torch.log10(((wanted - got) ** 2).sum() / (wanted**2).sum() + 1e-20))
