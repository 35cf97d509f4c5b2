/* The settings under which the flow engine is known to be far from the requests engine. */
#pragma once

#include "sim/spec/spec.h"

/* Appends a sentence, from g_malloc, for each doubt about each workload, at any time in the run. */
void flow_doubts_list(const Spec *spec, GPtrArray *sentences);
bool flow_doubts_exist(const Spec *spec);
