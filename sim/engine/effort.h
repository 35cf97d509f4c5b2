/* How much simulating a spec takes. It is worked out from the spec alone, so the choice
 * of an engine is the same on every machine and for every seed. */
#pragma once

#include "sim/spec/spec.h"

/* The work, in requests and calls. Counting stops once it is over `enough`. */
double effort_in_requests(const Spec *spec, double enough);

/* The same for the requests alone, without the seconds that either engine has to play. */
double effort_of_load(const Spec *spec, double enough);

/* The same as the first, for the workloads with users, whose every request either engine follows. */
double effort_of_users(const Spec *spec, double enough);

/* How many requests flow may spend on one entry of a table. A short run of many unlike workloads gets fewer,
 * or their tables would cost more than following every request. */
int32_t effort_for_table_entry(const Spec *spec);
