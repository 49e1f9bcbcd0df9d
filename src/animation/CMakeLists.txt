target_sources(khora-engine PRIVATE
    actors.c animation_agent.c bones.c framing.c playback.c pose.c posing.c rig.c
    sampling.c skinning.c skinning_lane.c tracks.c)
