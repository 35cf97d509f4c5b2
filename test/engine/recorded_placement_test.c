/* Expected values are the real scheduler's and Cluster Autoscaler's (test/data/placement). */
#include <criterion/criterion.h>

#include "sim/input/document/json.h"
#include "test/support/gunzip.h"
#include "test/support/small_run.h"
#include "test/support/spec_from_text.h"

enum {
    STEP_S = 10
};

static const char *text_of(const json_t *map, const char *key)
{
    return json_string_value(json_object_get(map, key));
}

static int integer_of(const json_t *map, const char *key, int fallback)
{
    return json_object_get(map, key) ? (int)json_integer_value(json_object_get(map, key)) : fallback;
}

static void write_entries(GString *lua, json_t *map)
{
    const char *key;
    json_t *value;
    json_object_foreach(map, key, value)
    {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(lua, "['%s'] = %s, ", key, text);
        free(text);
    }
}

static void write_pool(GString *lua, const json_t *pool, int boot_s)
{
    const char *gpus = text_of(json_object_get(pool, "extra"), "nvidia.com/gpu");
    g_string_append_printf(
        lua,
        "{ name = '%s', cpu = '%s', memory = '%s', gpus = %s, max_pods = %d, ephemeral_storage = '20Gi', "
        "initial = %d, min = %d, max = %d, boot = %d, labels = { ",
        text_of(pool, "name"), text_of(pool, "cpu"), text_of(pool, "memory"), gpus ? gpus : "0",
        integer_of(pool, "maxPods", 110), integer_of(pool, "nodes", 0), integer_of(pool, "min", 0),
        integer_of(pool, "max", 100), boot_s);
    write_entries(lua, json_object_get(pool, "labels"));
    g_string_append(lua, "}, taints = { ");
    size_t i;
    const json_t *taint;
    json_array_foreach(json_object_get(pool, "taints"), i, taint)
    {
        g_string_append_printf(lua, "'%s=%s:%s', ", text_of(taint, "key"), text_of(taint, "value"),
                               text_of(taint, "effect"));
    }
    g_string_append(lua, "} }, ");
}

static char *scenario_of(const json_t *recording)
{
    const json_t *steps = json_object_get(recording, "steps");
    GString *lua = g_string_new(NULL);
    g_string_printf(
        lua,
        "return { duration = %d, apps = { ['*'] = { load = 0 } }, control = { pod_start = %d }, events = { ",
        integer_of(recording, "seconds", ((int)json_array_size(steps) + 1) * STEP_S),
        integer_of(recording, "readyAfterSeconds", 0));
    size_t i;
    const json_t *item;
    json_array_foreach(steps, i, item)
    {
        g_string_append_printf(lua, "{ at = %d, workload = '%s', scale = %d }, ",
                               integer_of(item, "at", ((int)i + 1) * STEP_S), text_of(item, "workload"),
                               integer_of(item, "scale", 0));
    }
    g_string_append_printf(lua, "}, cluster = { autoscaler = '%s', ",
                           text_of(recording, "clusterAutoscaler") ? "cluster-autoscaler" : "none");
    write_entries(lua, json_object_get(recording, "flags"));
    g_string_append(lua, "pools = { ");
    json_array_foreach(json_object_get(recording, "pools"), i, item)
    {
        write_pool(lua, item, integer_of(recording, "bootSeconds", 0));
    }
    g_string_append(lua, "} } }");
    return g_string_free(lua, FALSE);
}

static bool ends_as(const Spec *spec, uint64_t seed, const json_t *real)
{
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.seed = seed, .timeline = true});
    bool same = (size_t)result->nodes_final == json_object_size(json_object_get(real, "nodes"));
    for (size_t i = 0; i < spec->workload_count; i++) {
        const GArray *timeline = result->workloads[i].timeline;
        same = same && g_array_index(timeline, Snapshot, timeline->len - 1).pending ==
                           integer_of(json_object_get(real, "pending"), spec->workloads[i].name, 0);
    }
    return same;
}

/* Ties are broken at random, and scans come at a random phase. */
Test(recorded_placement, each_case_ends_with_the_real_nodes_and_pending_pods)
{
    g_autofree char *text = gunzip_text(SOURCE_DIR "/test/data/placement/cases.jsonl.gz");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    cr_assert_eq(g_strv_length(lines), 54);
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) recording = json_loads(*line, 0, NULL);
        g_autoptr(json_t) list = json_pack("{sssssO}", "apiVersion", "v1", "kind", "List", "items",
                                           json_object_get(recording, "objects"));
        char *manifests = json_dumps(list, 0);
        g_autofree char *scenario = scenario_of(recording);
        const json_t *after = json_object_get(recording, "after");
        g_autoptr(GError) error = NULL;
        g_autoptr(Spec) spec =
            spec_try_text((InputText){manifests, scenario, {.kubernetes = after ? "1.31" : "1.34"}}, &error);
        free(manifests);
        cr_assert(spec, "%s: %s", text_of(recording, "name"), error ? error->message : "");
        bool agrees = false;
        for (uint64_t seed = 1; !agrees && seed <= 8; seed++) {
            agrees =
                ends_as(spec, seed, after ? after : json_array_get(json_object_get(recording, "runs"), 0));
        }
        cr_expect(agrees, "%s", text_of(recording, "name"));
    }
}
