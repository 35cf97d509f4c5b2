#include "sim/input/scenario/metric_sources.h"
#include "sim/input/scenario/surge.h"
#include "sim/output/formats/lua_text.h"
#include "sim/output/init/starter.h"
#include "sim/spec/format.h"

/* Of their capacity: the load for replicas that no autoscaler changes. */
#define STEADY_SHARE 0.5

static const char OPENING[] =
    "-- What the manifests cannot say: the traffic, how the program behaves, and what you expect.\n"
    "-- A setting that is commented out is a guess. Put in your own value and remove the dashes;\n"
    "-- until then, results list it under their assumptions. `hpasim fit` estimates the costs from metrics.\n"
    "\n"
    "---@type hpasim.Scenario\n"
    "return {\n";

typedef struct {
    GString *text;
    bool explains; /* only the first entry does */
} Entry;

static void explain(const Entry *entry, const char *sentence)
{
    if (entry->explains) {
        g_string_append_printf(entry->text, "      -- %s\n", sentence);
    }
}

static void guess(const Entry *entry, const char *key, const char *lua, const char *meaning)
{
    g_string_append_printf(entry->text, "      -- %s = %s,%s%s\n", key, lua, entry->explains ? " -- " : "",
                           entry->explains ? meaning : "");
}

static void guess_time(const Entry *entry, const char *key, double seconds, const char *meaning)
{
    g_autofree char *lua = g_strdup_printf("\"%s\"", format_duration(seconds).text);
    guess(entry, key, lua, meaning);
}

static void append_surge(const Entry *entry, const Spec *spec, const WorkloadSpec *workload)
{
    const Surge surge = surge_for(spec, workload);
    const ShortText edge = format_time(time_to_s(surge.edge_ms));
    g_string_append_printf(entry->text,
                           "      -- load = curve.spike { base = %.15g, peak = %.15g, at = \"%s\", rise = "
                           "\"%s\", hold = \"%s\", fall = \"%s\" },\n",
                           surge.base_rps, surge.peak_rps, format_time(time_to_s(surge.at_ms)).text,
                           edge.text, format_time(time_to_s(surge.hold_ms)).text, edge.text);
}

static double steady_rps(const WorkloadSpec *workload)
{
    const TrafficPodState pod = workload_pod_state(&workload->app, &workload->pod);
    const double most_rps = capacity_rps(&workload->app.model, &pod) * MAX(workload->replicas, 1);
    return ceil(STEADY_SHARE * most_rps);
}

static bool is_guessed(const WorkloadSpec *workload, const AttachedHpa *hpa, size_t metric)
{
    if (hpa->owner != &KEDA_AUTOSCALER) {
        return hpa->owner == &HPA_AUTOSCALER && hpa->sources[metric].assumed;
    }
    const KedaTrigger *trigger = &workload->keda->triggers[metric];
    return trigger->kind == KEDA_TRIGGER_EXTERNAL && trigger->presumed.signal != SIGNAL_FORMULA &&
           (trigger->doubt || !(trigger->from_queue || workload->add_on.present));
}

static void append_source(GString *text, const MetricSource *source)
{
    g_assert(source->signal < SIGNAL_SCRIPT);
    g_string_append_printf(text, "{ source = \"%s\"", SIGNAL_NAMES[source->signal]);
    if (source->scale != 1) {
        g_string_append_printf(text, ", scale = %.15g", source->scale);
    }
    if (source->signal == SIGNAL_RPS || source->signal == SIGNAL_LATENCY) {
        g_string_append_printf(text, ", window = \"%s\"", format_time(time_to_s(source->window_ms)).text);
    }
    g_string_append(text, source->needs_pods ? ", needs_pods = true }" : " }");
}

/* A commented line for each; empty if there are none. */
static GString *guessed_metrics(const WorkloadSpec *workload)
{
    GString *lines = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const AttachedHpa *hpa = workload->hpas; hpa && hpa < workload->hpas + workload->hpa_count; hpa++) {
        for (size_t i = 0; i < hpa->spec.metric_count; i++) {
            const char *name = hpa->spec.metrics[i].name;
            if (is_guessed(workload, hpa, i) && g_hash_table_add(seen, (char *)name)) {
                g_string_append(lines, "        -- ");
                lua_text_append_key(lines, name);
                append_source(lines, &hpa->sources[i]);
                g_string_append(lines, ",\n");
            }
        }
    }
    return lines;
}

bool starter_guesses_metrics(const WorkloadSpec *workload)
{
    g_autoptr(GString) lines = guessed_metrics(workload);
    return lines->len > 0;
}

/* Every entry says where a suggestion comes from, since it alone is not the value in force. */
static void append_runtime(const Entry *entry, const Container *main, const Runtime *suggested)
{
    g_autoptr(GString) question = g_string_new("Which server is it?");
    for (size_t i = 0; i < RUNTIME_COUNT; i++) {
        g_string_append_printf(question, "%s \"%s\"",
                               i == 0                  ? ""
                               : i + 1 < RUNTIME_COUNT ? ","
                                                       : " or",
                               RUNTIMES[i].name);
    }
    explain(entry, g_string_append_c(question, '.')->str);
    if (suggested) {
        g_string_append_printf(
            entry->text,
            "      -- runtime = \"%s\", -- guessed from its %s; not in force until you remove the dashes\n",
            suggested->name, main->command ? "command" : "image");
    } else {
        guess(entry, "runtime", "nil", "it decides how requests share the CPU, and what SIGTERM does");
    }
}

static void append_costs(const Entry *entry, const WorkloadSpec *workload, const Runtime *suggested)
{
    const AppSpec *app = &workload->app;
    const bool queue = workload_is_queue(workload);
    guess_time(entry, "cpu_per_request", app->model.cpu_per_request.mean_s,
               queue ? "CPU time of one job" : "CPU time: the cores in use over the requests a second");
    guess_time(entry, "wait_per_request", app->model.wait_per_request.mean_s,
               "time blocked on I/O, such as a database, that `calls` does not cover");
    guess_time(entry, "startup", time_to_s(app->startup_ms),
               queue ? "from the container's start until it takes jobs"
                     : "from the container's start until it listens");
    if (queue) {
        guess(entry, "kind", "\"queue\"", "pods pull jobs from one backlog; else \"http\"");
        guess(entry, "workers", "1", "jobs that one pod handles at once");
    } else if (app->model.workers == SERVER_UNLIMITED) {
        const int32_t workers = (suggested ? suggested : app->runtime)->workers;
        g_autofree char *lua =
            workers == SERVER_UNLIMITED ? g_strdup("\"unlimited\"") : g_strdup_printf("%d", workers);
        guess(entry, "workers", lua, "requests that one pod handles at once");
    }
    if (workload_scales_on_memory(workload)) {
        g_autofree char *memory =
            g_strdup_printf("{ base = \"%s\", per_request = 0 }",
                            format_bytes(app->containers[workload->pod.main].memory.base_bytes).text);
        guess(entry, "memory", memory, "when idle, and more for each request in flight");
    }
}

static void append_load(const Entry *entry, const Starter *starter, const WorkloadSpec *workload)
{
    if (call_hints_has_caller(starter->hints, (size_t)(workload - starter->spec->workloads))) {
        g_string_append(entry->text,
                        "      -- It needs no `load`: its requests come from the `calls` that name it.\n");
        return;
    }
    explain(&(Entry){entry->text, entry->explains || starter->hints->calls->len > 0},
            workload_is_queue(workload)
                ? "Jobs a second: a number, a curve, or curve.trace { file = \"jobs.csv\" }."
                : "Requests a second: a number, a curve, or curve.trace { file = \"traffic.csv\" }.");
    if (workload_is_autoscaled(workload)) {
        append_surge(entry, starter->spec, workload);
    } else if (workload_is_autoscaled(starter->shown->pdata[0])) {
        g_string_append_printf(entry->text, "      -- load = %.0f,\n", steady_rps(workload));
    } else { /* in force, as all would otherwise be idle; a note says that it is a guess */
        g_string_append_printf(entry->text, "      load = %.0f,\n", steady_rps(workload));
    }
}

static void append_calls(GString *text, const CallHints *hints, size_t caller)
{
    g_autoptr(GString) calls = g_string_new(NULL);
    g_autoptr(GString) sources = g_string_new(NULL);
    bool to_dependency = false;
    for (guint i = 0; i < hints->calls->len; i++) {
        const CallHint *hint = &g_array_index(hints->calls, CallHint, i);
        if (hint->caller == caller && hint->left_out) {
            g_string_append(text, "      -- It also names ");
            lua_text_append_string(text, call_hints_name(hints, hint->callee));
            g_string_append(text, ", but that call would make a cycle or too large a graph.\n");
        } else if (hint->caller == caller) {
            g_string_append(calls, calls->len > 0 ? ", { to = " : "{ to = ");
            lua_text_append_string(calls, call_hints_name(hints, hint->callee));
            if (hint->per_request < 1) {
                g_string_append_printf(calls, ", per_request = %.3g", hint->per_request);
            }
            g_string_append(calls, " }");
            g_string_append(sources, sources->len > 0 ? ", " : "");
            lua_text_append_string(sources, hint->source);
            to_dependency |= hint->callee >= hints->spec->workload_count;
        }
    }
    if (calls->len > 0) {
        g_string_append_printf(text, "      -- calls = { %s }, -- guessed from %s%s\n", calls->str,
                               sources->str, to_dependency ? "; needs `dependencies` below" : "");
    }
}

static void append_dependencies(GString *text, const GPtrArray *names)
{
    if (names->len == 0) {
        return;
    }
    g_string_append(
        text, "  -- What the `calls` above name and no manifest describes; remove these dashes with theirs.\n"
              "  -- The times are only examples. Add `concurrency` and `max_connections` if you know them.\n"
              "  -- dependencies = {");
    for (guint i = 0; i < names->len; i++) {
        g_string_append(text, i > 0 ? ", " : " ");
        lua_text_append_key(text, names->pdata[i]);
        g_string_append(text, "{ time = \"2ms\" }");
    }
    g_string_append(text, " },\n");
}

static void append_app(const Entry *entry, const Starter *starter, const WorkloadSpec *workload)
{
    g_string_append(entry->text, "    ");
    lua_text_append_key(entry->text, workload->name);
    g_string_append(entry->text, "{\n");
    const Container *main = pod_template_main(&workload->pod);
    const Runtime *suggested = runtime_guess(main);
    append_runtime(entry, main, suggested);
    append_load(entry, starter, workload);
    append_calls(entry->text, starter->hints, (size_t)(workload - starter->spec->workloads));
    append_costs(entry, workload, suggested);
    g_autoptr(GString) metrics = guessed_metrics(workload);
    if (metrics->len > 0) {
        explain(
            entry,
            "What each measures: \"rps\", \"inflight\", \"backlog\", \"worker_utilization\" or \"latency\".");
        g_string_append_printf(entry->text, "      metrics = {\n%s      },\n", metrics->str);
    }
    g_string_append(entry->text, "    },\n");
}

static void append_apps(GString *text, const Starter *starter)
{
    const size_t others = starter->spec->workload_count - starter->shown->len;
    g_string_append(text, "  apps = {\n");
    for (guint i = 0; i < starter->shown->len; i++) {
        append_app(&(Entry){text, i == 0}, starter, starter->shown->pdata[i]);
    }
    if (others > 0) {
        g_string_append_printf(
            text, "    -- The manifests have %zu more. Add any by its name; [\"*\"] gives defaults to all.\n",
            others);
    }
    g_string_append(text, "  },\n");
}

static void append_manifests(GString *text, char **paths)
{
    const bool several = paths[1] != NULL;
    g_string_append(text, "  manifests = {");
    for (; *paths; paths++) {
        g_string_append(text, several ? "\n    " : " ");
        lua_text_append_string(text, *paths);
        g_string_append(text, several ? "," : "");
    }
    g_string_append(text, several ? "\n  },\n" : " },\n");
}

static void append_policy(GString *text, const StarterPolicy *policy)
{
    g_string_append_printf(text,
                           "  -- Alternatives for `hpasim compare`, with the paths of --set.\n"
                           "  policies = {\n"
                           "    %s = { ",
                           policy->name);
    lua_text_append_key(text, policy->path);
    g_string_append_printf(text, "%.15g }, -- %s\n  },\n", policy->value, policy->about);
}

GString *starter_scenario(const Starter *starter)
{
    const WorkloadSpec *first = starter->shown->pdata[0];
    GString *text = g_string_new(OPENING);
    append_manifests(text, starter->manifests);
    if (!workload_is_autoscaled(first)) {
        g_string_append(
            text, "  notes = { \"The load is made up: put in the real one, and remove this note.\" },\n");
    }
    append_apps(text, starter);
    append_dependencies(text, starter->hints->dependencies);
    append_policy(text, &starter->policy);
    g_string_append_printf(
        text,
        "  -- Upper bounds, which `run` checks and `tune` meets at the least cost. These are only examples.\n"
        "  -- expect = { p95 = \"%s\", failed = \"0.1%%\", window = \"5m\" },\n"
        "}\n",
        workload_is_queue(first) ? "1m" : "300ms");
    return text;
}
