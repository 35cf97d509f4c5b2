/* What one request is about: the user's files, dropped ones or a step of a lesson, under the page's settings.
 *
 * A request is `Request` of assets/types.d.ts. Its settings are plain YAML and never a script or a file's
 * name, so neither a link nor another user of the machine can make the server read a file. */
#pragma once

#include "sim/serve/site.h"
#include "sim/serve/uploads.h"

typedef struct {
    const Site *site;
    InputOptions options;   /* as a command would name the inputs; borrowed */
    Lesson *lesson;         /* or NULL */
    const LessonStep *step; /* of that */
    Inputs *inputs;
    Value *settings;      /* the page's, by path */
    Value *all_settings;  /* after those of the lesson's step */
    Policy policy;        /* with those */
    Spec *written, *spec; /* before and after the page's settings */
    size_t workload;
    EngineChoice engine;
    uint64_t seed;
} Play;

/* With dropped manifests, the working folder becomes theirs. */
bool play_open(Play *play, const Site *site, const json_t *request, const Unpacked *dropped, GError **error);
void play_clear(Play *play);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Play, play_clear)
