#include "sim/output/sweep/sweep_plot.h"

#include <math.h>
#include <stdlib.h>

#include "sim/output/formats/plain_text.h"
#include "sim/output/sweep/sweep_text.h"

enum {
    WIDTH = 1280,
    HEIGHT = 900,
    POINTS_MOST = 1000,
    CELLS_MOST = 60,    /* on a side */
    PANEL_LETTERS = 58, /* that fit across a panel */
    PANEL_LINES = 16,
    LABEL_LETTERS = 14,
    TITLE_LETTERS = 135,
    SUBTITLE_LETTERS = 190,
};
#define SAY g_string_append_printf

/* The values of a setting that are drawn: every `skip`th. */
typedef struct {
    const Vary *vary;
    size_t stride, skip, count;
    bool to_scale; /* else they are evenly spaced */
} Side;

typedef struct {
    GString *text;
    const Sweep *sweep;
    Side across, up; /* `up` has no `vary` in a line plot */
    size_t corner;   /* the combination at the first value of both */
} Picture;

static bool rises(const Value *values)
{
    for (size_t i = 0; i < value_count(values); i++) {
        const Value *value = value_at(values, i);
        if (value_kind(value) != VALUE_NUMBER ||
            (i > 0 && value_number(value) <= value_number(value_at(values, i - 1)))) {
            return false;
        }
    }
    return value_count(values) > 1;
}

static Side take_side(Picture *picture, size_t axis, bool is_line)
{
    const Vary *vary = sweep_axis(picture->sweep, axis);
    const size_t last = value_count(vary->shown) - 1;
    const size_t skip = last / (is_line ? POINTS_MOST : CELLS_MOST) + 1;
    const size_t stride = sweep_stride(picture->sweep, axis);
    picture->corner -= stride * sweep_position(picture->sweep, picture->corner, axis);
    return (Side){vary, stride, skip, last / skip + 1, is_line && rises(vary->shown)};
}

static void choose_sides(Picture *picture)
{
    size_t axes[2] = {0};
    size_t count = 0;
    for (size_t i = 0; i < picture->sweep->axes->len && count < G_N_ELEMENTS(axes); i++) {
        if (value_count(sweep_axis(picture->sweep, i)->shown) > 1) {
            axes[count++] = i;
        }
    }
    picture->across = take_side(picture, axes[0], count < 2);
    picture->up = count < 2 ? (Side){.count = 1} : take_side(picture, axes[1], false);
}

static double place(const Side *side, size_t nth)
{
    return side->to_scale ? value_number(value_at(side->vary->shown, nth * side->skip)) : (double)nth;
}

static double mean_of(StatKind stat, const SweepRow *row)
{
    return row->of[stat].mean;
}

static int by_index(const void *index, const void *row)
{
    const size_t wanted = *(const size_t *)index;
    const size_t found = ((const SweepRow *)row)->index;
    return (wanted > found) - (wanted < found);
}

/* Cells count along the rows. NULL if it did not run, or lacks the stat. */
static const SweepRow *row_at(const Picture *picture, StatKind stat, size_t cell)
{
    const Side *across = &picture->across;
    const Side *up = &picture->up;
    const size_t index = picture->corner + cell % across->count * across->skip * across->stride +
                         cell / across->count * up->skip * up->stride;
    const GArray *rows = picture->sweep->rows;
    const SweepRow *row = bsearch(&index, rows->data, rows->len, sizeof(SweepRow), by_index);
    return row && !row->problem && isfinite(row->of[stat].mean) ? row : NULL;
}

/* Marks that would run into the one before are left out. */
static void say_side(GString *text, const Side *side, char name)
{
    const double span = place(side, side->count - 1) - place(side, 0);
    const double margin = side->to_scale ? span / 25 : 0.5;
    SAY(text, "set %crange [%.17g:%.17g]\nset %clabel ", name, place(side, 0) - margin,
        place(side, side->count - 1) + margin, name);
    g_autofree char *path = plain_text_within(side->vary->path, name == 'x' ? 70 : 56);
    gnuplot_append_quoted(text, path);
    SAY(text, " font 'Arial,12'\nset %ctics (", name);
    double free_from = -INFINITY;
    for (size_t i = 0; i < side->count; i++) {
        g_autofree char *typed = vary_value_text(value_at(side->vary->shown, i * side->skip));
        g_autofree char *label = plain_text(typed);
        const int most = name == 'x' ? MAX(LABEL_LETTERS, PANEL_LETTERS / (int)side->count - 2) : 9;
        const double share =
            name == 'x' ? (MIN(plain_text_width(label), most) + 1.0) / PANEL_LETTERS : 1.0 / PANEL_LINES;
        const double half = share * (span + 2 * margin) / 2;
        if (place(side, i) - half >= free_from) {
            g_autofree char *shown = plain_text_within(label, most);
            gnuplot_mark(text, i == 0, shown, place(side, i));
            free_from = place(side, i) + half;
        }
    }
    SAY(text, ")\n");
}

static void say_line(const Picture *picture, StatKind stat)
{
    GString *text = picture->text;
    double least = NAN;
    double most = NAN;
    SAY(text, "$line << END\n");
    for (size_t i = 0; i < picture->across.count; i++) {
        const SweepRow *row = row_at(picture, stat, i);
        if (!row) {
            SAY(text, "%.17g NaN NaN NaN 1\n", place(&picture->across, i));
            continue;
        }
        const Spread spread = mean_of(stat, row) == 0 ? (Spread){0} : row->of[stat];
        least = spread.min > 0 ? fmin(least, spread.min) : least;
        most = fmax(most, spread.max);
        SAY(text, "%.17g %g %g %g %d\n", place(&picture->across, i), spread.mean, spread.min, spread.max,
            sweep_meets(picture->sweep, row));
    }
    const Scale scale = stat == STAT_P95 ? SCALE_SECONDS : stat == STAT_FAILED ? SCALE_SHARE : SCALE_NUMBER;
    Axis axis = plot_axis(scale, least, most > 0 ? most : NAN);
    for (size_t i = 0; stat == STAT_COST && i < axis.mark_count; i++) {
        axis.labels[i] = format_money(axis.marks[i]);
    }
    SAY(text, "END\n");
    gnuplot_value_axis(text, &axis);
    SAY(text, "plot $line using 1:2:3:4 with yerrorbars pt -1 lc rgb '" MUTED_COLOUR "',"
              " $line using 1:2 with lines lw 2 lc rgb '" LINE_COLOUR "',"
              " $line using 1:($5 > 0 ? $2 : NaN) with points pt 7 ps 1 lc rgb '" LINE_COLOUR "',"
              " $line using 1:($5 > 0 ? NaN : $2) with points pt 2 ps 2 lw 2 lc rgb '" BAD_COLOUR "'\n");
}

/* The range of a heat map's colours. Logarithmic where a few cells would take up all of it. */
typedef struct {
    double low, high;
    bool logarithmic;
} ColourRange;

static ColourRange shades_of(const Picture *picture, StatKind stat)
{
    ColourRange shades = {NAN, NAN, false};
    for (size_t cell = 0; cell < picture->across.count * picture->up.count; cell++) {
        const SweepRow *row = row_at(picture, stat, cell);
        shades.low = fmin(shades.low, row ? mean_of(stat, row) : NAN);
        shades.high = fmax(shades.high, row ? mean_of(stat, row) : NAN);
    }
    shades.logarithmic = shades.low > 0 && shades.high > 10 * shades.low;
    return shades;
}

static double shade_of(ColourRange shades, double value)
{
    if (!(shades.high - shades.low > 1e-9 * shades.high)) {
        return 0;
    }
    return shades.logarithmic ? log(value / shades.low) / log(shades.high / shades.low)
                              : (value - shades.low) / (shades.high - shades.low);
}

static bool labels_fit(const Picture *picture)
{
    return picture->across.count <= 9 && picture->up.count <= 12;
}

static void say_heat_map(const Picture *picture, StatKind stat)
{
    GString *text = picture->text;
    const ColourRange shades = shades_of(picture, stat);
    const size_t columns = picture->across.count;
    const bool labelled = labels_fit(picture);
    /* The first cell lies outside the picture: gnuplot refuses a plot without data. */
    SAY(text, "$cells << END\n-9 -9 0 0 \"\"\n");
    for (size_t cell = 0; cell < columns * picture->up.count; cell++) {
        const SweepRow *row = row_at(picture, stat, cell);
        if (row) {
            const double mean = mean_of(stat, row);
            SAY(text, "%zu %zu %g %d \"%s\"\n", cell % columns, cell / columns, shade_of(shades, mean),
                sweep_meets(picture->sweep, row), labelled ? format_stat(stat, mean).text : "");
        }
    }
    const double middle =
        shades.logarithmic ? sqrt(shades.low * shades.high) : (shades.low + shades.high) / 2;
    SAY(text, "END\nset cbtics (");
    gnuplot_mark(text, true, format_stat(stat, shades.low).text, 0);
    if (shade_of(shades, shades.high) > 0) {
        gnuplot_mark(text, false, format_stat(stat, middle).text, 0.5);
        gnuplot_mark(text, false, format_stat(stat, shades.high).text, 1);
    }
    SAY(text, ")\n");
}

static void say_cells(const Picture *picture)
{
    const double aside = labels_fit(picture) ? 0.36 : 0;
    SAY(picture->text,
        "plot $cells using 1:2:(0.5):(0.5):3 with boxxyerror fs solid 1 noborder lc palette,"
        " $cells using 1:2:5 with labels font 'Arial,11' tc rgb '" TEXT_COLOUR "',"
        " $cells using ($1 + %g):($4 > 0 ? NaN : $2 + %g) with points pt 2 ps 1.2 lw 1.5 lc rgb '" BAD_COLOUR
        "'\n",
        aside, aside * 0.85);
}

static char *how_to_read(const Picture *picture)
{
    const Sweep *sweep = picture->sweep;
    GString *text =
        g_string_new(sweep->has_expectations ? "A red cross missed an expectation on some seed. " : "");
    if (!picture->up.vary && sweep->seeds > 1) {
        g_string_append(text, "Bars span the seeds. ");
    }
    if (picture->across.skip > 1 || picture->up.skip > 1) {
        g_string_append(text, "Some values are left out; candidates.csv has all. ");
    }
    g_autoptr(Value) held = value_new_map((Origin){0});
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const Vary *axis = sweep_axis(sweep, i);
        if (axis != picture->across.vary && axis != picture->up.vary) {
            value_put(held, axis->path,
                      value_ref(value_at(axis->shown, sweep_position(sweep, picture->corner, i))));
        }
    }
    if (value_count(held) > 0) {
        g_autofree char *settings = vary_settings_text(held);
        SAY(text, "At %s", settings);
    }
    return g_string_free(text, FALSE);
}

static void say_heading_line(GString *text, const char *words, int letters, double y, const char *style)
{
    g_autofree char *shown = plain_text_within(words, letters);
    gnuplot_label(text, shown, 0.02, y, style);
}

static void say_heading(const Picture *picture, PlotFormat format)
{
    GString *text = picture->text;
    gnuplot_begin(text, format, WIDTH, HEIGHT);
    SAY(text, "%sset cbrange [0:1]\nset palette defined (0 '#f3f8fc', 1 '#5fa3d9')\nset multiplot\n",
        picture->up.vary ? "unset grid\n" : "");
    g_autofree char *verdict = sweep_verdict(picture->sweep);
    g_autofree char *method = sweep_method(picture->sweep);
    g_autofree char *reading = how_to_read(picture);
    say_heading_line(text, verdict, TITLE_LETTERS, 0.032, LABEL_TITLE);
    say_heading_line(text, method, SUBTITLE_LETTERS, 0.06, LABEL_FAINT);
    say_heading_line(text, reading, SUBTITLE_LETTERS, 0.083, LABEL_FAINT);
}

char *sweep_plot_script(const Sweep *sweep, PlotFormat format)
{
    const SweepRow *best = sweep_best(sweep);
    if (!best) {
        return NULL;
    }
    Picture picture = {.text = g_string_new(NULL), .sweep = sweep, .corner = best->index};
    choose_sides(&picture);
    say_heading(&picture, format);
    say_side(picture.text, &picture.across, 'x');
    if (picture.up.vary) {
        say_side(picture.text, &picture.up, 'y');
    }
    for (size_t i = 0; i < SWEEP_STAT_COUNT; i++) {
        const double left = i % 2 == 0 ? 0.085 : 0.58;
        const double top = i < 2 ? 0.85 : 0.405;
        SAY(picture.text, "set margins at screen %g, at screen %g, at screen %g, at screen %g\n", left,
            left + (picture.up.vary ? 0.335 : 0.39), top - 0.33, top);
        SAY(picture.text, "set label '%s' at screen %g, %g font 'Arial Bold,14'\n",
            STATS[SWEEP_STATS[i]].heading, left, top + 0.02);
        if (picture.up.vary) {
            say_heat_map(&picture, SWEEP_STATS[i]);
            say_cells(&picture);
        } else {
            say_line(&picture, SWEEP_STATS[i]);
        }
        SAY(picture.text, "unset label\n");
    }
    SAY(picture.text, "unset multiplot\n");
    return g_string_free(picture.text, FALSE);
}
