#include "models/autoscalers/vpa_recommender.h"

#include <glib.h>
#include <math.h>

#define GROWTH 1.05
#define MARGIN 0.15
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

/* The upper edge of the percentile's bucket, and the margin on top. */
static int64_t estimate(const VpaHistory *history, ResourceKind kind, double percentile)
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
    const int64_t edge = whole(FIRST_BUCKET[kind] * (pow(GROWTH, passed) - 1) / (GROWTH - 1));
    return edge + whole(MARGIN * (double)edge);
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
    raise_peak(history, peak, bytes, false, at_ms);
}

void vpa_record_oom(VpaHistory *history, VpaPeak *peak, const VpaPolicy *policy, int64_t request_bytes,
                    TimeMs at_ms)
{
    const double used = (double)MAX(request_bytes, peak->measured_bytes);
    const double needed = fmax(used + (double)policy->oom_least_bump_bytes, used * policy->oom_bump_ratio);
    raise_peak(history, peak, whole(needed), true, at_ms);
    history->has_oom = true;
}

static int64_t allowed(const VpaPolicy *policy, ResourceKind kind, int64_t amount)
{
    const int64_t most = policy->max_allowed.of[kind];
    amount = MAX(amount, policy->min_allowed.of[kind]);
    return most > 0 ? MIN(amount, most) : amount;
}

VpaRecommendation vpa_recommend(const VpaHistory *history, const VpaPolicy *policy, size_t container_count)
{
    const double confidence =
        fmin(days(history->last_ms - history->first_ms), (double)history->cpu_samples / SAMPLES_PER_DAY);
    VpaRecommendation result = {NULL, RESOURCES_UNSET, RESOURCES_UNSET, RESOURCES_UNSET, RESOURCES_UNSET};
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        if (!policy->controls[kind]) {
            continue;
        }
        const int64_t least = POD_MINIMUM[kind] / (int64_t)container_count;
        const int64_t target = estimate(history, kind, TARGET_PERCENTILE);
        int64_t lower = 0;
        int64_t upper = whole(LARGEST_AMOUNT);
        if (confidence > 0) {
            lower =
                whole((double)estimate(history, kind, LOWER_PERCENTILE) * pow(1 + 0.001 / confidence, -2));
            upper = whole((double)estimate(history, kind, UPPER_PERCENTILE) * (1 + 1 / confidence));
        }
        result.uncapped.of[kind] = MAX(target, least);
        result.target.of[kind] = allowed(policy, kind, MAX(target, least));
        result.lower.of[kind] = allowed(policy, kind, MAX(lower, least));
        result.upper.of[kind] = allowed(policy, kind, MAX(upper, least));
    }
    return result;
}
