/* The timed `events` of the scenario and of a policy. Each `set` is resolved here, before the run, into a
 * further version of the spec, so that a bad one fails early. */
#pragma once

#include "sim/input/documents_spec.h"

/* Fills in the events of `spec`, which was made from `documents` on `basis`. `further` is a policy's list, or
 * NULL. The documents are left as the last `set` leaves them. */
bool timed_events_read(Spec *spec, Documents *documents, const SpecBasis *basis, const Value *further,
                       GError **error);
