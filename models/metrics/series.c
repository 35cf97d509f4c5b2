#include "models/metrics/series.h"

#define LOOKBACK_MS (5 * MINUTE_MS)

/* A gap to the window's edge of this many sample spacings means that the series began or ended there. */
#define EDGE_SPACINGS 1.1

typedef struct {
    TimeMs at_ms;
    double value;
} Sample;

struct Series {
    TimeMs window_ms;
    GArray *samples;
    guint first; /* those before it have left the window */
};

static const Sample *sample_at(const Series *series, guint index)
{
    return &g_array_index(series->samples, Sample, index);
}

Series *series_new(TimeMs window_ms)
{
    Series *series = g_new(Series, 1);
    *series = (Series){.window_ms = window_ms, .samples = g_array_new(FALSE, FALSE, sizeof(Sample))};
    return series;
}

void series_free(Series *series)
{
    if (series) {
        g_array_unref(series->samples);
        g_free(series);
    }
}

static guint first_in_window(const Series *series, TimeMs now_ms)
{
    guint first = series->first;
    while (first < series->samples->len && sample_at(series, first)->at_ms <= now_ms - series->window_ms) {
        first++;
    }
    return first;
}

void series_add(Series *series, TimeMs at_ms, double value)
{
    series->first = first_in_window(series, at_ms);
    if (series->first > series->samples->len / 2) {
        g_array_remove_range(series->samples, 0, series->first);
        series->first = 0;
    }
    const Sample sample = {at_ms, value};
    g_array_append_val(series->samples, sample);
}

double series_latest(const Series *series, TimeMs now_ms)
{
    if (series->samples->len == 0) {
        return NAN;
    }
    const Sample *last = sample_at(series, series->samples->len - 1);
    return now_ms - last->at_ms < LOOKBACK_MS ? last->value : NAN;
}

double series_rate(const Series *series, TimeMs now_ms)
{
    const guint from = first_in_window(series, now_ms);
    const guint count = series->samples->len - from;
    if (count < 2) {
        return NAN;
    }
    const Sample *first = sample_at(series, from);
    const Sample *last = sample_at(series, series->samples->len - 1);
    const double increase = last->value - first->value;
    const double span_s = time_to_s(last->at_ms - first->at_ms);
    const double spacing_s = span_s / (count - 1);
    double head_s = time_to_s(first->at_ms - (now_ms - series->window_ms));
    double tail_s = time_to_s(now_ms - last->at_ms);
    head_s = head_s < EDGE_SPACINGS * spacing_s ? head_s : spacing_s / 2;
    tail_s = tail_s < EDGE_SPACINGS * spacing_s ? tail_s : spacing_s / 2;
    if (increase > 0 && first->value >= 0) {
        head_s = fmin(head_s, span_s * first->value / increase); /* a counter does not go back below 0 */
    }
    return increase * (span_s + head_s + tail_s) / span_s / time_to_s(series->window_ms);
}
