target_sources(khora-engine PRIVATE
    clusters.c effects.c forward_plus.c frame.c levels.c lighting.c lights.c lines.c lit_forward.c render_agent.c
    simple_unlit.c targets.c)
khora_embed_shaders(khora-engine render
    antialias.wgsl background.wgsl blur.wgsl brdf.wgsl effect.wgsl environment.wgsl forward.wgsl frame.wgsl
    lighting.wgsl lights.wgsl lines.wgsl occlusion.wgsl shadows.wgsl tone.wgsl unlit.wgsl upscale.wgsl)
