/* KEDA's scale handler, as of v2.20: it reads a ScaledObject's triggers at each poll and whenever the HPA
 * asks, and keeps the caches and failure counts that both share. Pure: time and readings come in. */
#pragma once

#include <glib.h>

#include "models/autoscalers/keda.h"
#include "models/autoscalers/keda_formula.h"

/* What the handler knows of a trigger, or of the composite metric. */
typedef struct {
    bool resource; /* cpu or memory, which it never reads */
    double threshold, activation;
    bool value_target; /* else AverageValue */
    bool cached;
    bool connects; /* it cannot be built while its source is down */
    int32_t partitions;
    bool even_partitions;
} KedaScaler;

/* The last read of one of them. */
typedef struct {
    double raw;   /* NAN if it failed */
    double value; /* what KEDA makes of that; NAN for an error or nil */
    KedaActivity activity;
    int64_t failures; /* in a row */
    bool cached;
    int32_t wanted, sharers; /* in fallback */
} KedaReading;

typedef struct {
    double (*read)(void *context, size_t scaler); /* NAN if the source does not answer */
    void *context;
    TimeMs now_ms;
    int32_t replicas, ready;
} KedaInput;

typedef struct {
    KedaRules rules;
    const KedaFormula *formula; /* over all scalers, or NULL; it must outlive its use */
    KedaScaler composite;
    GArray *scalers; /* of KedaScaler */
    GArray *records; /* private, by scaler */
    KedaReading composite_reading;
    KedaState state;
    bool cleared;   /* an error has dropped the scalers */
    bool unbuilt;   /* the last poll or read could not build them again */
    bool own_copy;  /* a read built them, so reads count failures on a copy of the status */
    bool is_active; /* at the last poll that was not cut short */
} KedaHandler;

/* Its owner fills in the first four fields, and may change them between calls. */
KedaHandler *keda_handler_new(void);
void keda_handler_free(KedaHandler *handler);

KedaDecision keda_handler_poll(KedaHandler *handler, const KedaInput *input);

/* What the HPA is told of a scaler, or under a formula of all of them; NAN for an error. */
double keda_handler_serve(KedaHandler *handler, const KedaInput *input, size_t scaler);

const KedaReading *keda_handler_reading(const KedaHandler *handler, size_t scaler);

/* The count in the ScaledObject's status. */
int64_t keda_handler_failures(const KedaHandler *handler, size_t scaler);

bool keda_handler_falls_back(const KedaHandler *handler);
