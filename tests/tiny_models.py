"""Tiny random models in each layout of Stable Diffusion, and the other formats that they come in."""

import re

import diffusers
import torch
from safetensors.torch import save_file
from train_miniature import spelling_tokenizer
from transformers import CLIPTextConfig, CLIPTextModel, CLIPTextModelWithProjection


def tiny(layout, **unet_settings):
    torch.manual_seed(0)
    tokenizer = spelling_tokenizer()
    ends = {"bos_token_id": tokenizer.bos_token_id, "eos_token_id": tokenizer.eos_token_id}
    sizes = {"intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2}
    text, wider = (
        CLIPTextConfig(vocab_size=len(tokenizer), hidden_size=n, projection_dim=n, **sizes, **ends) for n in (16, 24)
    )
    extra = {
        "addition_embed_type": "text_time",
        "addition_time_embed_dim": 4,
        "projection_class_embeddings_input_dim": 48,
    }
    unet = diffusers.UNet2DConditionModel(
        sample_size=8,
        down_block_types=("CrossAttnDownBlock2D", "DownBlock2D"),
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"),
        block_out_channels=(8, 8),
        layers_per_block=1,
        norm_num_groups=2,
        attention_head_dim=2,
        cross_attention_dim=40 if layout == "xl" else 16,
        use_linear_projection=layout != "1",
        **(extra if layout == "xl" else {}),
        **unet_settings,
    )
    blocks = {"down_block_types": ["DownEncoderBlock2D"] * 2, "up_block_types": ["UpDecoderBlock2D"] * 2}
    vae = diffusers.AutoencoderKL(block_out_channels=(8, 8), norm_num_groups=2, **blocks)
    scheduler = {
        "1": diffusers.PNDMScheduler(skip_prk_steps=True, steps_offset=1),
        "2": diffusers.DDIMScheduler(prediction_type="v_prediction", clip_sample=False, steps_offset=1),
        "xl": diffusers.EulerAncestralDiscreteScheduler(),
    }[layout]
    if layout == "xl":
        encoders = CLIPTextModel(text), CLIPTextModelWithProjection(wider)
        pipe = diffusers.StableDiffusionXLPipeline(vae, *encoders, tokenizer, tokenizer, unet, scheduler)
    else:
        pipe = diffusers.StableDiffusionPipeline(
            vae, CLIPTextModel(text), tokenizer, unet, scheduler, None, None, None, False
        )
    pipe.set_progress_bar_config(disable=True)
    return pipe


_UNET = [
    (r"^time_embedding.linear_(\d)", lambda m: f"time_embed.{2 * int(m[1]) - 2}"),
    (r"^add_embedding.linear_(\d)", lambda m: f"label_emb.0.{2 * int(m[1]) - 2}"),
    (r"^conv_in", "input_blocks.0.0"),
    (r"^conv_norm_out", "out.0"),
    (r"^conv_out", "out.2"),
    (r"(resnets.\d).norm1", r"\1.in_layers.0"),
    (r"(resnets.\d).conv1", r"\1.in_layers.2"),
    (r"(resnets.\d).norm2", r"\1.out_layers.0"),
    (r"(resnets.\d).conv2", r"\1.out_layers.3"),
    (r"time_emb_proj", "emb_layers.1"),
    (r"conv_shortcut", "skip_connection"),
    (r"^down_blocks.0.downsamplers.0.conv", "input_blocks.2.0.op"),
    (r"^up_blocks.0.upsamplers.0", "output_blocks.1.1"),
    (r"^down_blocks.(\d).(r|a)\w+.0", lambda m: f"input_blocks.{2 * int(m[1]) + 1}.{int(m[2] == 'a')}"),
    (r"^up_blocks.(\d).(r|a)\w+.(\d)", lambda m: f"output_blocks.{2 * int(m[1]) + int(m[3])}.{int(m[2] == 'a')}"),
    (r"^mid_block.(r|a)\w+.(\d)", lambda m: f"middle_block.{2 * int(m[2]) + (m[1] == 'a')}"),
]
_VAE = [
    (r"conv_norm_out", "norm_out"),
    (r"down_blocks.(\d).resnets", r"down.\1.block"),
    (r"down_blocks.(\d).downsamplers.0", r"down.\1.downsample"),
    (r"up_blocks.(\d).resnets", lambda m: f"up.{1 - int(m[1])}.block"),
    (r"up_blocks.0.upsamplers.0", "up.1.upsample"),
    (r"mid_block.resnets.(\d)", lambda m: f"mid.block_{int(m[1]) + 1}"),
    (r"mid_block.attentions.0", "mid.attn_1"),
    (r"group_norm", "norm"),
    (r"to_out.0", "proj_out"),
    (r"to_([qkv])", r"\1"),
]


def _renamed(network, prefix, rules):
    for key, tensor in network.state_dict().items():
        for pattern, replacement in rules:
            key = re.sub(pattern, replacement, key)
        yield prefix + key, tensor.clone()


def _open_clip(encoder, prefix):
    rules = [
        (r"^text_model.", ""),
        (r"embeddings.position_embedding.weight", "positional_embedding"),
        (r"embeddings.token", "token"),
        (r"encoder.layers", "transformer.resblocks"),
        (r"final_layer_norm", "ln_final"),
        (r"layer_norm", "ln_"),
        (r"fc1", "c_fc"),
        (r"fc2", "c_proj"),
        (r"self_attn", "attn"),
    ]
    state = dict(_renamed(encoder, prefix, rules))
    for key in [key for key in state if ".q_proj." in key]:
        parts = [state.pop(key.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        state[key.replace("q_proj.", "in_proj_")] = torch.cat(parts)
    projection = state.pop(f"{prefix}text_projection.weight", torch.eye(16))
    return state | {f"{prefix}text_projection": projection.T.contiguous()}


def save_single_file(pipe, layout, file, **more):
    """Under the names of the original checkpoints."""
    tensors = dict(
        [*_renamed(pipe.unet, "model.diffusion_model.", _UNET), *_renamed(pipe.vae, "first_stage_model.", _VAE)]
    )
    if layout == "2":
        tensors |= _open_clip(pipe.text_encoder, "cond_stage_model.model.")
    else:
        prefix = "cond_stage_model." if layout == "1" else "conditioner.embedders.0."
        tensors |= dict(_renamed(pipe.text_encoder, f"{prefix}transformer.text_model.", [(r"^text_model.", "")]))
    if layout == "xl":
        tensors |= _open_clip(pipe.text_encoder_2, "conditioner.embedders.1.model.")
    save_file(tensors | more, file)


def kohya(lora, alpha):
    """The same change as `lora`, in kohya's names and at another alpha."""
    tensors = {}
    for name, (down, up) in lora.layers.items():
        stem = "lora_unet_" + name.replace(".", "_")
        scaled = {"lora_down.weight": down, "lora_up.weight": up * lora.rank / alpha, "alpha": torch.tensor(alpha)}
        tensors |= {f"{stem}.{ending}": tensor.contiguous() for ending, tensor in scaled.items()}
    return tensors
