#include "sim/output/formats/plot.h"

G_STATIC_ASSERT(offsetof(Snapshot, t) == 0 && offsetof(DependencySample, t) == 0);

double plot_row_value(const GArray *timeline, size_t row, size_t field)
{
    const char *start = timeline->data + row * g_array_get_element_size((GArray *)timeline);
    return *(const double *)(const void *)(start + field);
}

static void panel_free(void *data)
{
    Panel *panel = data;
    g_free(panel->title);
    g_array_unref(panel->series);
    g_array_unref(panel->bands);
    g_free(panel);
}

static void column_free(void *data)
{
    PlotColumn *column = data;
    g_free(column->title);
    g_ptr_array_unref(column->panels);
    g_free(column);
}

Plot *plot_new(char *title, char *subtitle)
{
    Plot *plot = g_new0(Plot, 1);
    plot->title = title;
    plot->subtitle = subtitle;
    plot->columns = g_ptr_array_new_with_free_func(column_free);
    plot->key = g_array_new(FALSE, FALSE, sizeof(Series));
    return plot;
}

PlotColumn *plot_add_column(Plot *plot, char *title, double from_s, double to_s)
{
    PlotColumn *column = g_new0(PlotColumn, 1);
    column->title = title;
    column->from_s = from_s;
    column->to_s = to_s;
    column->panels = g_ptr_array_new_with_free_func(panel_free);
    g_ptr_array_add(plot->columns, column);
    return column;
}

Panel *plot_add_panel(PlotColumn *column, char *title, Scale scale)
{
    Panel *panel = g_new0(Panel, 1);
    panel->title = title;
    panel->scale = scale;
    panel->series = g_array_new(FALSE, FALSE, sizeof(Series));
    panel->bands = g_array_new(FALSE, FALSE, sizeof(Band));
    panel->limit = panel->ceiling = NAN;
    g_ptr_array_add(column->panels, panel);
    return panel;
}

void plot_add_series(Panel *panel, Series series)
{
    g_array_append_val(panel->series, series);
}

void plot_free(Plot *plot)
{
    g_free(plot->title);
    g_free(plot->subtitle);
    g_ptr_array_unref(plot->columns);
    g_array_unref(plot->key);
    g_free(plot);
}
