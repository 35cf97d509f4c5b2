/* Where the lag went. An episode lasts from when the ready pods are too few for the load until they catch up;
 * a surplus, from when fewer pods would do until they are gone. Each of its seconds is put down to the one
 * stage that held it up, so the stages sum to the lag. Plain data. */
#pragma once

#include <stdbool.h>

#include "sim/spec/stage.h"

typedef enum {
    EPISODE_CAUGHT_UP,
    EPISODE_LOAD_MOVED, /* the load went back before the pods changed */
    EPISODE_UNFINISHED, /* the run ended first */
} EpisodeEnd;

typedef struct {
    const char *workload;
    bool surplus; /* a late scale-down */
    EpisodeEnd end;
    double start_s, lag_s;
    double stage_s[STAGE_KINDS];
    int ready_before, ready_after;
    int needed; /* the most pods that the load called for; of a surplus, the fewest */
    double requests, failed;
    double slow, slow_over_s; /* the requests that took longer than that */
    double spare_pod_s;       /* of a surplus */
} Episode;

Stage episode_longest_stage(const Episode *episode);

/* By failed requests, then slow ones, then lag; of a surplus, by spare pod time. */
bool episode_is_worse(const Episode *episode, const Episode *than);
