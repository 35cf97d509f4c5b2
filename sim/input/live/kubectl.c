/* Manifests from `kubectl api-resources` and `kubectl get`, which are run without a shell. Secrets and
 * ConfigMaps are never asked for. */
#include <gio/gio.h>
#include <string.h>

#include "sim/input/document/json.h"
#include "sim/input/live/collect.h"
#include "sim/spec/error.h"
#include "sim/spec/format.h"

/* Kept here, since with --request-timeout kubectl does not use a pod's service account. */
#define TIMEOUT_S 120

typedef struct {
    const char *name;
    bool required; /* without it, a workload or its autoscaler would go unseen */
} Resource;

static const Resource RESOURCES[] = {
    {"deployments.apps", true},
    {"horizontalpodautoscalers.autoscaling", true},
    {"statefulsets.apps", false},
    {"rollouts.argoproj.io", false},
    {"services.serving.knative.dev", false},
    {"scaledobjects.keda.sh", false},
    {"scaledjobs.keda.sh", false},
    {"httpscaledobjects.http.keda.sh", false},
    {"interceptorroutes.http.keda.sh", false},
    {"verticalpodautoscalers.autoscaling.k8s.io", false},
    {"poddisruptionbudgets.policy", false},
    {"limitranges", false},
    {"resourcequotas", false},
    {"services", false},
    {"priorityclasses.scheduling.k8s.io", false},
};

typedef struct {
    bool ended, timed_out, succeeded;
    GBytes *out, *err;
    GSubprocess *process;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->out, g_bytes_unref);
    g_clear_pointer(&run->err, g_bytes_unref);
    g_clear_object(&run->process);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static void on_end(G_GNUC_UNUSED GObject *process, GAsyncResult *result, void *context)
{
    Run *run = context;
    run->succeeded = g_subprocess_communicate_finish(run->process, result, &run->out, &run->err, NULL) &&
                     g_subprocess_get_successful(run->process);
    run->ended = true;
}

static gboolean on_timeout(void *cancellable)
{
    g_cancellable_cancel(cancellable);
    return G_SOURCE_REMOVE;
}

static void wait_for(Run *run)
{
    g_autoptr(GMainContext) context = g_main_context_new();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GSource) timeout = g_timeout_source_new_seconds(TIMEOUT_S);
    g_source_set_callback(timeout, on_timeout, cancellable, NULL);
    g_source_attach(timeout, context);
    g_main_context_push_thread_default(context);
    g_subprocess_communicate_async(run->process, NULL, cancellable, on_end, run);
    while (!run->ended) {
        g_main_context_iteration(context, TRUE);
    }
    g_main_context_pop_thread_default(context);
    g_source_destroy(timeout);
    run->timed_out = g_cancellable_is_cancelled(cancellable);
    if (run->timed_out) {
        g_subprocess_force_exit(run->process);
    }
}

/* False if it could not be started. `flags` ends with NULL. */
static bool run_kubectl(Run *run, const char *const words[3], char *const *flags, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "kubectl", words[0], words[1], words[2], NULL);
    g_strv_builder_addv(builder, (const char **)flags);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_subprocess_launcher_unsetenv(launcher, COLLECT_TOKEN_VARIABLE);
    g_autoptr(GError) problem = NULL;
    run->process = g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, &problem);
    if (!run->process) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "cannot run kubectl: %s; install it, or give the manifests as files", problem->message);
        return false;
    }
    wait_for(run);
    return true;
}

static char *text_of(GBytes *bytes)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return g_strstrip(g_utf8_make_valid(size > 0 ? data : "", (gssize)size));
}

/* kubectl's own message comes last, after the log lines of its retries. */
static bool fail(const Run *run, const char *command, GError **error)
{
    g_autofree char *said = text_of(run->err);
    const char *last = strrchr(said, '\n');
    if (run->timed_out) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "`kubectl %s` did not end in %d s", command,
                    TIMEOUT_S);
    } else {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM, "`kubectl %s` failed: %s", command,
                    last    ? last + 1
                    : *said ? said
                            : "it printed no list");
    }
    return false;
}

/* It also fails, and lists the rest, if one aggregated API such as the metrics server is down. */
static GStrv list_served(char *const *flags, GError **error)
{
    g_auto(Run) run = {0};
    if (!run_kubectl(&run, (const char *[]){"api-resources", "--verbs=list", "--output=name"}, flags,
                     error)) {
        return NULL;
    }
    g_autofree char *text = text_of(run.out);
    if (!*text) {
        fail(&run, "api-resources", error);
        return NULL;
    }
    return g_strsplit(text, "\n", -1);
}

static bool add_objects(json_t *items, const Resource *resource, char *const *flags, GPtrArray *notes,
                        GError **error)
{
    g_auto(Run) run = {0};
    if (!run_kubectl(&run, (const char *[]){"get", resource->name, "--output=json"}, flags, error)) {
        return false;
    }
    g_autofree char *said = text_of(run.err);
    if (!run.succeeded && !resource->required && strstr(said, "(Forbidden)")) {
        sentences_add(notes, "kubectl may not list %s, so any that there are were left out.", resource->name);
        return true;
    }
    g_autofree char *text = text_of(run.out);
    g_autoptr(json_t) list = run.succeeded ? json_loads(text, 0, NULL) : NULL;
    json_t *found = json_object_get(list, "items");
    for (size_t i = 0; i < json_array_size(found); i++) {
        /* An older copy of the whole object. */
        json_object_del(json_object_get(json_object_get(json_array_get(found, i), "metadata"), "annotations"),
                        "kubectl.kubernetes.io/last-applied-configuration");
    }
    g_autofree char *command = g_strconcat("get ", resource->name, NULL);
    return json_array_extend(items, found) == 0 || fail(&run, command, error);
}

char *collect_manifests(const char *namespace_name, const char *context, GPtrArray *notes, GError **error)
{
    /* With "=", a value cannot be taken for another flag. */
    g_autoptr(GPtrArray) flags = g_ptr_array_new_null_terminated(2, g_free, TRUE);
    if (context) {
        g_ptr_array_add(flags, g_strconcat("--context=", context, NULL));
    }
    if (namespace_name) {
        g_ptr_array_add(flags, g_strconcat("--namespace=", namespace_name, NULL));
    }
    g_auto(GStrv) served = list_served((char **)flags->pdata, error);
    if (!served) {
        return NULL;
    }
    json_t *items = json_array();
    g_autoptr(json_t) list = json_pack("{ssssso}", "apiVersion", "v1", "kind", "List", "items", items);
    for (size_t i = 0; i < G_N_ELEMENTS(RESOURCES); i++) {
        const Resource *resource = &RESOURCES[i];
        if ((resource->required || g_strv_contains((const char *const *)served, resource->name)) &&
            !add_objects(items, resource, (char **)flags->pdata, notes, error)) {
            return NULL;
        }
    }
    return json_dumps(list, JSON_INDENT(2));
}
