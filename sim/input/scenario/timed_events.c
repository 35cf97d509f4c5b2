#include "sim/input/scenario/timed_events.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/scenario/failure_events.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/input/settings/settings.h"
#include "sim/spec/limits.h"

typedef struct {
    Field field;
    TimedEvent event; /* what the table of keys stores */
} Written;

typedef struct {
    Spec *spec;
    Documents *documents;
    SpecBasis basis;
    GHashTable *assumed; /* the sentences of the versions so far */
} Resolver;

static void collect(GArray *written, const Field *list)
{
    for (size_t i = 0; i < field_count(list); i++) {
        Written one = {.field = field_at(list, i)};
        keys_read(&EVENT_KEYS, &one.field, &one.event);
        g_array_append_val(written, one);
    }
}

static int compare_times(const void *a, const void *b)
{
    const TimeMs first_ms = ((const Written *)a)->event.at_ms;
    const TimeMs second_ms = ((const Written *)b)->event.at_ms;
    return (first_ms > second_ms) - (first_ms < second_ms);
}

static TimedKind read_kind(const Field *event)
{
    TimedKind found = TIMED_SCALE;
    int count = 0;
    const char *actions[TIMED_SET + 2] = {0};
    for (TimedKind kind = 0; kind <= TIMED_SET; kind++) {
        actions[kind] = EVENT_KEYS.keys[kind].name;
        if (keys_written(event, actions[kind])) {
            found = kind;
            count++;
        }
    }
    if (count != 1) {
        g_autofree char *expected = suggest_text("", actions);
        field_fail(event, "found %d actions, expected one of%s", count, strchr(expected, ' '));
    }
    return found;
}

static size_t read_workload(Documents *documents, const Field *event, TimedKind kind)
{
    const Field field = field_get(event, "workload");
    const char *name = field_string(&field, NULL);
    if (name && timed_kind_takes_nodes(kind)) {
        field_fail(&field, "nodes belong to no workload, expected %s without one",
                   EVENT_KEYS.keys[kind].name);
    }
    if (!name && (timed_kind_takes_nodes(kind) || kind == TIMED_METRICS_OUTAGE || kind == TIMED_SET)) {
        return EVERY_WORKLOAD;
    }
    const WorkloadRange range =
        documents_choose(documents, name, name ? &field : event, "add workload = NAME, or \"*\" for all");
    return range.count == 1 && kind != TIMED_SET ? range.first : EVERY_WORKLOAD;
}

static void require_unchanged(const Field *set, bool same, const char *what)
{
    if (!same) {
        field_fail(set, "%s cannot change during a run, expected it in a policy or the scenario instead",
                   what);
    }
}

static bool has_same_callees(const ServerModel *one, const ServerModel *other)
{
    bool same = one->call_count == other->call_count;
    for (size_t i = 0; i < one->call_count && same; i++) {
        same = one->calls[i].callee == other->calls[i].callee;
    }
    return same;
}

static bool has_same_dependencies(const Spec *one, const Spec *other)
{
    bool same = one->dependency_count == other->dependency_count;
    for (size_t i = 0; i < one->dependency_count && same; i++) {
        same = g_str_equal(one->dependencies[i].name, other->dependencies[i].name);
    }
    return same;
}

/* A run keeps state for each container and pool, and reads some keys only at its start. */
static void check_same_shape(const Spec *spec, const Spec *version, const Field *set)
{
    const ClusterSpec *before = &spec->cluster;
    const ClusterSpec *after = &version->cluster;
    require_unchanged(set, before->present == after->present && before->autoscaler == after->autoscaler,
                      "the node autoscaler");
    require_unchanged(set, before->pool_count == after->pool_count, "the list of pools");
    for (size_t i = 0; i < before->pool_count && field_ok(set); i++) {
        require_unchanged(set, g_str_equal(before->pools[i].name, after->pools[i].name), "the list of pools");
    }
    require_unchanged(set,
                      spec->control.sync_phase_ms == version->control.sync_phase_ms &&
                          spec->control.scrape_phase_ms == version->control.scrape_phase_ms,
                      "a phase");
    require_unchanged(set, has_same_dependencies(spec, version), "the list of dependencies");
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *old = &spec->workloads[i];
        const WorkloadSpec *new = &version->workloads[i];
        require_unchanged(set, (old->range.by == &WAKE_AUTOSCALER) == (new->range.by == &WAKE_AUTOSCALER),
                          "whether an app has `wake`");
        require_unchanged(set, old->app.model.kind == new->app.model.kind, "an app's `kind`");
        require_unchanged(set, has_same_callees(&old->app.model, &new->app.model),
                          "whom an app calls (`per_request = 0` stops a call)");
        require_unchanged(set, old->app.model.has_users == new->app.model.has_users,
                          "whether an app has `users` or a `load`");
        require_unchanged(
            set, old->pod.container_count == new->pod.container_count && old->pod.main == new->pod.main,
            "a pod's list of containers");
        require_unchanged(set, old->range.by == new->range.by && old->hpa_count == new->hpa_count,
                          "the kind of autoscaler");
        require_unchanged(
            set,
            old->app.start == new->app.start && old->app.pod_age_ms == new->app.pod_age_ms &&
                (old->app.start != START_COUNT || old->app.start_replicas == new->app.start_replicas),
            "an app's `start` or `pod_age`");
    }
}

/* A version words some assumptions differently, as it borrows its load; one without any change shows how. */
static void learn_assumptions(Resolver *resolver, GError **error)
{
    g_autoptr(Spec) unchanged =
        *error ? NULL : documents_to_spec(resolver->documents, &resolver->basis, error);
    for (guint i = 0; unchanged && i < unchanged->assumptions->len; i++) {
        g_hash_table_add(resolver->assumed, g_strdup(unchanged->assumptions->pdata[i]));
    }
}

/* Only the first spec's assumptions are shown, so it takes on those that a version adds. */
static void pass_on_assumptions(Resolver *resolver, const Spec *version, TimeMs at_ms)
{
    for (guint i = 0; i < version->assumptions->len; i++) {
        const char *sentence = version->assumptions->pdata[i];
        if (g_hash_table_add(resolver->assumed, g_strdup(sentence)) && at_ms <= resolver->spec->duration_ms) {
            spec_assume_weighted(resolver->spec, spec_weight_of(version, sentence), "From %s on: %s",
                                 format_time(time_to_s(at_ms)).text, sentence);
        }
    }
}

static const Spec *resolve_version(Resolver *resolver, const Written *written, const Field *set)
{
    if (g_hash_table_size(resolver->assumed) == 0) {
        learn_assumptions(resolver, set->error);
    }
    settings_apply(resolver->documents, set, value_string(value_get(written->field.value, "workload")));
    Spec *version =
        field_ok(set) ? documents_to_spec(resolver->documents, &resolver->basis, set->error) : NULL;
    if (!version) {
        return NULL;
    }
    version->duration_ms = resolver->spec->duration_ms;
    check_same_shape(resolver->spec, version, set);
    pass_on_assumptions(resolver, version, written->event.at_ms);
    return spec_own(resolver->spec, version, (GDestroyNotify)spec_free);
}

static TimedEvent read_event(Resolver *resolver, const Written *written)
{
    TimedEvent event = written->event;
    event.kind = read_kind(&written->field);
    event.workload = read_workload(resolver->documents, &written->field, event.kind);
    const Field action = field_get(&written->field, EVENT_KEYS.keys[event.kind].name);
    if (timed_kind_takes_nodes(event.kind) && !resolver->spec->cluster.present) {
        field_fail(&action, "there are no nodes to lose, expected a `cluster` in the scenario");
    } else if (event.kind == TIMED_SET) {
        event.version = resolve_version(resolver, written, &action);
    }
    failure_event_read(resolver->spec, &written->field, &event);
    return event;
}

static void check_set_count(const Spec *spec, const GArray *written)
{
    size_t sets = 0;
    for (guint i = 0; i < written->len; i++) {
        const Field set = field_get(&g_array_index(written, Written, i).field, "set");
        if (field_present(&set) && ++sets * spec->workload_count > LIMIT_SET_WORKLOADS) {
            field_fail(
                &set,
                "`set` events times workloads are over the limit of %s, expected at most %s such events; "
                "one can hold the settings of many workloads",
                format_number(LIMIT_SET_WORKLOADS).text, format_number((double)sets - 1).text);
            return;
        }
    }
}

bool timed_events_read(Spec *spec, Documents *documents, const SpecBasis *basis, const Value *further,
                       GError **error)
{
    g_autoptr(Value) own = (Value *)value_ref(value_get(documents->scenario, "events"));
    const Field lists[] = {field_root(own, "events", error), field_root(further, "events", error)};
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(Written));
    collect(written, &lists[0]);
    collect(written, &lists[1]);
    check_set_count(spec, written);
    g_array_sort(written, compare_times); /* stable, so ties keep their written order */

    g_autoptr(GHashTable) assumed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Resolver resolver = {spec, documents, *basis, assumed};
    resolver.basis.baseline = basis->baseline ? basis->baseline : spec;
    spec->events = spec_alloc(spec, TimedEvent, written->len);
    for (guint i = 0; i < written->len && !*error; i++) {
        const TimedEvent event = read_event(&resolver, &g_array_index(written, Written, i));
        if (event.at_ms <= spec->duration_ms) {
            spec->events[spec->event_count++] = event;
        } else {
            spec_assume(spec, "The `%s` event at %s never happens: the run ends at %s.",
                        EVENT_KEYS.keys[event.kind].name, format_time(time_to_s(event.at_ms)).text,
                        format_time(time_to_s(spec->duration_ms)).text);
        }
    }
    failure_events_assume(spec);
    return !*error;
}
