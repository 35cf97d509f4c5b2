/* Deployments and StatefulSets against the recordings of their real controllers in test/data/rollouts. */
#include <criterion/criterion.h>

#include "sim/engine/run.h"
#include "sim/input/document/json.h"
#include "test/support/gunzip.h"
#include "test/support/spec_from_text.h"

static void keep_event(void *events, const Event *event)
{
    g_array_append_val(events, *event);
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static Spec *spec_of(const json_t *recording)
{
    g_autoptr(GString) scenario = g_string_new(NULL);
    g_string_printf(scenario,
                    "return { duration = %g, apps = { web = { load = 0 } },"
                    " control = { pod_start = %g, endpoint_delay = 0 }, events = {",
                    number_in(recording, "seconds"), number_in(recording, "readyAfterSeconds"));
    const json_t *steps = json_object_get(recording, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        if (json_object_get(step, "rollout")) {
            g_string_append_printf(scenario, "{ at = %g, rollout = true },", number_in(step, "at"));
        }
        if (json_object_get(step, "scale")) {
            g_string_append_printf(scenario, "{ at = %g, scale = %g },", number_in(step, "at"),
                                   number_in(step, "scale"));
        }
    }
    g_string_append(scenario, "} }");
    char *manifest = json_dumps(json_array_get(json_object_get(recording, "objects"), 0), 0);
    Spec *spec = spec_from_text(manifest, scenario->str, NULL);
    free(manifest);
    return spec;
}

static guint next_of_kind(const GArray *events, guint from, EventKind kind)
{
    while (from < events->len && g_array_index(events, Event, from).kind != kind) {
        from++;
    }
    return from;
}

/* The real controllers take a moment for each step, so an event may come 2 s and 5% early or late. */
static void expect_same_times(const json_t *recording, const char *what, const GArray *events, EventKind kind)
{
    const char *name = json_string_value(json_object_get(recording, "name"));
    const json_t *log = json_object_get(recording, "log");
    guint next = next_of_kind(events, 0, kind);
    for (size_t i = 0; i < json_array_size(log); i++) {
        const json_t *real = json_array_get(log, i);
        if (g_str_equal(json_string_value(json_object_get(real, "what")), what)) {
            cr_assert_lt(next, events->len, "%s: too few pods are %s", name, what);
            const double at_s = time_to_s(g_array_index(events, Event, next).at_ms);
            cr_expect_float_eq(at_s, number_in(real, "t"), 2 + at_s / 20, "%s: %s at %g", name, what, at_s);
            next = next_of_kind(events, next + 1, kind);
        }
    }
    cr_expect_eq(next, events->len, "%s: too many pods are %s", name, what);
}

Test(recorded_rollouts, pods_come_and_go_when_the_real_ones_did)
{
    g_autofree char *text = gunzip_text(SOURCE_DIR "/test/data/rollouts/rollouts.jsonl.gz");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    cr_assert_eq(g_strv_length(lines), 27);
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) recording = json_loads(*line, 0, NULL);
        g_autoptr(Spec) spec = spec_of(recording);
        g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
        g_autoptr(GError) error = NULL;
        const Observer observer = {.context = events, .on_event = keep_event};
        cr_assert(run_simulate(spec, TRAFFIC_FLOW, 1, &observer, 1, &error));
        expect_same_times(recording, "created", events, EVENT_POD_CREATED);
        expect_same_times(recording, "ready", events, EVENT_POD_READY);
        expect_same_times(recording, "deleted", events, EVENT_POD_DELETED);
    }
}
