/* A picture of timelines: panels in rows and columns, those of one column on one time axis. It is plain data,
 * turned into a gnuplot script in which users' text can only ever be text. */
#pragma once

#include "sim/output/formats/gnuplot_script.h"
#include "sim/record/result.h"

typedef enum {
    STROKE_LINE,
    STROKE_THIN,
    STROKE_DASHED,
    STROKE_AREA, /* down to zero */
} Stroke;

typedef struct {
    const char *label; /* NULL: not in the key */
    const char *colour;
    Stroke stroke;
    const Result *result;
    const GArray *timeline; /* of Snapshot or DependencySample */
    size_t field;           /* an offset in its rows */
} Series;

/* Every row starts with its time, so that is at `field` 0. */
double plot_row_value(const GArray *timeline, size_t row, size_t field);

/* A target and the tolerance around it, while they are in force. */
typedef struct {
    double from_s, to_s;
    double low, target, high;
} Band;

typedef struct {
    char *title;
    Scale scale;
    GArray *series;
    GArray *bands;
    double limit;   /* of an expectation, or NAN */
    double ceiling; /* a page's axis ends here, as a legend can tell what lies above; or NAN */
} Panel;

typedef struct {
    char *title; /* or NULL */
    double from_s, to_s;
    double shade_from_s, shade_to_s; /* the worst five minutes; equal for none */
    GPtrArray *panels;
} PlotColumn;

typedef struct {
    char *title, *subtitle;
    GPtrArray *columns;
    GArray *key; /* of Series: where there are any, one key above the panels */
} Plot;

/* These take over the strings that they are given. The plot owns its columns and panels. */
Plot *plot_new(char *title, char *subtitle);
PlotColumn *plot_add_column(Plot *plot, char *title, double from_s, double to_s);
Panel *plot_add_panel(PlotColumn *column, char *title, Scale scale);
void plot_add_series(Panel *panel, Series series);
void plot_free(Plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

/* A script that writes the picture to standard output. For the caller to free. */
char *plot_script(const Plot *plot, PlotFormat format);
