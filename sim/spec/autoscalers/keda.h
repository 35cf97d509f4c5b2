/* A KEDA ScaledObject. The HPA that it generates is among the workload's, with a metric for each trigger.
 * Plain data. */
#pragma once

#include "models/autoscalers/cron.h"
#include "models/autoscalers/keda.h"
#include "sim/spec/app.h"

typedef enum {
    KEDA_TRIGGER_RESOURCE, /* cpu or memory: only the HPA reads it */
    KEDA_TRIGGER_CRON,
    KEDA_TRIGGER_EXTERNAL,
} KedaTriggerKind;

typedef struct {
    KedaTriggerKind kind;
    double activation;
    const char *activation_path; /* under the object's `spec`; NULL if it has no such field */
    bool cached;                 /* the HPA gets the value of the last poll */
    bool from_queue;             /* its scaler is known to read a queue */
    bool suggests_queue;         /* only its query or its names say so */
    MetricSource presumed;       /* what it measures unless the scenario says otherwise */
    const char *meaning;         /* the same, in words */
    const char *doubt;           /* why `presumed` is probably wrong; or NULL */
    const char *type_setting;    /* what replaces an outdated metadata.type; or NULL */
    int32_t partitions;          /* of a Kafka topic, if they cap the lag; else 0 */
    bool even_partitions;
    const char *add_on; /* the HTTP add-on's object that has yet to say what it measures; or NULL */
    CronWindow window;
    int32_t window_replicas;
} KedaTrigger;

typedef struct {
    const char *name, *origin;
    KedaRules rules;
    const KedaTrigger *triggers; /* in the order of the HPA's metrics */
    size_t trigger_count;
    bool paused; /* then it has neither an HPA nor triggers */
    bool has_paused_replicas;
    int32_t paused_replicas;
    size_t hpa_index;
    const char *rival; /* "name (file:line)" of a second ScaledObject, which KEDA refuses; or NULL */
} KedaSpec;
