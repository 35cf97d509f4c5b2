#include "sim/input/scenario/calls.h"

#include "sim/input/document/remarks.h"
#include "sim/input/document/suggest.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "sim/spec/limits.h"
#include "sim/spec/services.h"

#define DEPENDENCY_TIMEOUT_S 30.0

static int by_name(const void *a, const void *b)
{
    return strcmp(((const DependencySpec *)a)->name, ((const DependencySpec *)b)->name);
}

static DependencySpec read_dependency(Spec *spec, const Field *field)
{
    /* A database finishes the query of a client that has gone. */
    DependencySpec dependency = {.name = spec_printf(spec, "%s", field->key),
                                 .model = {.load_scale = 1,
                                           .workers = SERVER_UNLIMITED,
                                           .max_waiting = SERVER_UNLIMITED,
                                           .timeout_s = DEPENDENCY_TIMEOUT_S,
                                           .serves_abandoned = true}};
    if (spec_workload_named(spec, field->key)) {
        field_fail(field,
                   "a workload has this name too, expected another; calls can go to the workload itself");
    }
    keys_read(&DEPENDENCY_KEYS, field, &dependency);
    g_autofree char *assumed = keys_assumed(&DEPENDENCY_KEYS, field, &dependency, 0);
    if (assumed) {
        spec_assume_weighted(spec, ASSUMPTION_ABOUT_APP, "%s: dependency defaults %s.", field->key, assumed);
    }
    return dependency;
}

static void read_dependencies(Spec *spec, const Field *all)
{
    const size_t count = field_key_count(all);
    if (count > LIMIT_WORKLOADS) {
        field_fail(all, "there are %zu, over the limit of %s", count, format_number(LIMIT_WORKLOADS).text);
        return;
    }
    spec->dependencies = spec_alloc(spec, DependencySpec, count + 1);
    for (size_t i = 0; i < count; i++) {
        const Field field = field_at(all, i);
        if (field_present(&field)) {
            spec->dependencies[spec->dependency_count++] = read_dependency(spec, &field);
        }
    }
    qsort(spec->dependencies, spec->dependency_count, sizeof(DependencySpec), by_name);
}

static size_t find_callee(const Spec *spec, const Field *to)
{
    const char *name = field_string(to, "");
    const WorkloadSpec *workload = spec_workload_named(spec, name);
    const DependencySpec *dependency = bsearch(&(DependencySpec){.name = name}, spec->dependencies,
                                               spec->dependency_count, sizeof(DependencySpec), by_name);
    if (workload || dependency) {
        return workload ? (size_t)(workload - spec->workloads)
                        : spec->workload_count + (size_t)(dependency - spec->dependencies);
    }
    g_autofree const char **names = g_new0(const char *, service_count(spec) + 1);
    for (size_t i = 0; i < service_count(spec); i++) {
        names[i] = service_name(spec, i);
    }
    g_autofree char *hint = suggest_text(name, names);
    field_fail(to, "no workload or dependency is named \"%s\", %s", name, hint);
    return 0;
}

/* A message is added and forgotten. */
static void check_message(const Field *entry, const char *queue)
{
    for (const char *const *key = FIELD_WORDS("timeout", "retries", "retry_backoff", "pool"); *key; key++) {
        const Field field = field_get(entry, *key);
        if (field_present(&field)) {
            field_fail(&field,
                       "%s is a queue, so the call adds a message and does not wait; expected no `%s`", queue,
                       *key);
        }
    }
}

static CallModel read_call(Spec *spec, const char *caller, const Field *entry, Remarks *defaults)
{
    keys_allow(&CALL_KEYS, entry);
    const Field to = field_require(entry, "to");
    const size_t index = find_callee(spec, &to);
    const ServerModel *callee = service_model(spec, index);
    CallModel call = {.callee = index,
                      .timeout_s = callee->timeout_s,
                      .retries = callee->retries,
                      .retry_backoff_s = callee->retry_backoff_s};
    keys_store(&CALL_KEYS, entry, &call);
    if (callee->kind == SERVER_QUEUE) {
        check_message(entry, service_name(spec, index));
    } else if (!keys_written(entry, "timeout")) {
        g_autofree char *text =
            g_strconcat("timeout ", key_show(keys_find(&CALL_KEYS, "timeout"), &call).text, " to ",
                        service_name(spec, index), NULL);
        remarks_add(defaults, caller, g_intern_string(text));
    }
    return call;
}

/* Returns whether it has any. */
static bool read_calls(Spec *spec, WorkloadSpec *workload, const Field *list, Remarks *defaults)
{
    const size_t count = field_count(list);
    if (count > LIMIT_CALL_ENTRIES) {
        field_fail(list, "there are %zu entries, over the limit of %d", count, LIMIT_CALL_ENTRIES);
        return false;
    }
    CallModel *calls = spec_alloc(spec, CallModel, count);
    for (size_t i = 0; i < count && field_ok(list); i++) {
        const Field entry = field_at(list, i);
        calls[i] = read_call(spec, workload->name, &entry, defaults);
        if (calls[i].callee < spec->workload_count) {
            spec->workloads[calls[i].callee].app.is_called = true;
        }
    }
    workload->app.model.calls = calls;
    workload->app.model.call_count = count;
    return count > 0;
}

/* What is known of a service once all below it has been walked. */
typedef struct {
    bool on_path, done;
    int depth;
    double most_tries; /* below one of its requests, if every call fails */
} Walked;

typedef struct {
    const Spec *spec;
    const Field *apps;
    Walked *services;
    GPtrArray *path; /* of names */
    size_t *order;   /* filled from its end */
    size_t unlisted;
} Walk;

static void fail_at(const Walk *walk, const char *caller, const char *problem)
{
    const Field app = field_get(walk->apps, value_get(walk->apps->value, caller) ? caller : "*");
    const Field calls = field_get(&app, "calls");
    field_fail(&calls, "%s", problem);
}

static void fail_cycle(const Walk *walk, const char *again)
{
    guint from = 0;
    g_ptr_array_find(walk->path, again, &from);
    g_autoptr(GString) text = g_string_new("the calls form a cycle, ");
    for (guint i = from; i < walk->path->len; i++) {
        g_string_append_printf(text, "%s -> ", (const char *)walk->path->pdata[i]);
    }
    g_string_append_printf(text, "%s; expected none to come back to its caller", again);
    fail_at(walk, walk->path->pdata[walk->path->len - 1], text->str);
}

static void check_limits(const Walk *walk, const Walked *own, const char *name)
{
    g_autofree char *problem = NULL;
    if (own->depth > LIMIT_CALL_DEPTH) {
        problem =
            g_strdup_printf("the calls from %s go deeper than the limit of %d hops", name, LIMIT_CALL_DEPTH);
    } else if (own->most_tries > LIMIT_CALL_TRIES) {
        problem =
            g_strdup_printf("with retries, one request to %s may lead to %s calls, over the limit of %s",
                            name, format_number(own->most_tries).text, format_number(LIMIT_CALL_TRIES).text);
    }
    if (problem) {
        fail_at(walk, name, problem);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than there are workloads */
static void walk_from(Walk *walk, size_t service)
{
    Walked *own = &walk->services[service];
    const char *name = service_name(walk->spec, service);
    if (own->on_path) {
        fail_cycle(walk, name);
    }
    if (own->done || own->on_path) {
        return;
    }
    own->on_path = true;
    g_ptr_array_add(walk->path, (char *)name);
    const ServerModel *model = service_model(walk->spec, service);
    for (size_t i = 0; i < model->call_count && field_ok(walk->apps); i++) {
        const CallModel *call = &model->calls[i];
        walk_from(walk, call->callee);
        const Walked *below = &walk->services[call->callee];
        own->depth = MAX(own->depth, below->depth + 1);
        own->most_tries += ceil(call->per_request) * (call->retries + 1) * (1 + below->most_tries);
    }
    check_limits(walk, own, name);
    g_ptr_array_remove_index(walk->path, walk->path->len - 1);
    own->on_path = false;
    own->done = true;
    walk->order[--walk->unlisted] = service;
}

static void order_calls(Spec *spec, const Field *apps)
{
    g_autofree Walked *services = g_new0(Walked, service_count(spec));
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Walk walk = {
        spec, apps, services, path, spec_alloc(spec, size_t, service_count(spec)), service_count(spec)};
    for (size_t i = 0; i < service_count(spec) && field_ok(apps); i++) {
        walk_from(&walk, i);
    }
    spec->call_order = walk.order;
}

/* A setting with a misspelt name would add a dependency and change nothing. */
static void check_added_dependencies(const Spec *spec, const Field *dependencies, const Value *written)
{
    g_autofree bool *called = g_new0(bool, service_count(spec));
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t i = 0; i < spec->workload_count; i++) {
        const ServerModel *model = &spec->workloads[i].app.model;
        for (size_t k = 0; k < model->call_count; k++) {
            const size_t callee = model->calls[k].callee;
            if (!called[callee] && service_dependency(spec, callee)) {
                g_ptr_array_add(names, (char *)service_name(spec, callee));
            }
            called[callee] = true;
        }
    }
    for (size_t i = spec->workload_count; i < service_count(spec); i++) {
        const Field field = field_get(dependencies, service_name(spec, i));
        if (!called[i] && !value_get(written, field.key)) {
            g_autofree char *hint = names->len > 0
                                        ? suggest_text(field.key, (const char *const *)names->pdata)
                                        : g_strdup("expected it in an app's `calls`");
            field_fail(&field, "the scenario has no such dependency and nothing calls it, %s", hint);
        }
    }
}

void calls_read(Spec *spec, const Field *scenario, const Value *as_written)
{
    const Field apps = field_get(scenario, "apps"), dependencies = field_get(scenario, "dependencies");
    read_dependencies(spec, &dependencies);
    g_autoptr(Remarks) defaults = remarks_new();
    bool any = false;
    for (size_t i = 0; i < spec->workload_count && field_ok(scenario); i++) {
        const Field own = field_get(&apps, spec->workloads[i].name), all = field_get(&apps, "*");
        const Field list = field_get(keys_written(&own, "calls") ? &own : &all, "calls");
        any |= field_present(&list) && read_calls(spec, &spec->workloads[i], &list, defaults);
    }
    remarks_assume(defaults, spec, ASSUMPTION_ORDINARY, "call defaults ");
    if (field_ok(scenario)) {
        check_added_dependencies(spec, &dependencies, value_get(as_written, "dependencies"));
    }
    if (any && field_ok(scenario)) {
        order_calls(spec, &apps);
    }
}
