/* How much more load some settings can take before the goal breaks. */
#pragma once

#include "sim/study/tune/tune_points.h"

/* `trial` has run in `search`. The load moves away from today's in growing strides until the
 * verdict changes, and the last stride is then halved. */
bool headroom_measure(const Search *search, const Trial *trial, TuneHeadroom *headroom, GError **error);
