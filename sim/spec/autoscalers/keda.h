/* A KEDA ScaledObject. The HPA that it generates is among the workload's, with a metric for each trigger.
 * Under a formula, one trigger stands for all the external ones. */
#pragma once

#include "models/autoscalers/cron.h"
#include "models/autoscalers/hpa_spec.h"
#include "models/autoscalers/keda_handler.h"
#include "sim/spec/autoscaler.h"

typedef enum {
    KEDA_TRIGGER_RESOURCE, /* cpu or memory: only the HPA reads it */
    KEDA_TRIGGER_CRON,
    KEDA_TRIGGER_EXTERNAL,
} KedaTriggerKind;

typedef struct {
    KedaTriggerKind kind;
    size_t position;    /* in the manifest's list */
    bool connects;      /* its scaler cannot be built while the source is down */
    bool fails_on_null; /* an empty result is an error, not 0 */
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

/* Triggers, each with the metric that it would give an HPA. */
typedef struct {
    KedaTrigger *triggers;
    const HpaMetric *metrics;
    const MetricSource *sources; /* NULL until the scenario is read */
    size_t count;
} KedaTriggerList;

typedef struct {
    const char *name, *origin;
    KedaRules rules;
    KedaTrigger *triggers; /* in the order of the HPA's metrics */
    size_t trigger_count;
    const KedaFormula *formula; /* NULL if there is none, or the scenario says what the composite metric is */
    const char *formula_problem; /* why a formula cannot be evaluated; or NULL */
    KedaTriggerList terms;       /* the formula's external triggers */
    size_t composite;            /* the trigger that stands for them */
    bool paused;                 /* then it has neither an HPA nor triggers */
    bool has_paused_replicas;
    int32_t paused_replicas;
    size_t hpa_index;
    const char *rival; /* "name (file:line)" of a second ScaledObject, which KEDA refuses; or NULL */
} KedaSpec;

/* Gives the handler the rules and scalers of the workload's ScaledObject. Returns the triggers that they
 * read. */
KedaTriggerList keda_configure_handler(const WorkloadSpec *workload, KedaHandler *handler);

double keda_cron_value(const KedaTrigger *trigger, int64_t unix_s);
PresumedMetric keda_presumed_metric(const KedaTrigger *trigger);
