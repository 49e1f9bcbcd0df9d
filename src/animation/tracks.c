// What each layer of an actor plays, as a function of game time.
#include "animation/actors.h"

#include <string.h>

int khora_resolve_clip(const khora_model* model, const khora_track* track) {
    for (int i = 0; track->name_hash != 0 && i < model->clip_count; i++) {
        if (khora_hash(0, model->clips[i].name, strlen(model->clips[i].name)) == track->name_hash) {
            return i;
        }
    }
    return track->wanted_index >= 0 && track->wanted_index < model->clip_count ? track->wanted_index : -1;
}

static void remove_track(khora_actor* actor, size_t place) {
    khora_track* track = &actor->tracks[place];
    memmove(track, track + 1, (--actor->track_count - place) * sizeof *track);
}

bool khora_add_track(khora_actor* actor, const khora_track* track, const khora_allocator* allocator) {
    if (!KHORA_RESERVE(allocator, actor->tracks, actor->track_capacity, actor->track_count + 1) ||
        !KHORA_RESERVE(allocator, actor->moments, actor->moment_capacity, actor->track_count + 1)) {
        return false;
    }
    khora_track* tracks = actor->tracks;
    size_t place = actor->track_count++;
    for (; place > 0 && tracks[place - 1].layer > track->layer; place--) {
        tracks[place] = tracks[place - 1];
    }
    tracks[place] = *track;

    // With too many fades at once, the oldest is cut short.
    if (place >= KHORA_TRACKS_IN_LAYER && tracks[place - KHORA_TRACKS_IN_LAYER].layer == track->layer) {
        tracks[place - KHORA_TRACKS_IN_LAYER + 1].fade = 0;
        remove_track(actor, place - KHORA_TRACKS_IN_LAYER);
    }
    return true;
}

khora_track* khora_top_track(const khora_actor* actor, int layer) {
    for (size_t i = actor != nullptr ? actor->track_count : 0; i > 0; i--) {
        if (actor->tracks[i - 1].layer == layer) {
            return &actor->tracks[i - 1];
        }
    }
    return nullptr;
}

static float fade_at(const khora_track* track, double time) {
    return track->fade > 0 ? khora_clamp((float)((time - track->fade_start) / track->fade), 0, 1) : 1;
}

bool khora_is_stop(const khora_track* track) {
    return track->wanted_index < 0 && track->name_hash == 0;
}

static bool has_effect(const khora_actor* actor, size_t place, double time) {
    const khora_track* tracks = actor->tracks;
    for (size_t later = place; later < actor->track_count && tracks[later].layer == tracks[place].layer; later++) {
        if ((later > place || khora_is_stop(&tracks[place])) && fade_at(&tracks[later], time) >= 1) {
            return false;
        }
    }
    return true;
}

void khora_prune_tracks(khora_actor* actor, double time) {
    for (size_t place = 0; place < actor->track_count;) {
        if (has_effect(actor, place, time)) {
            place++;
        } else {
            remove_track(actor, place);
        }
    }
}

double khora_track_position(const khora_track* track, double time) {
    // A fixed step may lie a little before the frame in which the clip was started.
    return track->position_at_anchor + (time > track->anchor ? time - track->anchor : 0) * track->speed;
}

float khora_track_time(const khora_track* track, const khora_clip* clip, double time) {
    double position = khora_track_position(track, time);
    if (track->once || clip->duration <= 0) {
        return khora_clamp((float)position, 0, clip->duration);
    }
    return (float)(position - floor(position / clip->duration) * clip->duration);
}

khora_mix khora_mix_at(khora_actor* actor, double time) {
    khora_moment* moments = actor->moments;
    int count = 0;
    for (size_t i = 0; i < actor->track_count; i++) {
        const khora_track* track = &actor->tracks[i];
        if (has_effect(actor, i, time)) {
            float seconds =
                track->clip >= 0 ? khora_track_time(track, &actor->rig->model->clips[track->clip], time) : 0;
            moments[count++] = (khora_moment){track->clip, track->layer, seconds, track->weight, fade_at(track, time)};
        }
    }
    return (khora_mix){.moments = moments, .moment_count = count, .rest_weights = actor->rest_weights};
}
