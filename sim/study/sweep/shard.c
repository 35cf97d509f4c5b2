#include "sim/study/sweep/shard.h"

#include <string.h>

#include "models/base/digest.h"
#include "sim/spec/gaps.h"

#define PROGRAM "hpasim " HPASIM_VERSION

const char *const PRINT_NAMES[PRINT_PARTS] = {
    [PRINT_PROGRAM] = "program", [PRINT_INPUTS] = "inputs", [PRINT_RANGES] = "ranges",
    [PRINT_SEEDS] = "seeds",     [PRINT_ENGINE] = "engine",
};

Fingerprint fingerprint_of(const Sweep *sweep, const Inputs *inputs)
{
    g_autoptr(GChecksum) of_inputs = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) of_ranges = g_checksum_new(G_CHECKSUM_SHA256);
    inputs_digest(inputs, of_inputs);
    for (size_t i = 0; i < sweep->axes->len; i++) {
        digest_text(of_ranges, sweep_axis(sweep, i)->path);
        value_digest(sweep_axis(sweep, i)->values, of_ranges);
    }
    return (Fingerprint){{
        [PRINT_PROGRAM] = g_strdup(PROGRAM),
        [PRINT_INPUTS] = g_strdup(g_checksum_get_string(of_inputs)),
        [PRINT_RANGES] = g_strdup(g_checksum_get_string(of_ranges)),
        [PRINT_SEEDS] = g_strdup_printf("%zu from %" G_GUINT64_FORMAT, sweep->seeds, sweep->seed),
        [PRINT_ENGINE] = g_strdup(sweep->engine == TRAFFIC_FLOW ? "flow" : "requests"),
    }};
}

void fingerprint_clear(Fingerprint *fingerprint)
{
    for (PrintPart part = 0; part < PRINT_PARTS; part++) {
        g_free(fingerprint->of[part]);
    }
}

void shard_free(Shard *shard)
{
    fingerprint_clear(&shard->fingerprint);
    g_clear_pointer(&shard->sweep, sweep_free);
    g_free(shard);
}

static void complain(GString *problems, const Shard *shard)
{
    g_string_append_printf(problems, "; share %zu/%zu (%s) ", shard->sweep->shard, shard->sweep->shards,
                           shard->file);
}

/* What sets it apart from `model`, or NULL. */
static const char *difference(const Shard *shard, const Shard *model)
{
    static const char *const WORDS[PRINT_PARTS] = {
        [PRINT_PROGRAM] = "a different version of hpasim",
        [PRINT_INPUTS] = "different inputs (manifests, scenario, traces or settings)",
        [PRINT_RANGES] = "different --vary ranges",
        [PRINT_SEEDS] = "different seeds",
        [PRINT_ENGINE] = "a different engine",
    };
    for (PrintPart part = 0; part < PRINT_PARTS; part++) {
        if (strcmp(shard->fingerprint.of[part], model->fingerprint.of[part]) != 0) {
            return WORDS[part];
        }
    }
    if (shard->sweep->combinations != model->sweep->combinations) {
        return WORDS[PRINT_RANGES];
    }
    return shard->sweep->shards != model->sweep->shards ? "a different number of shares" : NULL;
}

/* One of the majority if there is one (Boyer and Moore's vote), so that the odd ones get the blame. */
static const Shard *most_usual(const GPtrArray *shards)
{
    const Shard *leader = NULL;
    size_t lead = 0;
    for (guint i = 0; i < shards->len; i++) {
        if (lead == 0) {
            leader = shards->pdata[i];
        }
        lead = difference(shards->pdata[i], leader) ? lead - 1 : lead + 1;
    }
    return leader;
}

static void place_shards(const GPtrArray *shards, const Shard *model, Shard **placed, GString *problems)
{
    for (guint i = 0; i < shards->len; i++) {
        Shard *shard = shards->pdata[i];
        const Sweep *sweep = shard->sweep;
        const char *differs = difference(shard, model);
        if (differs) {
            complain(problems, shard);
            g_string_append_printf(problems, "comes from %s than share %zu/%zu (%s)", differs,
                                   model->sweep->shard, model->sweep->shards, model->file);
            continue;
        }
        if (sweep->partial || sweep->rows->len != sweep_shard_size(sweep)) {
            complain(problems, shard);
            g_string_append_printf(problems, "is partial, with %u of %zu combinations", sweep->rows->len,
                                   sweep_shard_size(sweep));
        }
        if (placed[sweep->shard]) {
            complain(problems, shard);
            g_string_append_printf(problems, "is repeated: it is in %s already", placed[sweep->shard]->file);
        } else {
            placed[sweep->shard] = shard;
        }
    }
}

static void name_missing(Shard *const *placed, size_t count, GString *problems)
{
    g_autoptr(GString) list = g_string_new(NULL);
    size_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        if (placed[i]) {
            continue;
        }
        missing++;
        if (i == 0 || placed[i - 1]) {
            g_string_append_printf(list, "%s%zu", list->len ? ", " : "", i);
        } else if (i + 1 == count || placed[i + 1]) {
            g_string_append_printf(list, " to %zu", i);
        }
    }
    if (missing > 0) {
        g_string_append_printf(problems, "; %s %s of %zu %s missing", missing > 1 ? "shares" : "share",
                               list->str, count, missing > 1 ? "are" : "is");
    }
}

static Sweep *interleave(Shard *const *placed, size_t count)
{
    const size_t combinations = placed[0]->sweep->combinations;
    g_autofree SweepRow *rows = g_new(SweepRow, combinations);
    for (size_t index = 0; index < combinations; index++) {
        SweepRow *row = &g_array_index(placed[index % count]->sweep->rows, SweepRow, index / count);
        rows[index] = *row;
        row->problem = NULL;
        row->tiers = NULL;
    }
    Sweep *whole = g_steal_pointer(&placed[0]->sweep);
    whole->shards = 1;
    for (size_t i = 1; i < count; i++) {
        gap_set_add_all(whole->not_modelled, placed[i]->sweep->not_modelled);
    }
    g_array_set_size(whole->rows, 0);
    g_array_append_vals(whole->rows, rows, (guint)combinations);
    return whole;
}

Sweep *shards_join(const GPtrArray *shards, GError **error)
{
    const Shard *model = most_usual(shards);
    g_assert(model);
    const size_t count = model->sweep->shards;
    g_autofree Shard **placed = g_new0(Shard *, count);
    g_autoptr(GString) problems = g_string_new(NULL);
    place_shards(shards, model, placed, problems);
    name_missing(placed, count, problems);
    if (problems->len > 0) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "merge: %s; expected each share of one sweep once, run to its end",
                    problems->str + strlen("; "));
        return NULL;
    }
    Sweep *whole = interleave(placed, count);
    const char *program = model->fingerprint.of[PRINT_PROGRAM];
    if (!g_str_equal(program, PROGRAM)) {
        g_ptr_array_insert(whole->assumptions, 0,
                           g_strdup_printf("These runs were made by %s, and only merged by " PROGRAM
                                           ", whose own results may differ.",
                                           program));
    }
    return whole;
}
