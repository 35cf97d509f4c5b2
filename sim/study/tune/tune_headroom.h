/* How much more load some settings can take before the goal breaks. */
#pragma once

#include "sim/study/tune/tune_points.h"

/* The runs by which a load is judged. */
typedef struct {
    TunePass pass;
    const Trial *baseline; /* has run in that pass */
} HeadroomBasis;

/* `holds` is the verdict at today's load. The load moves away from that in growing strides until the verdict
 * changes, and the last stride is then halved. */
bool headroom_measure(const Search *search, const HeadroomBasis *basis, const Trial *trial, bool holds,
                      TuneHeadroom *headroom, GError **error);
