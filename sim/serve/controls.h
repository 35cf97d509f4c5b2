/* The playground's controls: the settings that people usually turn, each with the value that a run used. The
 * page makes a text field for any other setting. */
#pragma once

#include "sim/input/document/json.h"
#include "sim/spec/spec.h"

typedef struct {
    const Spec *written, *used; /* before and after the page's settings; ranges follow the first */
    size_t workload;
    double load_scale; /* --load-scale, which multiplies whatever a control sets */
} ControlsOf;

/* A list of `Control` (assets/types.d.ts): those that apply to the workload. */
json_t *controls_describe(const ControlsOf *of);
