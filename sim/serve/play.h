/* What one request is about: a lesson or the user's files, with the sliders applied. */
#pragma once

#include "sim/commands/commands.h"
#include "sim/input/document/json.h"
#include "sim/learn/lesson.h"

typedef struct {
    const Options *options;
    Lesson *lesson; /* NULL for the user's files */
    Inputs *inputs;
    Spec *written, *spec; /* before and after the sliders */
    Value *settings;      /* the sliders that were moved, by path */
    size_t workload;
    EngineChoice engine;
    uint64_t seed;
} Play;

bool play_open(Play *play, const Options *options, json_t *request, GError **error);
void play_clear(Play *play);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Play, play_clear)

/* The sliders as patches for the manifests, and as a shell command. Both are for the caller to free. */
char *play_yaml(const Play *play, GError **error);
char *play_command(const Play *play, TrafficEngine engine);
