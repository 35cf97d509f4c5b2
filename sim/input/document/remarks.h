/* Assumptions that hold for several subjects, such as workloads, said once for all of them: however many
 * there are, the list stays short. */
#pragma once

#include "sim/spec/spec.h"

typedef struct Remarks Remarks;

Remarks *remarks_new(void);
void remarks_free(Remarks *remarks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remarks, remarks_free)

/* Both strings must outlive `remarks`. */
void remarks_add(Remarks *remarks, const char *subject, const char *text);

/* Lists "a, b and 3 more: `lead`text, text." for each set of subjects. */
void remarks_assume(const Remarks *remarks, Spec *spec, AssumptionWeight weight, const char *lead);
