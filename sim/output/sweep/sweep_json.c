#include <string.h>

#include "sim/output/common/gap_output.h"
#include "sim/output/common/names.h"
#include "sim/output/common/shared_json.h"
#include "sim/output/common/tier_output.h"
#include "sim/output/sweep/sweep_output.h"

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
    json_put(object, "unknown", json_boolean(row->withheld));
    json_put(object, "seeds_met", json_count(row->seeds_met));
    json_put_spreads(object, row->of);
    if (row->tiers) {
        json_put(object, "tiers", json_of_tiers(row->tiers));
    }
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
    json_t *head = json_document("hpasim-sweep/1");
    json_put(head, "kubernetes", json_sprintf("1.%d", sweep->kubernetes_minor));
    json_put(head, "engine", json_string(engine_name(sweep->engine)));
    json_put(head, "seed", json_count(sweep->seed));
    json_put(head, "seeds", json_count(sweep->seeds));
    json_put(head, "duration_s", json_number_or_null(sweep->duration_s));
    json_put(head, "combinations", json_count(sweep->combinations));
    json_put(head, "partial", json_boolean(sweep->rows->len < sweep->combinations));
    json_put(head, "not_modelled", json_of_gaps(sweep->not_modelled));
    json_put(head, "assumptions", json_sentences(sweep->assumptions));
    json_append(text, head);
    g_string_truncate(text, text->len - strlen("\n}\n"));
    append_rows(text, sweep, false);
    append_rows(text, sweep, true);
    g_string_append(text, "\n}\n");
}
