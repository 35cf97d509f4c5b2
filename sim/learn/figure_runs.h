/* The runs behind a lesson's figures: one for each position of each step's controls. */
#pragma once

#include "sim/learn/telling.h"

/* A list of `Step` (assets/types.d.ts). Fails if a position is refused or its outcome cannot be told, or if a
 * control's `start` is not what its step runs. It uses all cores. */
json_t *figure_runs_json(const Telling *telling, GError **error);
