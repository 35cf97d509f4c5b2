#include "sim/input/scenario/expect.h"

#include <math.h>
#include <string.h>

#include "sim/input/document/value_path.h"
#include "sim/input/scenario/keys/scenario_keys.h"

enum {
    MOST_NAMED = 5
};

Expect expect_read(const Field *expect)
{
    Expect result = {0};
    keys_read(&EXPECT_KEYS, expect, &result);
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        g_assert(g_str_equal(EXPECT_KEYS.keys[kind].name, STATS[kind].key));
        result.has[kind] = keys_written(expect, STATS[kind].key);
    }
    return result;
}

bool expect_takes_window(const Expect *expect)
{
    bool takes = false;
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        takes = takes || (expect->has[kind] && expect_is_about_requests(kind));
    }
    return takes;
}

void expect_check_window(const Field *expect, bool taken)
{
    const Field window = field_get(expect, "window");
    if (field_present(&window) && !taken) {
        field_fail(&window, "a window alone checks nothing, expected p50, p95, p99 or failed beside it");
    }
}

static const Value *nodes_bound_in(const Value *owner)
{
    return value_get(value_get(owner, "expect"), STATS[STAT_NODES].key);
}

void expect_check_nodes(const Spec *spec, const Field *scenario)
{
    const Value *apps = value_get(scenario->value, "apps");
    for (size_t i = 0; i < value_count(apps); i++) {
        const Value *own = nodes_bound_in(value_at(apps, i));
        if (value_kind(own) != VALUE_NULL) {
            const Field bound = field_root(own, "app.expect.nodes", scenario->error);
            field_fail(&bound, "workloads share the nodes, expected this bound in the top-level `expect`");
        }
    }
    if (spec->expect.has[STAT_NODES] && !spec->cluster.present) {
        const Field bound = field_root(nodes_bound_in(scenario->value), "expect.nodes", scenario->error);
        field_fail(&bound, "no nodes are simulated, expected a `cluster` in the scenario");
    }
}

const Value *expect_override_in_apps(const Value *scenario, const char *key, const Field *bound)
{
    const Value *apps = value_get(scenario, "apps");
    if (value_kind(apps) != VALUE_MAP) {
        return value_ref(scenario);
    }
    g_autofree char *path = g_strconcat("expect.", key, NULL);
    Value *changed = value_copy(scenario), *changed_apps = value_copy(apps);
    for (size_t i = 0; i < value_count(apps); i++) {
        const Value *app = value_at(apps, i);
        if (value_kind(value_get(value_get(app, "expect"), key)) != VALUE_NULL) {
            value_put(changed_apps, value_key_at(apps, i), value_path_set(app, path, bound));
        }
    }
    value_put(changed, "apps", changed_apps);
    return changed;
}

void expect_require_requests(Expect *expect, const Value *app)
{
    for (StatKind kind = 0; kind < BOUNDED_STATS; kind++) {
        expect->needs_requests[kind] =
            expect_is_about_requests(kind) &&
            value_kind(value_get(value_get(app, "expect"), STATS[kind].key)) != VALUE_NULL;
    }
}

void expect_list_assumptions(Spec *spec)
{
    bool any = false;
    for (StatKind kind = 0; spec->workload_count > 1 && kind < BOUNDED_STATS; kind++) {
        g_autoptr(GPtrArray) exempt = g_ptr_array_new();
        for (size_t i = 0; expect_is_per_workload(kind) && i < spec->workload_count; i++) {
            const WorkloadSpec *workload = &spec->workloads[i];
            any = any || (expect_is_about_service(kind) && !isnan(spec_limit_for(spec, workload, kind)));
            if (spec->expect.has[kind] && workload->expect.has[kind]) {
                g_ptr_array_add(exempt, (char *)workload->name);
            }
        }
        if (exempt->len > 0) {
            g_autofree char *names = format_list(exempt, MOST_NAMED, "");
            spec_assume(spec, "The top-level bound on %s gives way to the app's own for %s.", STATS[kind].key,
                        names);
        }
    }
    if (any) {
        g_ptr_array_insert(
            spec->assumptions, 0,
            g_strdup("Bounds on latency, failures and backlog are judged for each workload, not "
                     "on a p95 or an error rate of all requests together."));
    }
}
