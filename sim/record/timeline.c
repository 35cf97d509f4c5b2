/* A row for each workload at each sample. A row gets its counts at its own time, and its rates at the next
 * sample, when the interval that it starts is over. */
#include "sim/record/recorders.h"
#include "sim/spec/error.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

enum {
    USUAL_SAMPLES = 7200,
    USUAL_ROWS = 250000,
};

typedef struct {
    WorkloadView before;
    Histogram latencies;
} Interval;

typedef struct {
    Result *result;
    TimeMs before_ms;
    Interval intervals[];
} Timeline;

static TimeMs usual_sample_ms(const Spec *spec)
{
    static const int64_t round_s[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600};
    const int64_t samples = MIN(USUAL_SAMPLES, USUAL_ROWS / (int64_t)MAX(service_count(spec), 1));
    const TimeMs least_ms = (spec->duration_ms + samples - 1) / samples;
    for (size_t i = 0; i < G_N_ELEMENTS(round_s); i++) {
        if (round_s[i] * SECOND_MS >= least_ms) {
            return round_s[i] * SECOND_MS;
        }
    }
    return (least_ms + DAY_MS - 1) / DAY_MS * DAY_MS;
}

static int64_t sample_count(const Spec *spec, TimeMs sample_ms)
{
    return (spec->duration_ms + sample_ms - 1) / sample_ms;
}

bool timeline_choose_sample(Result *result, TimeMs asked_ms, GError **error)
{
    const TimeMs sample_ms = asked_ms > 0 ? asked_ms : usual_sample_ms(result->spec);
    g_assert(sample_ms % SECOND_MS == 0);
    result->sample_s = time_to_s(sample_ms);
    const int64_t rows = sample_count(result->spec, sample_ms) * (int64_t)service_count(result->spec);
    if (rows > LIMIT_TIMELINE_ROWS) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--sample: a row every %s makes a timeline of %s rows, expected at most %s",
                    format_duration(result->sample_s).text, format_number((double)rows).text,
                    format_number(LIMIT_TIMELINE_ROWS).text);
        return false;
    }
    return true;
}

static void served(void *context, size_t workload, const Histogram *latencies)
{
    Timeline *timeline = context;
    histogram_merge(&timeline->intervals[workload].latencies, latencies);
}

static void take_rates(Snapshot *row, const Snapshot *after, const Histogram *latencies)
{
    row->rps = after->rps;
    row->cpu_cores = after->cpu_cores;
    row->utilization = after->utilization;
    row->failed_rps = after->failed_rps;
    row->throttled_share = after->throttled_share;
    row->hpa_true = after->hpa_true;
    row->p95_s = histogram_quantile_s(latencies, 0.95);
}

static void tick(void *context, const World *world, TimeMs now_ms)
{
    Timeline *timeline = context;
    const Result *result = timeline->result;
    for (size_t i = 0; i < result->workload_count; i++) {
        Interval *interval = &timeline->intervals[i];
        GArray *rows = result->workloads[i].timeline;
        const WorkloadView view = world_workload(world, i);
        const Snapshot now =
            world_snapshot(world, i, now_ms > 0 ? &interval->before : &view, timeline->before_ms);
        if (now_ms > 0) {
            take_rates(&g_array_index(rows, Snapshot, rows->len - 1), &now, &interval->latencies);
            histogram_clear(&interval->latencies);
        }
        if (now_ms < result->spec->duration_ms) {
            g_array_append_val(rows, now);
        }
        interval->before = view;
    }
    timeline->before_ms = now_ms;
}

Recorder timeline_recorder(Result *result)
{
    const TimeMs sample_ms = time_from_s(result->sample_s);
    Timeline *timeline = g_malloc0(sizeof(Timeline) + result->workload_count * sizeof(Interval));
    timeline->result = result;
    for (size_t i = 0; i < result->workload_count; i++) {
        result->workloads[i].timeline =
            g_array_sized_new(FALSE, FALSE, sizeof(Snapshot), (guint)sample_count(result->spec, sample_ms));
    }
    return (Recorder){.observer = {.context = timeline, .tick_ms = sample_ms, .tick = tick, .served = served},
                      .release = g_free};
}
