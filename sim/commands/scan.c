#include "sim/commands/commands.h"
#include "sim/input/document/timestamp.h"
#include "sim/input/settings/helm_chart.h"
#include "sim/output/scan/scan_output.h"
#include "sim/spec/format.h"
#include "sim/spec/limits.h"
#include "sim/study/scan/scan_live.h"

#define DEFAULT_SINCE_MS (SECOND_MS * 14 * 86400)
#define LEAST_SINCE_MS (SECOND_MS * 600)

static bool read_period(const LiveFlags *live, Scan *scan, GError **error)
{
    const Origin origin = {g_intern_static_string("--since"), 0};
    g_autoptr(Value) since = live->since ? value_new_string(origin, live->since) : value_new_null(origin);
    const Field field = field_root(since, NULL, error);
    scan->since_s = time_to_s(field_duration(&field, DEFAULT_SINCE_MS, LEAST_SINCE_MS, LIMIT_DURATION_MS));
    const int64_t minutes = g_get_real_time() / G_TIME_SPAN_MINUTE;
    Timestamp until = {.unix_s = (double)minutes * 60};
    if (!*error && live->until && !(timestamp_parse(live->until, &until) && until.unix_s > scan->since_s)) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--until: found \"%s\", expected a time such as 2026-03-05T00:00:00Z", live->until);
    }
    scan->until_unix_s = (int64_t)until.unix_s;
    return !*error;
}

static LiveSource *open_collector(const LiveFlags *live, const Scan *scan, GError **error)
{
    if (!live->prometheus) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "scan: no server, expected --prometheus URL, such as http://localhost:9090");
        return NULL;
    }
    const CollectOptions options = {.url = live->prometheus,
                                    .token_file = live->token_file,
                                    .headers = live->headers,
                                    .ca_file = live->ca_file,
                                    .cluster_label = live->cluster_label,
                                    .namespace_name = live->namespace,
                                    .requests_query = live->requests_query,
                                    .since_s = scan->since_s,
                                    .until_unix_s = scan->until_unix_s};
    return live_source_open(&options, error);
}

static bool check_has_workload(const Value *objects, const char *namespace_name, GError **error)
{
    for (size_t i = 0; i < value_count(objects); i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Manifest) manifest = manifest_new(value_at(objects, i), &problem);
        if (manifest && manifest->kind->role == ROLE_WORKLOAD) {
            return true;
        }
    }
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                "scan: kubectl lists no workload in the namespace %s, expected one such as a Deployment; "
                "check --namespace and --context",
                namespace_name ? namespace_name : "of its context");
    return false;
}

static Inputs *ask_kubectl(const Options *options, GPtrArray *notes, GError **error)
{
    g_autofree char *text = collect_manifests(options->live.namespace, options->live.context, notes, error);
    g_autoptr(Value) objects = text ? live_objects_read(text, notes, error) : NULL;
    g_autoptr(Value) scenario = value_new_map((Origin){g_intern_static_string("kubectl"), 0});
    return objects && check_has_workload(objects, options->live.namespace, error)
               ? inputs_from_values(&(InputValues){scenario, objects, "."}, &options->inputs, error)
               : NULL;
}

static Collected *fetch(void *collector, const CollectTarget *target, GError **error)
{
    return live_source_fetch(collector, target, error);
}

/* Prometheus is asked only about workloads that can be simulated. */
static bool check_has_data(const Scan *scan, const char *default_namespace, GError **error)
{
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    const ScanWorkload *first = NULL;
    for (guint i = 0; i < scan->workloads->len; i++) {
        const ScanWorkload *workload = scan->workloads->pdata[i];
        const char *name = workload->namespace_name ? workload->namespace_name : default_namespace;
        if (workload->observed) {
            return true;
        }
        if (workload->documents && !g_ptr_array_find_with_equal_func(namespaces, name, g_str_equal, NULL)) {
            g_ptr_array_add(namespaces, (char *)name);
            first = first ? first : workload;
        }
    }
    if (!first) {
        return true;
    }
    g_autofree char *names = format_list(namespaces, namespaces->len, "");
    g_autoptr(GDateTime) until = g_date_time_new_from_unix_utc(scan->until_unix_s);
    g_autofree char *date = g_date_time_format(until, "%F %R UTC");
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                "scan: no workload in the namespace%s %s has data for the %s until %s; no file was changed. "
                "Check --since, --until, --namespace and --prometheus. %s: %s",
                namespaces->len > 1 ? "s" : "", names, format_duration(scan->since_s).text, date, first->name,
                first->why);
    return false;
}

bool command_scan(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(Scan) scan = scan_new();
    g_autoptr(OpenedFiles) opened = opened_files_new();
    if (!read_period(&options->live, scan, error) || !helm_chart_check(options->chart, error)) {
        return false;
    }
    g_autoptr(Inputs) inputs = options->inputs.files ? inputs_open(&options->inputs, opened, error) : NULL;
    g_autoptr(LiveSource) collector = *error ? NULL : open_collector(&options->live, scan, error);
    if (collector && !inputs) {
        inputs = ask_kubectl(options, scan->notes, error);
    }
    g_autofree const char **read = opened_files_list(opened);
    if (*error ||
        (options->out && !scan_files_prepare(options->out, inputs_documents(inputs), read, error))) {
        return false;
    }
    scan->source = g_strdup(live_source_url(collector));
    const ScanPlan plan = {.inputs = options->inputs,
                           .seed = options->seed,
                           .threads = options->jobs,
                           .skip_drills = options->no_drills,
                           .chart = options->chart,
                           .progress = options->progress};
    const char *namespace_name = options->live.namespace;
    if (!scan_run(scan, inputs, namespace_name, fetch, collector, &plan, error) ||
        !check_has_data(scan, namespace_name ? namespace_name : "default", error)) {
        return false;
    }
    /* First, so that the screen points only to files of this run. */
    const bool written =
        !options->out || scan_files_write(options->out, scan, options->command, outcome->notes, error);
    if (options->json) {
        json_append(outcome->text, json_of_scan(scan, NULL));
    } else {
        scan_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, scan,
                         written ? options->out : NULL);
    }
    return written;
}
