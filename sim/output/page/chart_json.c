#include "sim/output/page/chart_json.h"

#include "sim/output/common/panels.h"

enum {
    DIGITS = 3
};

json_t *chart_json_value(double value)
{
    if (!isnormal(value) || fabs(value) >= pow(10, DIGITS - 1)) {
        return json_number_or_null(round(value));
    }
    const double unit = pow(10, DIGITS - 1 - floor(log10(fabs(value))));
    return json_number_or_null(round(value * unit) / unit);
}

json_t *chart_json_values(const GArray *timeline, size_t field)
{
    json_t *values = json_array();
    for (guint row = 0; row < timeline->len; row++) {
        json_array_append_new(values, chart_json_value(plot_row_value(timeline, row, field)));
    }
    return values;
}

const char *chart_json_scale(Scale scale)
{
    static const char *const NAMES[] = {[SCALE_NUMBER] = "number",
                                        [SCALE_COUNT] = "count",
                                        [SCALE_SHARE] = "share",
                                        [SCALE_BYTES] = "bytes",
                                        [SCALE_SECONDS] = "seconds"};
    return NAMES[scale];
}

/* The style sheet has a light and a dark shade of each. */
static const char *tone_of(const char *colour)
{
    static const char *const TONES[][2] = {{BLUE, "blue"}, {ORANGE, "orange"}, {GREEN, "green"},
                                           {RED, "red"},   {PURPLE, "purple"}, {SKY, "sky"}};
    for (size_t i = 0; i < G_N_ELEMENTS(TONES); i++) {
        if (g_str_equal(colour, TONES[i][0])) {
            return TONES[i][1];
        }
    }
    return "grey";
}

/* On a page every chart has its own legend, also where the picture has one key for all. */
static const char *label_of(const Plot *plot, const Series *series)
{
    for (guint i = 0; !series->label && i < plot->key->len; i++) {
        const Series *entry = &g_array_index(plot->key, Series, i);
        if (g_str_equal(entry->colour, series->colour) && entry->stroke == series->stroke) {
            return entry->label;
        }
    }
    return series->label;
}

static json_t *json_of_series(const Plot *plot, const Series *series)
{
    static const char *const STROKES[] = {
        [STROKE_LINE] = "line", [STROKE_THIN] = "thin", [STROKE_DASHED] = "dashed", [STROKE_AREA] = "area"};
    return json_pack("{so ss ss sf so}", "label", json_text(label_of(plot, series)), "tone",
                     tone_of(series->colour), "stroke", STROKES[series->stroke], "step_s",
                     series->result->sample_s, "values", chart_json_values(series->timeline, series->field));
}

static Axis axis_of(const Panel *panel)
{
    double least = panel->limit, most = panel->limit, lowest = NAN;
    for (guint i = 0; i < panel->series->len; i++) {
        const Series *series = &g_array_index(panel->series, Series, i);
        for (guint row = 0; row < series->timeline->len; row++) {
            const double value = plot_row_value(series->timeline, row, series->field);
            lowest = fmin(lowest, value);
            if (value > 0 && isfinite(value)) {
                least = fmin(least, value);
                most = fmax(most, value);
            }
        }
    }
    for (guint i = 0; i < panel->bands->len; i++) {
        most = fmax(most, g_array_index(panel->bands, Band, i).high);
        lowest = fmin(lowest, g_array_index(panel->bands, Band, i).low);
    }
    most = fmin(most, panel->ceiling);
    /* From zero, a band that the values stay close to would be a hairline. */
    return panel->bands->len > 0 && lowest > most / 2 ? plot_axis_between(panel->scale, lowest, most)
                                                      : plot_axis(panel->scale, least, most);
}

static json_t *json_of_axis(const Axis *axis)
{
    json_t *marks = json_array();
    for (size_t i = 0; i < axis->mark_count; i++) {
        json_array_append_new(marks,
                              json_pack("{sf ss}", "value", axis->marks[i], "label", axis->labels[i].text));
    }
    return json_pack("{sb sf sf so}", "logarithmic", axis->logarithmic, "low", axis->low, "high", axis->high,
                     "marks", marks);
}

static json_t *json_of_panel(const Plot *plot, const Panel *panel)
{
    json_t *series = json_array(), *bands = json_array();
    for (guint i = 0; i < panel->series->len; i++) {
        json_array_append_new(series, json_of_series(plot, &g_array_index(panel->series, Series, i)));
    }
    for (guint i = 0; i < panel->bands->len; i++) {
        const Band *band = &g_array_index(panel->bands, Band, i);
        json_array_append_new(bands, json_pack("{sf sf sf sf sf}", "from_s", band->from_s, "to_s", band->to_s,
                                               "low", band->low, "target", band->target, "high", band->high));
    }
    const Axis axis = axis_of(panel);
    return json_pack("{so ss so so so so}", "title", json_text(panel->title), "scale",
                     chart_json_scale(panel->scale), "axis", json_of_axis(&axis), "series", series, "bands",
                     bands, "limit", json_number_or_null(panel->limit));
}

json_t *chart_json_panels(const Plot *plot, const PlotColumn *column)
{
    json_t *charts = json_array();
    for (guint i = 0; i < column->panels->len; i++) {
        json_array_append_new(charts, json_of_panel(plot, column->panels->pdata[i]));
    }
    return charts;
}

json_t *chart_json_columns(const Plot *plot)
{
    json_t *columns = json_array();
    for (guint i = 0; i < plot->columns->len; i++) {
        const PlotColumn *column = plot->columns->pdata[i];
        json_array_append_new(columns,
                              json_pack("{so s[ff] s[ff] so}", "title", json_text(column->title), "span_s",
                                        column->from_s, column->to_s, "shaded_s", column->shade_from_s,
                                        column->shade_to_s, "charts", chart_json_panels(plot, column)));
    }
    return columns;
}
