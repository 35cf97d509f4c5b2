/* What an object of any kind says about scaling, judged by its shape alone. Nothing here fails: a value of an
 * unexpected type says nothing. */
#pragma once

#include "sim/input/document/value.h"

/* The spec of the first pod that it describes, or NULL. */
const Value *object_pod_spec(const Value *object);

/* Whether it keeps pods running or scales its own, as a CloneSet or an InferenceService does. */
bool object_is_workload(const Value *object);

/* Its references to objects that it may scale or replace: an array that borrows maps with a `name` and
 * perhaps a `kind`. A monitor, a route or a policy that says nothing of replicas has none. */
GPtrArray *object_targets(const Value *object);

/* The `spec` of an Argo CD Application, also in an ApplicationSet, if it has selfHeal on; else NULL. */
const Value *object_self_healing_spec(const Value *object);

/* Whether any of the above applies. */
bool object_bears_on_scaling(const Value *object);

/* Whether the list has this text. */
bool list_has_text(const Value *list, const char *text);
