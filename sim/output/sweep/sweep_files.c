#include "sim/output/sweep/sweep_files.h"

#include "sim/output/formats/json_parts.h"
#include "sim/output/run/csv_out.h"
#include "sim/output/run/json_out.h"
#include "sim/output/run/names.h"
#include "sim/output/run/result_files.h"
#include "sim/output/sweep/sweep_plot.h"
#include "sim/output/sweep/sweep_words.h"

static json_t *of_row(const Sweep *sweep, const SweepRow *row)
{
    g_autoptr(Value) settings = sweep_shown_settings(sweep, row->index);
    g_autofree char *name = vary_settings_text(settings);
    json_t *object = json_pack("{so so}", "name", json_text(name), "settings", json_of_value(settings));
    if (row->problem) {
        json_put(object, "problem", json_text(row->problem));
        return object;
    }
    json_put(object, "meets", json_boolean(sweep_meets(sweep, row)));
    json_put(object, "seeds_met", json_integer((json_int_t)row->seeds_met));
    json_put_spreads(object, row->of);
    return object;
}

static void append_rows(GString *text, const Sweep *sweep, bool skipped)
{
    g_string_append_printf(text, ",\n  \"%s\": [", skipped ? "skipped" : "candidates");
    const char *comma = "";
    for (size_t i = 0; i < sweep->rows->len; i++) {
        const SweepRow *row = sweep_row(sweep, i);
        if ((row->problem != NULL) == skipped) {
            g_string_append_printf(text, "%s\n    ", comma);
            json_append_inline(text, of_row(sweep, row));
            comma = ",";
        }
    }
    g_string_append(text, *comma ? "\n  ]" : "]");
}

void json_append_sweep(GString *text, const Sweep *sweep)
{
    json_t *head = json_object();
    json_put(head, "format", json_string("hpasim-sweep/1"));
    json_put(head, "version", json_string(HPASIM_VERSION));
    json_put(head, "engine", json_string(engine_name(sweep->engine)));
    json_put(head, "seed", json_integer((json_int_t)sweep->seed));
    json_put(head, "seeds", json_integer((json_int_t)sweep->seeds));
    json_put(head, "duration_s", json_figure(sweep->duration_s));
    json_put(head, "combinations", json_integer((json_int_t)sweep->combinations));
    json_put(head, "partial", json_boolean(sweep->rows->len < sweep->combinations));
    json_put(head, "assumptions", json_sentences(sweep->assumptions));
    json_append(text, head);
    g_string_truncate(text, text->len - strlen("\n}\n"));
    append_rows(text, sweep, false);
    append_rows(text, sweep, true);
    g_string_append(text, "\n}\n");
}

static char *script_of(const void *sweep, PlotFormat format)
{
    return sweep_plot_script(sweep, format);
}

bool sweep_files_write(const char *folder, const Sweep *sweep, GPtrArray *notes, GError **error)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    json_append_sweep(summary, sweep);
    csv_append_sweep(table, sweep);
    const DataFile files[] = {{"summary.json", summary}, {"candidates.csv", table}};
    return data_files_write(folder, files, G_N_ELEMENTS(files), sweep_best(sweep) ? script_of : NULL, sweep,
                            NULL, notes, error);
}
