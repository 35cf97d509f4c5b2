#include "sim/output/sweep/shard_file.h"

#include <float.h>
#include <string.h>

#include "sim/input/document/field.h"
#include "sim/input/document/text_file.h"
#include "sim/output/common/gap_output.h"
#include "sim/output/common/tier_output.h"

#define FORMAT_FAMILY "hpasim-share/"
#define FORMAT FORMAT_FAMILY "1"
#define WHOLE_MOST (INT64_C(1) << 53)

enum {
    FILE_MOST_MIB = 1024
};

static json_t *json_of_row(const SweepRow *row)
{
    if (row->problem) {
        return json_pack("{so so}", "index", json_count(row->index), "problem", json_text(row->problem));
    }
    json_t *json =
        json_pack("{so so}", "index", json_count(row->index), "seeds_met", json_count(row->seeds_met));
    for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
        const StatKind kind = COMPARED_STATS[column];
        const Spread of = row->of[kind];
        json_object_set_new(json, STATS[kind].field,
                            json_pack("[oooo]", json_number_or_null(of.mean), json_number_or_null(of.sd),
                                      json_number_or_null(of.min), json_number_or_null(of.max)));
    }
    if (row->withheld) {
        json_put(json, "unknown", json_true());
    }
    if (row->tiers) {
        json_put(json, "tiers", json_of_tiers(row->tiers));
    }
    return json;
}

void shard_file_append(GString *text, const Sweep *sweep, const Fingerprint *fingerprint)
{
    json_t *print = json_object(), *axes = json_array(), *rows = json_array();
    for (PrintPart part = 0; part < PRINT_PARTS; part++) {
        json_object_set_new(print, PRINT_NAMES[part], json_string(fingerprint->of[part]));
    }
    for (size_t i = 0; i < sweep->axes->len; i++) {
        const Vary *axis = sweep_axis(sweep, i);
        json_array_append_new(
            axes, json_pack("{so so}", "path", json_text(axis->path), "values", json_of_value(axis->shown)));
    }
    for (size_t i = 0; i < sweep->rows->len; i++) {
        json_array_append_new(rows, json_of_row(sweep_row(sweep, i)));
    }
    g_autoptr(json_t) json =
        json_pack("{ss so so sb so si so so sf sb so so so}", "format", FORMAT, "shard",
                  json_count(sweep->shard), "shards", json_count(sweep->shards), "partial", sweep->partial,
                  "fingerprint", print, "kubernetes_minor", sweep->kubernetes_minor, "seed",
                  json_count(sweep->seed), "seeds", json_count(sweep->seeds), "duration_s", sweep->duration_s,
                  "has_expectations", sweep->has_expectations, "axes", axes, "assumptions",
                  json_sentences(sweep->assumptions), "rows", rows);
    json_put(json, "not_modelled", json_of_gaps(sweep->not_modelled));
    g_autofree char *line = json_dumps(json, JSON_COMPACT);
    g_assert(line);
    g_string_append(text, line);
    g_string_append_c(text, '\n');
}

static size_t read_whole(const Field *map, const char *key, int64_t least, int64_t most)
{
    const Field field = field_require(map, key);
    return (size_t)field_integer(&field, least, least, most);
}

static bool read_bool(const Field *map, const char *key)
{
    const Field field = field_require(map, key);
    return field_bool(&field, false);
}

static Spread read_spread(const Field *row, StatKind kind)
{
    const Field list = field_require(row, STATS[kind].field);
    double of[4] = {0};
    if (field_count(&list) != G_N_ELEMENTS(of)) {
        field_expected(&list, "[mean, sd, min, max]");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(of) && field_ok(row); i++) {
        const Field item = field_at(&list, i);
        of[i] = field_number(&item, NAN, -DBL_MAX, DBL_MAX);
    }
    return (Spread){of[0], of[1], of[2], of[3]};
}

/* NULL if the row has none. */
static GArray *read_tiers(const Field *row)
{
    const Field map = field_get(row, "tiers");
    if (!map.value) {
        return NULL;
    }
    if (value_kind(map.value) != VALUE_MAP) {
        field_expected(&map, "a map of services");
        return NULL;
    }
    GArray *tiers = g_array_new(FALSE, FALSE, sizeof(Tier));
    for (size_t i = 0; i < value_count(map.value) && field_ok(row); i++) {
        Tier tier = {.name = g_intern_string(value_key_at(map.value, i))};
        const Field item = field_get(&map, tier.name), role = field_require(&item, "role");
        tier.role = (TierRole)field_choice(&role, 0,
                                           FIELD_WORDS(TIER_ROLE_NAMES[ROLE_FRONT_DOOR],
                                                       TIER_ROLE_NAMES[ROLE_INTERNAL],
                                                       TIER_ROLE_NAMES[ROLE_DEPENDENCY]));
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            const Field stat = field_get(&item, TIER_STATS[kind].field);
            tier.of[kind] = field_number(&stat, NAN, 0, DBL_MAX);
        }
        g_array_append_val(tiers, tier);
    }
    return tiers;
}

static void read_rows(Sweep *sweep, const Field *rows)
{
    size_t least = 0;
    for (size_t i = 0; i < field_count(rows) && field_ok(rows); i++) {
        const Field item = field_at(rows, i), problem = field_get(&item, "problem");
        SweepRow row = {.index = read_whole(&item, "index", (int64_t)least, (int64_t)sweep->combinations - 1),
                        .problem = g_strdup(field_string(&problem, NULL))};
        if (row.index % sweep->shards != sweep->shard) {
            field_fail(&item, "combination %zu belongs to another shard", row.index);
        }
        const Field unknown = field_get(&item, "unknown");
        row.withheld = field_bool(&unknown, false);
        row.seeds_met = row.problem ? 0 : read_whole(&item, "seeds_met", 0, (int64_t)sweep->seeds);
        for (size_t column = 0; column < COMPARED_STAT_COUNT; column++) {
            const StatKind kind = COMPARED_STATS[column];
            row.of[kind] = row.problem ? (Spread){NAN, NAN, NAN, NAN} : read_spread(&item, kind);
        }
        row.tiers = row.problem ? NULL : read_tiers(&item);
        g_array_append_val(sweep->rows, row);
        least = row.index + 1;
    }
}

static Sweep *read_axes(const Field *list)
{
    g_autoptr(GPtrArray) axes = g_ptr_array_new_with_free_func((GDestroyNotify)vary_free);
    for (size_t i = 0; i < field_count(list); i++) {
        const Field axis = field_at(list, i), values = field_require(&axis, "values");
        if (field_count(&values) == 0) {
            field_expected(&values, "at least one value");
            return NULL;
        }
        g_ptr_array_add(axes, vary_new_list(field_required_string(&axis, "path"), value_ref(values.value)));
    }
    if (axes->len == 0) {
        field_expected(list, "at least one setting");
    }
    return field_ok(list) ? sweep_new(axes, list->error) : NULL;
}

static Sweep *read_sweep(const Field *root)
{
    const Field axes = field_require(root, "axes"), rows = field_require(root, "rows"),
                duration = field_require(root, "duration_s"),
                assumptions = field_require(root, "assumptions");
    Sweep *sweep = read_axes(&axes);
    if (!sweep) {
        return NULL;
    }
    sweep->shards = read_whole(root, "shards", 1, SHARDS_MOST);
    sweep->shard = read_whole(root, "shard", 0, (int64_t)sweep->shards - 1);
    sweep->partial = read_bool(root, "partial");
    sweep->kubernetes_minor = (int)read_whole(root, "kubernetes_minor", 1, INT32_MAX);
    sweep->seed = read_whole(root, "seed", 0, WHOLE_MOST);
    sweep->seeds = read_whole(root, "seeds", 1, WHOLE_MOST);
    sweep->duration_s = field_number(&duration, 0, 0, (double)WHOLE_MOST);
    sweep->has_expectations = read_bool(root, "has_expectations");
    for (size_t i = 0; i < field_count(&assumptions); i++) {
        const Field item = field_at(&assumptions, i);
        g_ptr_array_add(sweep->assumptions, g_strdup(field_string(&item, "")));
    }
    const Field gaps = field_get(root, "not_modelled");
    for (size_t i = 0; i < field_count(&gaps); i++) {
        const Field item = field_at(&gaps, i);
        Unmodelled gap = {.workload = field_required_string(&item, "workload")};
        gap.what = field_required_string(&item, "what");
        gap.consequence = field_required_string(&item, "consequence");
        gap_set_add(sweep->not_modelled, &gap);
    }
    read_rows(sweep, &rows);
    return sweep;
}

static Shard *read_shard(const Value *document, const char *file, GError **error)
{
    const char *format = value_string(value_get(document, "format"));
    if (!format || !g_str_has_prefix(format, FORMAT_FAMILY)) {
        origin_fail(error, (Origin){file, 0}, "not a shard, expected the output of sweep --shard I/N --json");
        return NULL;
    }
    const Field root = field_root(document, NULL, error), version = field_get(&root, "format");
    if (strcmp(format, FORMAT) != 0) {
        field_expected(&version, FORMAT "; merge it with the version of hpasim that wrote it");
        return NULL;
    }
    const Field print = field_require(&root, "fingerprint"),
                engine = field_get(&print, PRINT_NAMES[PRINT_ENGINE]);
    g_autoptr(Shard) shard = g_new0(Shard, 1);
    shard->file = file;
    for (PrintPart part = 0; part < PRINT_PARTS; part++) {
        shard->fingerprint.of[part] = g_strdup(field_required_string(&print, PRINT_NAMES[part]));
    }
    shard->sweep = read_sweep(&root);
    if (shard->sweep) {
        shard->sweep->engine =
            field_choice(&engine, 0, FIELD_WORDS("flow", "requests")) == 0 ? TRAFFIC_FLOW : TRAFFIC_REQUESTS;
    }
    return field_ok(&root) ? g_steal_pointer(&shard) : NULL;
}

bool shard_file_read(const char *path, GPtrArray *shards, OpenedFiles *opened, GError **error)
{
    const char *file = text_file_name(path);
    g_autofree char *text = text_file_read(path, FILE_MOST_MIB, NULL, opened, error);
    g_autoptr(Value) documents = text ? json_parse_documents(text, file, error) : NULL;
    if (!documents) {
        return false;
    }
    if (value_count(documents) == 0) {
        origin_fail(error, (Origin){file, 0}, "empty, expected the output of sweep --shard I/N --json");
        return false;
    }
    for (size_t i = 0; i < value_count(documents); i++) {
        Shard *shard = read_shard(value_at(documents, i), file, error);
        if (!shard) {
            return false;
        }
        g_ptr_array_add(shards, shard);
    }
    return true;
}
