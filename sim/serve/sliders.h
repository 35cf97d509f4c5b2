/* The settings that the playground can change. A request names a row of this table and gives a number, so no
 * setting path or expression ever comes from the network. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/spec/spec.h"

/* The sliders that apply to a workload (an index), each with its range and the value that the spec has. */
json_t *sliders_describe(const Spec *spec, size_t workload);

/* A map of setting paths from `moved`, an object of slider names and numbers, which may be NULL. */
Value *sliders_read(json_t *moved, const Spec *spec, size_t workload, GError **error);
