#include "sim/input/measured/recording_file.h"

#include <string.h>

#include "sim/input/manifests/hpa_manifest.h"
#include "sim/input/measured/recording_sync.h"
#include "sim/spec/limits.h"

/* The format fixes both HPA gates as on, where the release has them. */
static Kubernetes read_release(const Field *header)
{
    const Field field = field_require(header, "kubernetes");
    const char *text = field_string(&field, "");
    text += *text == 'v';
    gint64 minor = g_str_has_prefix(text, "1.") ? g_ascii_strtoll(text + 2, NULL, 10) : 0;
    if (minor < KUBERNETES_OLDEST_MINOR || minor > KUBERNETES_NEWEST_MINOR) {
        field_expected(&field, "a release from 1.%d to 1.%d", KUBERNETES_OLDEST_MINOR,
                       KUBERNETES_NEWEST_MINOR);
        minor = KUBERNETES_NEWEST_MINOR;
    }
    Kubernetes kubernetes = kubernetes_release((int)minor);
    kubernetes_set_gate(&kubernetes, kubernetes_gate_find("HPAConfigurableTolerance"), true);
    kubernetes_set_gate(&kubernetes, kubernetes_gate_find("HPAScaleToZero"), true);
    return kubernetes;
}

static void read_duration(const Field *map, const char *key, TimeMs *duration_ms)
{
    const Field field = field_get(map, key);
    *duration_ms = field_duration(&field, *duration_ms, 0, LIMIT_DURATION_MS);
}

static HpaFlags read_flags(const Field *header)
{
    const Field controller = field_get(header, "controller");
    field_allow_keys(&controller,
                     FIELD_WORDS("syncPeriodSeconds", "tolerance", "downscaleStabilizationSeconds",
                                 "cpuInitializationPeriodSeconds", "initialReadinessDelaySeconds"));
    HpaFlags flags = hpa_default_flags();
    const Field tolerance = field_get(&controller, "tolerance");
    flags.tolerance = field_number(&tolerance, flags.tolerance, 0, INFINITY);
    read_duration(&controller, "syncPeriodSeconds", &flags.sync_period_ms);
    read_duration(&controller, "downscaleStabilizationSeconds", &flags.downscale_stabilization_ms);
    read_duration(&controller, "cpuInitializationPeriodSeconds", &flags.cpu_initialization_period_ms);
    read_duration(&controller, "initialReadinessDelaySeconds", &flags.initial_readiness_delay_ms);
    return flags;
}

static void read_header(Recording *recording, const Field *header)
{
    const Field format = field_get(header, "format");
    if (g_strcmp0(value_string(format.value), "hpa-recording/1") != 0) {
        field_expected(&format, "\"hpa-recording/1\" on a recording's first line, or the format of a "
                                "recording of KEDA, Knative or the VPA");
    }
    field_allow_keys(header, FIELD_WORDS("format", "name", "about", "kubernetes", "controller", "hpa"));
    recording->spec->kubernetes = read_release(header);
    recording->spec->control.hpa = read_flags(header);

    Field manifest = field_require(header, "hpa");
    const Value *converted = hpa_manifest_to_v2(&manifest);
    if (converted) {
        manifest.value = converted;
        hpa_manifest_read(recording->spec, &manifest, &recording->hpa);
        value_unref(converted);
    }
}

static void append_sync(Recording *recording, const Field *line, GArray *syncs)
{
    const RecordedSync sync = recording_sync_read(recording, line);
    if (syncs->len > 0) {
        const TimeMs last_ms = g_array_index(syncs, RecordedSync, syncs->len - 1).input.now_ms;
        const Field time = field_get(line, "t");
        if (sync.input.now_ms < last_ms) {
            field_expected(&time, "a time no earlier than the sync before, at %.15g", time_to_s(last_ms));
        }
    }
    g_array_append_val(syncs, sync);
}

static void fail_empty(const JsonLines *lines, GError **error)
{
    origin_fail(error, (Origin){lines->origin.file, 1},
                "no syncs, expected an hpa-recording/1 header and then a line for each sync");
}

static void read_syncs(Recording *recording, JsonLines *lines, GError **error)
{
    GArray *syncs = spec_own(recording->spec, g_array_new(FALSE, FALSE, sizeof(RecordedSync)),
                             (GDestroyNotify)g_array_unref);
    while (!*error) {
        g_autoptr(Value) value = json_lines_next(lines, error);
        if (!value) {
            break;
        }
        const Field line = field_root(value, NULL, error);
        append_sync(recording, &line, syncs);
    }
    if (!*error && syncs->len == 0) {
        fail_empty(lines, error);
    }
    recording->syncs = (const RecordedSync *)(void *)syncs->data;
    recording->sync_count = syncs->len;
}

Value *recording_open(JsonLines *lines, const char *path, GError **error)
{
    GError *mistake = NULL;
    Value *header = json_lines_open(lines, path, &mistake) ? json_lines_next(lines, &mistake) : NULL;
    if (mistake) {
        g_propagate_error(error, mistake);
    } else if (!header) {
        fail_empty(lines, error);
    }
    return header;
}

Recording *recording_read_lines(const Value *header, JsonLines *syncs, GError **error)
{
    g_autoptr(Recording) recording = g_new0(Recording, 1);
    recording->spec = spec_new();
    recording->file = syncs->origin.file;
    GError *mistake = NULL;
    const Field head = field_root(header, NULL, &mistake);
    read_header(recording, &head);
    read_syncs(recording, syncs, &mistake);
    if (mistake) {
        g_propagate_error(error, mistake);
        return NULL;
    }
    return g_steal_pointer(&recording);
}

Recording *recording_read(const char *path, GError **error)
{
    g_auto(JsonLines) lines = {0};
    g_autoptr(Value) header = recording_open(&lines, path, error);
    return header ? recording_read_lines(header, &lines, error) : NULL;
}
