#include "models/autoscalers/vpa_recommender.h"

#include <glib.h>
#include <math.h>

#define GROWTH 1.05
#define LARGEST_AMOUNT 1e14
#define SAMPLES_PER_DAY 1440.0
#define RESCALE_AFTER_DAYS 30
#define LOWER_PERCENTILE 0.5
#define TARGET_PERCENTILE 0.9
#define UPPER_PERCENTILE 0.95

static const double FIRST_BUCKET[VPA_RESOURCES] = {10, 1e7};
static const int64_t POD_MINIMUM[VPA_RESOURCES] = {25, INT64_C(250) << 20};

static double days(TimeMs span_ms)
{
    return (double)span_ms / (double)DAY_MS;
}

static int64_t whole(double amount)
{
    return (int64_t)fmin(amount, LARGEST_AMOUNT);
}

/* A negative weight takes a sample back. Only the proportions of weights matter. */
static void add_sample(VpaHistory *history, ResourceKind kind, int64_t amount, double weight, TimeMs at_ms)
{
    VpaHistogram *histogram = &history->of[kind];
    if (days(at_ms - histogram->reference_ms) > RESCALE_AFTER_DAYS) {
        const double scale = exp2(days(histogram->reference_ms - at_ms));
        for (int i = 0; i < VPA_BUCKETS; i++) {
            histogram->weights[i] *= scale;
        }
        histogram->reference_ms = at_ms;
    }
    const double place = log(1 + (GROWTH - 1) * (double)amount / FIRST_BUCKET[kind]) / log(GROWTH);
    double *bucket = &histogram->weights[(int)fmin(place, VPA_BUCKETS - 1)];
    *bucket = fmax(0, *bucket + weight * exp2(days(at_ms - histogram->reference_ms)));
}

static int64_t bucket_edge(const VpaHistory *history, ResourceKind kind, double percentile)
{
    const double *weights = history->of[kind].weights;
    double total = 0;
    for (int i = 0; i < VPA_BUCKETS; i++) {
        total += weights[i];
    }
    int passed = 0;
    for (double sum = 0; sum < percentile * total && passed < VPA_BUCKETS - 1; passed++) {
        sum += weights[passed];
    }
    return whole(FIRST_BUCKET[kind] * (pow(GROWTH, passed) - 1) / (GROWTH - 1));
}

void vpa_record_cpu(VpaHistory *history, int64_t millicores, TimeMs at_ms)
{
    add_sample(history, RESOURCE_CPU, millicores, 1, at_ms);
    const bool first = history->cpu_samples++ == 0;
    history->first_ms = first ? at_ms : MIN(history->first_ms, at_ms);
    history->last_ms = first ? at_ms : MAX(history->last_ms, at_ms);
}

static int64_t peak_bytes(const VpaPeak *peak)
{
    return MAX(peak->measured_bytes, peak->oom_bytes);
}

static void raise_peak(VpaHistory *history, VpaPeak *peak, int64_t bytes, bool oom, TimeMs at_ms)
{
    if (!peak->open || at_ms >= peak->ends_ms) {
        const TimeMs from_ms = peak->open ? peak->ends_ms : at_ms;
        *peak = (VpaPeak){.open = true, .ends_ms = from_ms + ((at_ms - from_ms) / DAY_MS + 1) * DAY_MS};
    } else if (bytes > peak_bytes(peak)) {
        add_sample(history, RESOURCE_MEMORY, peak_bytes(peak), -1, peak->ends_ms);
    } else {
        return;
    }
    add_sample(history, RESOURCE_MEMORY, bytes, 1, peak->ends_ms);
    *(oom ? &peak->oom_bytes : &peak->measured_bytes) = bytes;
}

void vpa_record_memory(VpaHistory *history, VpaPeak *peak, int64_t bytes, TimeMs at_ms)
{
    if (!peak->open || at_ms >= peak->latest_ms) {
        raise_peak(history, peak, bytes, false, at_ms);
        peak->latest_ms = at_ms;
    }
}

void vpa_record_oom(VpaHistory *history, VpaPeak *peak, const VpaPolicy *policy, int64_t request_bytes,
                    TimeMs at_ms)
{
    const double used = (double)MAX(request_bytes, peak->measured_bytes);
    const double needed = fmax(used + (double)policy->oom_least_bump_bytes, used * policy->oom_bump_ratio);
    raise_peak(history, peak, whole(needed), true, at_ms);
    peak->latest_ms = at_ms;
}

void vpa_merge(VpaHistory *into, const VpaHistory *other)
{
    for (int kind = 0; kind < VPA_RESOURCES; kind++) {
        VpaHistogram *sum = &into->of[kind];
        const VpaHistogram *part = &other->of[kind];
        const TimeMs reference_ms = MAX(sum->reference_ms, part->reference_ms);
        const double own_scale = exp2(days(sum->reference_ms - reference_ms));
        const double other_scale = exp2(days(part->reference_ms - reference_ms));
        for (int i = 0; i < VPA_BUCKETS; i++) {
            sum->weights[i] = sum->weights[i] * own_scale + part->weights[i] * other_scale;
        }
        sum->reference_ms = reference_ms;
    }
    if (other->cpu_samples > 0) {
        const bool first = into->cpu_samples == 0;
        into->first_ms = first ? other->first_ms : MIN(into->first_ms, other->first_ms);
        into->last_ms = first ? other->last_ms : MAX(into->last_ms, other->last_ms);
        into->cpu_samples += other->cpu_samples;
    }
}

static VpaEstimate estimate(const VpaHistory *history, const VpaPolicy *policy, ResourceKind kind,
                            int64_t least, double percentile, double factor)
{
    VpaEstimate result = {
        .percentile = percentile, .edge = bucket_edge(history, kind, percentile), .factor = factor};
    result.with_margin = result.edge + whole(VPA_MARGIN * (double)result.edge);
    result.scaled = result.with_margin > 0 ? whole((double)result.with_margin * factor) : 0;
    result.floored = MAX(result.scaled, least);
    result.allowed = vpa_allowed(policy, kind, result.floored);
    return result;
}

VpaRecommendation vpa_recommend(const VpaHistory *history, const VpaPolicy *policy, size_t container_count)
{
    const double confidence =
        fmin(days(history->last_ms - history->first_ms), (double)history->cpu_samples / SAMPLES_PER_DAY);
    const double lower_factor = confidence > 0 ? pow(1 + 0.001 / confidence, -2) : 0;
    const double upper_factor = confidence > 0 ? 1 + 1 / confidence : INFINITY;
    VpaRecommendation result = {.confidence = confidence};
    result.target = result.lower = result.upper = result.uncapped = RESOURCES_UNSET;
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        if (!policy->controls[kind]) {
            continue;
        }
        const int64_t least = POD_MINIMUM[kind] / (int64_t)container_count;
        VpaEstimates *estimates = &result.estimates[kind];
        estimates->target = estimate(history, policy, kind, least, TARGET_PERCENTILE, 1);
        estimates->lower = estimate(history, policy, kind, least, LOWER_PERCENTILE, lower_factor);
        estimates->upper = estimate(history, policy, kind, least, UPPER_PERCENTILE, upper_factor);
        result.uncapped.of[kind] = estimates->target.floored;
        result.target.of[kind] = estimates->target.allowed;
        result.lower.of[kind] = estimates->lower.allowed;
        result.upper.of[kind] = estimates->upper.allowed;
    }
    return result;
}
