#include "sim/study/tune/tune_load.h"

#include "models/base/random.h"

enum {
    MINUTE_S = 60,
    HOUR_S = 3600,
    LONGEST_RISE_MINUTES = 60, /* a slower one counts as none */
};

/* Adds to `rps` the rates of `count` seconds within the run, and to `bursts` their impulses. */
static void read_load(const Spec *spec, size_t workload, int64_t first_s, int64_t count, double *rps,
                      GArray *bursts)
{
    const CurveContext context = {random_key(0, spec->workloads[workload].name, "tune"),
                                  spec->starts_at_unix_s};
    const ServerModel *first = &spec->workloads[workload].app.model, *model = first;
    int64_t from_s = first_s;
    for (size_t i = 0; i <= spec->event_count; i++) {
        const TimedEvent *event = i < spec->event_count ? &spec->events[i] : NULL;
        if (event && event->kind != TIMED_SET) {
            continue;
        }
        const int64_t to_s = event ? MIN(event->at_ms / SECOND_MS, first_s + count) : first_s + count;
        if (to_s > from_s && model->load) {
            const double scale = first->load_scale > 0 ? model->load_scale / first->load_scale : 0;
            const guint known = bursts->len;
            curve_rates(model->load, &context, from_s, (size_t)(to_s - from_s), rps + (from_s - first_s));
            curve_impulses(model->load, &context, from_s * SECOND_MS, to_s * SECOND_MS, bursts);
            for (int64_t second = from_s; second < to_s; second++) {
                rps[second - first_s] *= scale;
            }
            for (guint k = known; k < bursts->len; k++) {
                g_array_index(bursts, Impulse, k).count *= scale;
            }
        }
        from_s = MAX(from_s, to_s);
        model = event ? &event->version->workloads[workload].app.model : model;
    }
}

typedef struct {
    double rate, with_bursts;
} MeanLoad;

/* Over an hour at most. */
static MeanLoad mean_load(const Spec *spec, size_t workload, int64_t first_s, int64_t count)
{
    g_autofree double *rps = g_new0(double, (size_t)count);
    g_autoptr(GArray) bursts = g_array_new(FALSE, FALSE, sizeof(Impulse));
    read_load(spec, workload, first_s, count, rps, bursts);
    double steady = 0, at_once = 0;
    for (int64_t i = 0; i < count; i++) {
        steady += rps[i];
    }
    for (guint i = 0; i < bursts->len; i++) {
        at_once += g_array_index(bursts, Impulse, i).count;
    }
    return (MeanLoad){steady / (double)count, (steady + at_once) / (double)count};
}

static TimeMs shortest_rise_ms(const double *by_minute, int64_t minutes, double gain)
{
    for (int64_t span = 1; span <= LONGEST_RISE_MINUTES; span++) {
        for (int64_t i = span; i < minutes; i++) {
            if (by_minute[i] - by_minute[i - span] >= gain) {
                return span * MINUTE_MS;
            }
        }
    }
    return TIME_NEVER;
}

LoadPeak load_peak(const Spec *spec, size_t workload, double share)
{
    const ServerModel *model = &spec->workloads[workload].app.model;
    const int64_t duration_s = spec->duration_ms / SECOND_MS, minutes = MAX(duration_s / MINUTE_S, 1);
    LoadPeak peak = {.rise_ms = TIME_NEVER};
    g_autofree double *by_minute = g_new0(double, (size_t)minutes);
    for (int64_t i = 0; model->load && i < minutes; i++) {
        const MeanLoad mean = mean_load(spec, workload, i * MINUTE_S, MIN(MINUTE_S, duration_s));
        const double requests = mean.with_bursts * MINUTE_S * server_model_rps_per_load(model);
        by_minute[i] = mean.rate;
        peak.level = fmax(peak.level, mean.rate);
        if (requests > peak.requests) {
            peak.requests = requests;
            peak.at_ms = i * MINUTE_MS;
        }
    }
    peak.rise_ms = peak.level > 0 ? shortest_rise_ms(by_minute, minutes, share * peak.level) : TIME_NEVER;
    return peak;
}

Curve *load_stretch(const Spec *spec, size_t workload, TimeMs from_ms, TimeMs duration_ms)
{
    if (!spec->workloads[workload].app.model.load) {
        return NULL;
    }
    const int64_t from_s = from_ms / SECOND_MS, first_s = MAX(from_s, 0), early_s = first_s - from_s;
    const int64_t count = MIN(from_ms + duration_ms, spec->duration_ms) / SECOND_MS - first_s;
    g_assert(count > 0);
    double *rps = g_new0(double, (size_t)(early_s + count));
    g_autoptr(GArray) bursts = g_array_new(FALSE, FALSE, sizeof(Impulse));
    read_load(spec, workload, first_s, count, rps + early_s, bursts);
    for (int64_t i = 0; i < early_s; i++) {
        rps[i] = rps[early_s];
    }
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)curve_unref);
    g_ptr_array_add(parts, curve_table(rps, (size_t)(early_s + count)));
    for (guint i = 0; i < bursts->len; i++) {
        const Impulse *burst = &g_array_index(bursts, Impulse, i);
        g_ptr_array_add(parts, curve_burst(burst->at_ms - from_ms, burst->count));
    }
    return curve_sum((const Curve *const *)parts->pdata, parts->len);
}

Excerpt *load_busiest_day(const Spec *spec, TimeMs until_ms)
{
    TimeMs busiest_ms = 0;
    double most_rps = 0;
    for (TimeMs at_ms = 0; at_ms + HOUR_MS <= until_ms; at_ms += HOUR_MS) {
        double rps = 0;
        for (size_t i = 0; i < spec->workload_count; i++) {
            const WorkloadSpec *workload = &spec->workloads[i];
            rps += mean_load(spec, i, at_ms / SECOND_MS, HOUR_S).with_bursts *
                   server_model_rps_per_load(&workload->app.model);
        }
        busiest_ms = rps > most_rps ? at_ms : busiest_ms;
        most_rps = fmax(most_rps, rps);
    }
    Excerpt *day = excerpt_new(CLAMP(busiest_ms - DAY_MS / 2, 0, until_ms - DAY_MS), DAY_MS);
    for (size_t i = 0; i < spec->workload_count; i++) {
        g_ptr_array_add(day->loads, load_stretch(spec, i, day->from_ms, DAY_MS));
    }
    return day;
}
