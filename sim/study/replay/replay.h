/* Feeding a recording to the HPA model that runs use. Each sync starts from the recorded replicas, and the
 * recorded answers are only compared with, never read by the model. */
#pragma once

#include "sim/spec/recording.h"

typedef struct {
    TimeMs at_ms;
    SyncAnswer answer;
} ReplayedSync;

/* It does not depend on the recording staying alive. */
typedef struct {
    ReplayedSync *syncs;
    size_t sync_count;
    size_t compared;        /* syncs that had a recorded answer */
    GPtrArray *differences; /* one "file:line: ..." sentence for each sync whose answer differs */
} Replay;

Replay *replay_run(const Recording *recording);
void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)
