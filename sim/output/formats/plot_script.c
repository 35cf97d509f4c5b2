#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/plot.h"
#include "sim/output/formats/screen.h"

/* The layout, in pixels of the SVG from its top left corner. The PNG is the same picture, larger. */
enum {
    WIDTH = 1280,
    MARGIN = 24,
    AXIS_ROOM = 56,   /* left of a panel, for its marks */
    COLUMN_GAP = 28,  /* between a panel and the next column's marks */
    LINE_HEIGHT = 25, /* of the headings */
    PANEL_HEADING = 34,
    PANEL_HEIGHT = 118,
    TIME_ROOM = 40,
    LETTER_WIDTH = 8, /* generous, for a key's labels */
    KEY_SAMPLE = 22,  /* the length of its lines */
    TITLE_LETTERS = 125,
    SUBTITLE_LETTERS = 190,
    PANEL_TITLE_LETTERS = 36,
    KEY_LETTERS = 40,
    PIXELS_PER_TIME_MARK = 75,
    CONTENDED_AFTER_S = 6 * 3600,
};

typedef struct {
    double left, top, width;
} Box;

typedef struct {
    GString *text;
    double height; /* of the picture */
} Canvas;

typedef struct {
    double t_s, value;
} Point;

static void say(const Canvas *canvas, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void say(const Canvas *canvas, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(canvas->text, format, arguments);
    va_end(arguments);
}

static void say_place(const Canvas *canvas, double x, double y)
{
    say(canvas, " screen %.5f, screen %.5f", x / WIDTH, 1 - y / canvas->height);
}

static void say_label(const Canvas *canvas, const char *text, double x, double y, const char *style)
{
    gnuplot_label(canvas->text, text, x / WIDTH, y / canvas->height, style);
}

/* Where a column has many rows for each pixel, wide lines would hide one another. */
static const char *line_style(Stroke stroke, bool contended)
{
    if (stroke == STROKE_DASHED) {
        return contended ? "lw 1 dt (5,4)" : "lw 1.6 dt (5,4)";
    }
    return contended ? "lw 0.9" : stroke == STROKE_LINE ? "lw 2" : "lw 1.2";
}

static double key_entry_width(const char *label)
{
    g_autofree char *shown = plain_text_within(label, KEY_LETTERS);
    return KEY_SAMPLE + 6 + plain_text_width(shown) * (LETTER_WIDTH - 1) + 14;
}

/* Keys are drawn by hand: gnuplot's own would copy the labels into the SVG's markup. */
static double say_key_entry(const Canvas *canvas, const Series *series, double x, double y)
{
    if (series->stroke == STROKE_AREA) {
        say(canvas, "set object rectangle from");
        say_place(canvas, x, y - 5);
        say(canvas, " to");
        say_place(canvas, x + KEY_SAMPLE, y + 5);
        say(canvas, " fc rgb '%s' fs transparent solid 0.3 noborder noclip\n", series->colour);
    } else {
        say(canvas, "set arrow from");
        say_place(canvas, x, y);
        say(canvas, " to");
        say_place(canvas, x + KEY_SAMPLE, y);
        say(canvas, " nohead lc rgb '%s' %s\n", series->colour, line_style(series->stroke, false));
    }
    g_autofree char *shown = plain_text_within(series->label, KEY_LETTERS);
    say_label(canvas, shown, x + KEY_SAMPLE + 6, y, LABEL_FAINT);
    return x + key_entry_width(series->label);
}

static void say_panel_key(const Canvas *canvas, const Panel *panel, Box box)
{
    g_autoptr(GArray) key = g_array_copy(panel->series);
    if (panel->bands->len > 0) {
        g_array_append_val(key, ((Series){"tolerance", GOOD_COLOUR, STROKE_AREA, NULL, NULL, 0}));
    }
    if (!isnan(panel->limit)) {
        g_array_append_val(key, ((Series){"expectation", BAD_COLOUR, STROKE_DASHED, NULL, NULL, 0}));
    }
    double x = box.left + box.width + 14;
    for (size_t i = key->len; i-- > 0;) {
        const Series *series = &g_array_index(key, Series, i);
        if (series->label) {
            x -= key_entry_width(series->label);
            say_key_entry(canvas, series, x, box.top - 12);
        }
    }
}

/* The rows in the column's span. Where several fall into one `grain_s`, only the lowest and the highest are
 * kept, which draws the same and many times faster. */
static GArray *series_points(const Series *series, const PlotColumn *column, double grain_s)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(Point));
    const GArray *timeline = series->timeline;
    size_t i = MIN(timeline->len, (size_t)(column->from_s / series->result->sample_s));
    while (i < timeline->len && plot_row_value(timeline, i, 0) < column->to_s) {
        Point low = {plot_row_value(timeline, i, 0), NAN};
        Point high = low;
        const double end_s = fmin(plot_row_value(timeline, i, 0) + grain_s, column->to_s);
        do {
            const Point point = {plot_row_value(timeline, i, 0), plot_row_value(timeline, i, series->field)};
            if (isfinite(point.value)) {
                low = low.value <= point.value ? low : point;
                high = high.value >= point.value ? high : point;
            }
        } while (++i < timeline->len && plot_row_value(timeline, i, 0) < end_s);
        g_array_append_vals(points, low.t_s < high.t_s ? &low : &high, 1);
        if (low.t_s != high.t_s) {
            g_array_append_vals(points, low.t_s < high.t_s ? &high : &low, 1);
        }
    }
    return points;
}

typedef struct {
    double least, most; /* of the values above zero */
} Extent;

static void extend(Extent *extent, double value)
{
    if (value > 0) {
        extent->least = fmin(extent->least, value);
        extent->most = fmax(extent->most, value);
    }
}

/* Each value holds until the next, as in the timeline; an empty line is a gap. Returns whether it has any. */
static bool say_data(const Canvas *canvas, size_t index, const GArray *points, double end_s, Extent *extent)
{
    bool any = false;
    bool drawing = false;
    double held = NAN;
    say(canvas, "$d%zu << EOD\n", index);
    for (size_t i = 0; i <= points->len; i++) {
        const Point point = i < points->len ? g_array_index(points, Point, i) : (Point){end_s, NAN};
        if (drawing && point.value == held) {
            continue;
        }
        if (drawing) {
            say(canvas, "%.10g %.6g\n%s", point.t_s, held, isnan(point.value) ? "\n" : "");
        }
        drawing = !isnan(point.value);
        if (drawing) {
            say(canvas, "%.10g %.6g\n", point.t_s, point.value);
            extend(extent, point.value);
        }
        held = point.value;
        any = any || drawing;
    }
    say(canvas, "EOD\n");
    return any;
}

static void say_axes(const Canvas *canvas, const PlotColumn *column, Box box, const Axis *axis, bool lowest)
{
    say(canvas, "set lmargin at screen %.5f\nset rmargin at screen %.5f\n", box.left / WIDTH,
        (box.left + box.width) / WIDTH);
    say(canvas, "set tmargin at screen %.5f\nset bmargin at screen %.5f\n", 1 - box.top / canvas->height,
        1 - (box.top + PANEL_HEIGHT) / canvas->height);
    gnuplot_value_axis(canvas->text, axis);
    gnuplot_time_axis(canvas->text, column->from_s, column->to_s, (int)(box.width / PIXELS_PER_TIME_MARK),
                      lowest);
}

static void say_backdrop(const Canvas *canvas, const PlotColumn *column, const Panel *panel)
{
    if (column->shade_to_s > column->shade_from_s) {
        say(canvas,
            "set object rectangle from first %.10g, graph 0 to first %.10g, graph 1 behind fc rgb '#fdeaea' "
            "fs solid 1 noborder\n",
            column->shade_from_s, column->shade_to_s);
    }
    for (size_t i = 0; i < panel->bands->len; i++) {
        const Band *band = &g_array_index(panel->bands, Band, i);
        const double from_s = fmax(band->from_s, column->from_s);
        const double to_s = fmin(band->to_s, column->to_s);
        if (from_s < to_s) {
            say(canvas,
                "set object rectangle from first %.10g, %.6g to first %.10g, %.6g back fc rgb '" GOOD_COLOUR
                "' fs transparent solid 0.3 noborder\n"
                "set arrow from first %.10g, %.6g to first %.10g, %.6g back nohead lw 0.6 lc rgb "
                "'" GOOD_COLOUR "'\n",
                from_s, band->low, to_s, band->high, from_s, band->target, to_s, band->target);
        }
    }
    if (!isnan(panel->limit)) {
        say(canvas,
            "set arrow from graph 0, first %.6g to graph 1, first %.6g nohead lw 1.6 dt (5,4) lc rgb "
            "'" BAD_COLOUR "'\n",
            panel->limit, panel->limit);
    }
}

static void say_panel(const Canvas *canvas, const PlotColumn *column, const Panel *panel, Box box,
                      bool lowest)
{
    Extent extent = {NAN, NAN};
    /* Without any valid point gnuplot fails, so there is always this invisible one. */
    g_autoptr(GString) drawn = g_string_new("plot NaN");
    for (size_t i = 0; i < panel->series->len; i++) {
        const Series *series = &g_array_index(panel->series, Series, i);
        g_autoptr(GArray) points = series_points(series, column, (column->to_s - column->from_s) / box.width);
        if (!say_data(canvas, i, points, fmin(column->to_s, series->result->duration_s), &extent)) {
            continue;
        }
        if (series->stroke == STROKE_AREA) {
            g_string_append_printf(drawn, ", $d%zu with filledcurves x1 fc rgb '%s' fs transparent solid 0.3",
                                   i, series->colour);
        }
        g_string_append_printf(drawn, ", $d%zu with lines lc rgb '%s' %s", i, series->colour,
                               line_style(series->stroke, column->to_s - column->from_s > CONTENDED_AFTER_S));
    }
    for (size_t i = 0; i < panel->bands->len; i++) {
        extend(&extent, g_array_index(panel->bands, Band, i).high);
    }
    extend(&extent, panel->limit);
    const Axis axis = plot_axis(panel->scale, extent.least, extent.most);
    say_axes(canvas, column, box, &axis, lowest);
    say_backdrop(canvas, column, panel);
    say(canvas, "%s\nunset label\nunset arrow\nunset object\n", drawn->str);
}

/* The title in lines that fit the picture. */
static GStrv title_lines(const char *title)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Screen screen = {.text = text, .style.width = TITLE_LETTERS};
    screen_wrap(&screen, STYLE_PLAIN, 0, "%s", title);
    return g_strsplit(g_strchomp(text->str), "\n", -1);
}

/* Returns where the panels begin. */
static double say_heading(const Canvas *canvas, const Plot *plot)
{
    double y = 4;
    g_auto(GStrv) title = title_lines(plot->title);
    for (size_t i = 0; title[i]; i++) {
        say_label(canvas, title[i], MARGIN, y += LINE_HEIGHT, LABEL_TITLE);
    }
    g_autofree char *subtitle = plain_text_within(plot->subtitle, SUBTITLE_LETTERS);
    say_label(canvas, subtitle, MARGIN, y += LINE_HEIGHT, LABEL_FAINT);
    double x = WIDTH;
    for (size_t i = 0; i < plot->key->len; i++) {
        const Series *series = &g_array_index(plot->key, Series, i);
        if (x + key_entry_width(series->label) > WIDTH - MARGIN) {
            x = MARGIN;
            y += LINE_HEIGHT;
        }
        x = say_key_entry(canvas, series, x, y);
    }
    return y + 12;
}

/* Returns where it ends. */
static double say_column(const Canvas *canvas, const PlotColumn *column, Box box)
{
    if (column->title) {
        g_autofree char *title = plain_text_within(column->title, (int)(box.width / LETTER_WIDTH));
        say_label(canvas, title, box.left, box.top + 20, LABEL_BOLD(15));
        box.top += LINE_HEIGHT;
    }
    for (size_t i = 0; i < column->panels->len; i++) {
        const Panel *panel = column->panels->pdata[i];
        box.top += PANEL_HEADING;
        g_autofree char *title = plain_text_within(panel->title, PANEL_TITLE_LETTERS);
        say_label(canvas, title, box.left, box.top - 12, LABEL_BOLD(13));
        say_panel_key(canvas, panel, box);
        say_panel(canvas, column, panel, box, i + 1 == column->panels->len);
        box.top += PANEL_HEIGHT;
    }
    return box.top + TIME_ROOM;
}

/* Returns the height that it takes. */
static double say_plot(const Canvas *canvas, const Plot *plot)
{
    const double top = say_heading(canvas, plot);
    const double stride = (double)(WIDTH - 2 * MARGIN + COLUMN_GAP) / plot->columns->len;
    double bottom = top;
    for (size_t i = 0; i < plot->columns->len; i++) {
        const Box box = {MARGIN + AXIS_ROOM + stride * (double)i, top, stride - AXIS_ROOM - COLUMN_GAP};
        bottom = fmax(bottom, say_column(canvas, plot->columns->pdata[i], box));
    }
    return bottom;
}

char *plot_script(const Plot *plot, PlotFormat format)
{
    /* Places are shares of the height, which is known only once the picture has been laid out. */
    Canvas canvas = {g_string_new(NULL), 1};
    canvas.height = say_plot(&canvas, plot);
    gnuplot_begin(canvas.text, format, WIDTH, canvas.height);
    say(&canvas, "set multiplot\n");
    say_plot(&canvas, plot);
    say(&canvas, "unset multiplot\n");
    return g_string_free(canvas.text, FALSE);
}
