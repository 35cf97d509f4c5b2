/* A replay as JSON Lines: {"t", "replicas", "desiredReplicas", "conditions"} for each sync, in the shape of a
 * recording's `observed`. */
#pragma once

#include "sim/study/replay/replay.h"

/* Every line ends with a newline. The caller frees the text with g_free. */
char *replay_json_lines(const Replay *replay);
