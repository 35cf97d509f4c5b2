/* What the requests engine would have to do for a spec. It is worked out from the spec alone, so the choice
 * of an engine is the same on every machine and for every seed. */
#pragma once

#include "sim/spec/spec.h"

/* The work, in requests. Counting stops once it is over `enough`. */
double effort_in_requests(const Spec *spec, double enough);

/* The same for the requests alone, without the seconds that either engine has to play. */
double effort_of_load(const Spec *spec, double enough);
