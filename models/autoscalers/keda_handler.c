/* The rules are those of pkg/scaling/scale_handler.go, pkg/scaling/modifiers and pkg/fallback. */
#include "models/autoscalers/keda_handler.h"

#include <math.h>

typedef struct {
    KedaReading reading;
    int64_t failures, copied_failures;
    bool has_cached;
    KedaReading cached;
} Record;

KedaHandler *keda_handler_new(void)
{
    KedaHandler *handler = g_new0(KedaHandler, 1);
    handler->scalers = g_array_new(FALSE, TRUE, sizeof(KedaScaler));
    handler->records = g_array_new(FALSE, TRUE, sizeof(Record));
    return handler;
}

void keda_handler_free(KedaHandler *handler)
{
    g_array_unref(handler->scalers);
    g_array_unref(handler->records);
    g_free(handler);
}

static const KedaScaler *scaler_at(const KedaHandler *handler, size_t index)
{
    return &g_array_index(handler->scalers, KedaScaler, index);
}

static Record *record_at(const KedaHandler *handler, size_t index)
{
    return &g_array_index(handler->records, Record, index);
}

static void copy_status(KedaHandler *handler)
{
    for (size_t i = 0; i < handler->records->len; i++) {
        record_at(handler, i)->copied_failures = record_at(handler, i)->failures;
    }
}

/* One scaler that cannot connect keeps all from being built. */
static bool build(KedaHandler *handler, const KedaInput *input, bool for_hpa)
{
    g_array_set_size(handler->records, handler->scalers->len);
    handler->unbuilt = false;
    for (size_t i = 0; handler->cleared && i < handler->scalers->len; i++) {
        handler->unbuilt |= scaler_at(handler, i)->connects && isnan(input->read(input->context, i));
    }
    if (handler->cleared && !handler->unbuilt) {
        handler->cleared = false;
        handler->own_copy = for_hpa;
        copy_status(handler);
    }
    return !handler->unbuilt;
}

static void clear(KedaHandler *handler)
{
    handler->cleared = true;
    for (size_t i = 0; i < handler->records->len; i++) {
        record_at(handler, i)->has_cached = false;
    }
}

/* A copy is written back, and refreshed, only when it changes. */
static int64_t count_failure(KedaHandler *handler, size_t index, bool failed, bool for_hpa)
{
    Record *record = record_at(handler, index);
    const bool on_copy = for_hpa && handler->own_copy;
    const int64_t before = on_copy ? record->copied_failures : record->failures;
    const int64_t after = failed ? before + 1 : 0;
    if (after != before) {
        record->failures = after;
        if (on_copy) {
            copy_status(handler);
        }
    }
    return after;
}

/* Go's conversion to an integer, which on amd64 turns all that is out of range into the lowest. */
static double truncate_to_milli(double value)
{
    return (fabs(value * 1000) < 0x1p63 ? trunc(value * 1000) : -0x1p63) / 1000;
}

static KedaReading read_source(const KedaScaler *scaler, double raw)
{
    if (isnan(raw)) {
        return (KedaReading){.raw = NAN, .value = NAN, .activity = KEDA_FAILED};
    }
    const double value = scaler->partitions > 0 ? keda_kafka_lag(raw, scaler->threshold, scaler->partitions,
                                                                 scaler->even_partitions)
                                                : raw;
    return (KedaReading){.raw = raw,
                         .value = isfinite(value) ? round(fmax(value, 0) * 1000) / 1000 : 0,
                         .activity = raw > scaler->activation ? KEDA_ACTIVE : KEDA_INACTIVE};
}

static void fall_back(const KedaHandler *handler, const KedaInput *input, size_t index, KedaReading *reading)
{
    const KedaFallback *fallback = &handler->rules.fallback;
    if (fallback->behavior == KEDA_FALLBACK_FORMULA) {
        reading->activity = KEDA_NIL;
        return;
    }
    const KedaScaler *target = handler->formula ? &handler->composite : scaler_at(handler, index);
    reading->wanted = keda_fallback_replicas(fallback, input->replicas);
    reading->sharers = target->value_target ? input->ready : 1;
    if (reading->sharers > 0) {
        reading->activity = KEDA_IN_FALLBACK;
        reading->value =
            truncate_to_milli(keda_fallback_value(target->threshold, reading->wanted, reading->sharers));
    }
}

static const KedaReading *read_scaler(KedaHandler *handler, const KedaInput *input, size_t index,
                                      bool for_hpa)
{
    Record *record = record_at(handler, index);
    const bool cached = for_hpa && record->has_cached && scaler_at(handler, index)->cached;
    KedaReading *reading = &record->reading;
    *reading =
        cached ? record->cached : read_source(scaler_at(handler, index), input->read(input->context, index));
    reading->cached = cached;
    const bool failed = reading->activity == KEDA_FAILED;
    reading->failures = count_failure(handler, index, failed, for_hpa);
    if (failed && keda_in_fallback(&handler->rules.fallback, reading->failures)) {
        fall_back(handler, input, index, reading);
    }
    return reading;
}

/* One trigger in fallback stands for the whole formula. */
static KedaReading compose(const KedaHandler *handler, bool error)
{
    g_autofree double *values = g_new(double, handler->scalers->len);
    for (size_t i = 0; i < handler->scalers->len; i++) {
        const KedaReading *reading = &record_at(handler, i)->reading;
        if (reading->activity == KEDA_IN_FALLBACK) {
            return *reading;
        }
        values[i] = reading->value;
    }
    bool is_nil = false;
    double value = error ? NAN : keda_formula_evaluate(handler->formula, values, &is_nil);
    if (is_nil && handler->rules.fallback.enabled) {
        value = handler->rules.fallback.replicas * handler->composite.threshold;
    }
    if (isnan(value)) {
        return (KedaReading){.raw = NAN, .value = NAN, .activity = KEDA_FAILED};
    }
    const double served = truncate_to_milli(value);
    return (KedaReading){.raw = value,
                         .value = served,
                         .activity = served > handler->composite.activation ? KEDA_ACTIVE : KEDA_INACTIVE};
}

static KedaPoll read_scalers(KedaHandler *handler, const KedaInput *input, size_t first, size_t end,
                             bool for_hpa)
{
    KedaPoll poll = {.now_ms = input->now_ms, .replicas = input->replicas};
    for (size_t i = first; i < end; i++) {
        if (!scaler_at(handler, i)->resource) {
            const KedaActivity activity = read_scaler(handler, input, i, for_hpa)->activity;
            poll.active |= activity == KEDA_ACTIVE || activity == KEDA_IN_FALLBACK;
            poll.error |= activity == KEDA_FAILED;
        }
    }
    if (poll.error) {
        clear(handler);
    }
    if (handler->formula) {
        handler->composite_reading = compose(handler, poll.error);
        poll.active = !poll.error && handler->composite_reading.value > handler->composite.activation;
    }
    return poll;
}

KedaDecision keda_handler_poll(KedaHandler *handler, const KedaInput *input)
{
    if (!build(handler, input, false)) {
        return (KedaDecision){.replicas = input->replicas, .rule = KEDA_RULE_UNBUILT};
    }
    const KedaPoll poll = read_scalers(handler, input, 0, handler->scalers->len, false);
    for (size_t i = 0; i < handler->scalers->len; i++) {
        Record *record = record_at(handler, i);
        record->has_cached = true;
        record->cached = record->reading;
    }
    handler->is_active = poll.active || handler->rules.forced_active;
    return keda_poll(&handler->state, &handler->rules, &poll);
}

double keda_handler_serve(KedaHandler *handler, const KedaInput *input, size_t scaler)
{
    if (!build(handler, input, true)) {
        return NAN;
    }
    if (handler->formula) {
        read_scalers(handler, input, 0, handler->scalers->len, true);
        return handler->composite_reading.value;
    }
    read_scalers(handler, input, scaler, scaler + 1, true);
    return record_at(handler, scaler)->reading.value;
}

const KedaReading *keda_handler_reading(const KedaHandler *handler, size_t scaler)
{
    return &record_at(handler, scaler)->reading;
}

int64_t keda_handler_failures(const KedaHandler *handler, size_t scaler)
{
    return record_at(handler, scaler)->failures;
}

bool keda_handler_falls_back(const KedaHandler *handler)
{
    bool any = false;
    for (size_t i = 0; !handler->unbuilt && i < handler->records->len; i++) {
        any |= record_at(handler, i)->reading.activity == KEDA_IN_FALLBACK;
    }
    return any;
}
