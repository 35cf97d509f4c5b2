/* The calls that manifests suggest: a container's environment or arguments name a Service, a database or a
 * cache. They are guesses, and form a graph that a scenario accepts. Nothing of a value is kept, as it may be
 * a secret. */
#pragma once

#include "sim/input/documents.h"

typedef struct {
    size_t caller;
    size_t callee;      /* a workload's index, or the count of workloads plus a dependency's */
    double per_request; /* under 1 if the Service selects several workloads */
    char *source;       /* the variable, "args" or "command" */
    bool left_out;      /* it would close a cycle, or pass a limit */
} CallHint;

typedef struct {
    const Spec *spec;
    GArray *calls;           /* of CallHint, by caller */
    GPtrArray *dependencies; /* their names, which come from the scheme of the URL */
} CallHints;

/* `objects` lists all that `documents` was made of, ConfigMaps included. It borrows `spec`. */
CallHints *call_hints_find(const Spec *spec, const Documents *documents, const Value *objects);
void call_hints_free(CallHints *hints);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallHints, call_hints_free)

const char *call_hints_name(const CallHints *hints, size_t callee);
bool call_hints_has_caller(const CallHints *hints, size_t workload);
bool call_hints_has_callee(const CallHints *hints, size_t workload);
