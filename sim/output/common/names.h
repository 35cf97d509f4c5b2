/* What results call the values of enums. The keys are part of the public interface. */
#pragma once

#include "sim/study/stats.h"

typedef struct {
    const char *key;    /* in JSON */
    const char *phrase; /* after a number of requests */
} FailureName;

extern const FailureName FAILURE_NAMES[FAILURE_KINDS];

extern const char *const ENGINE_CHOICES[]; /* by EngineChoice; it ends with NULL */

const char *engine_name(TrafficEngine engine);
const char *change_name(Change change);
