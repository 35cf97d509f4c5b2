#include "sim/input/manifests/call_hints.h"

#include <string.h>

#include "sim/input/manifests/addresses.h"
#include "sim/input/manifests/selector.h"
#include "sim/spec/limits.h"

/* That one request leads to. It leaves room under the limit on calls a second. */
#define MOST_CALLS 500

typedef struct {
    CallHints *hints;
    const Documents *documents;
    GPtrArray *services, *config_maps; /* of Value */
    GHashTable *stores;                /* from a store and its host to the dependency's index */
    size_t caller;
    guint first; /* of its hints */
} Finder;

static const char *text_at(const Value *map, const char *key)
{
    return value_string(value_get(map, key));
}

static const char *metadata_of(const Value *object, const char *key)
{
    return text_at(value_get(object, "metadata"), key);
}

static const Manifest *manifest_of(const Finder *finder, size_t workload)
{
    return ((const LinkedWorkload *)finder->documents->workloads->pdata[workload])->manifest;
}

static bool may_be_same(const char *namespace_name, const char *other)
{
    return !namespace_name || !other || g_str_equal(namespace_name, other);
}

/* As cluster DNS resolves it from the caller: name, name.namespace, and that with .svc or .svc.cluster.local.
 * A StatefulSet's pod may stand in front. */
static bool names_service(const char *host, const Value *service, const char *callers_namespace)
{
    const char *name = metadata_of(service, "name"), *home = metadata_of(service, "namespace");
    if (!strstr(host, name)) {
        return false;
    }
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^(?:[a-z0-9-]+-[0-9]+\\.)?%s(?:\\.([a-z0-9-]+)(\\.svc(?:\\.cluster\\.local\\.?)?)?)?$", escaped);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, host, G_REGEX_RAW, 0);
    if (parts[0][0] != '\0') {
        return false;
    }
    const char *written = parts[1] && parts[1][0] ? parts[1] : NULL;
    if (!written) {
        return may_be_same(home, callers_namespace);
    }
    const bool in_cluster = parts[2] && parts[2][0];
    home = home ? home : callers_namespace;
    return home ? g_str_equal(written, home) : in_cluster || g_str_equal(written, "default");
}

static void add_selected(const Finder *finder, const Value *service, GArray *workloads)
{
    const Spec *spec = finder->hints->spec;
    const Value *labels = value_get(value_get(service, "spec"), "selector");
    if (value_count(labels) == 0) {
        return;
    }
    g_autoptr(Value) selector = value_new_map(value_origin(labels));
    value_put(selector, "matchLabels", value_ref(labels));
    g_autoptr(GError) malformed = NULL;
    const Field field = field_root(selector, NULL, &malformed);
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (may_be_same(metadata_of(service, "namespace"), manifest_of(finder, i)->namespace_name) &&
            selector_matches(&field, &spec->workloads[i].written) && !malformed) {
            g_array_append_val(workloads, i);
        }
    }
}

/* Of size_t: the workloads behind the Services that the host names. */
static GArray *workloads_at(const Finder *finder, const char *host)
{
    GArray *workloads = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (guint i = 0; i < finder->services->len; i++) {
        if (names_service(host, finder->services->pdata[i],
                          manifest_of(finder, finder->caller)->namespace_name)) {
            add_selected(finder, finder->services->pdata[i], workloads);
        }
    }
    return workloads;
}

static bool has_caller_among(const Finder *finder, const GArray *workloads)
{
    bool has = false;
    for (guint i = 0; i < workloads->len; i++) {
        has |= g_array_index(workloads, size_t, i) == finder->caller;
    }
    return has;
}

static void add_hint(const Finder *finder, size_t callee, double per_request, const char *source)
{
    GArray *calls = finder->hints->calls;
    for (guint i = finder->first; i < calls->len; i++) {
        if (g_array_index(calls, CallHint, i).callee == callee) {
            return;
        }
    }
    const CallHint hint = {
        .caller = finder->caller, .callee = callee, .per_request = per_request, .source = g_strdup(source)};
    g_array_append_val(calls, hint);
}

static size_t dependency_at(const Finder *finder, const Address *address)
{
    const CallHints *hints = finder->hints;
    g_autofree char *key = g_strconcat(address->store, " ", address->host, NULL);
    if (!g_hash_table_contains(finder->stores, key)) {
        char *name = g_strdup(address->store);
        for (int nth = 2; spec_workload_named(hints->spec, name) ||
                          g_ptr_array_find_with_equal_func(hints->dependencies, name, g_str_equal, NULL);
             nth++) {
            g_free(name);
            name = g_strdup_printf("%s-%d", address->store, nth);
        }
        g_hash_table_insert(finder->stores, g_strdup(key), GUINT_TO_POINTER(hints->dependencies->len));
        g_ptr_array_add(hints->dependencies, name);
    }
    return hints->spec->workload_count + GPOINTER_TO_UINT(g_hash_table_lookup(finder->stores, key));
}

/* Returns whether it names the caller's own Service. */
static bool read_text(const Finder *finder, const char *source, const char *text)
{
    if (!source || !text) {
        return false;
    }
    g_autoptr(GArray) addresses = addresses_in(source, text);
    bool names_itself = false;
    for (guint i = 0; i < addresses->len; i++) {
        const Address *address = &g_array_index(addresses, Address, i);
        g_autoptr(GArray) workloads = workloads_at(finder, address->host);
        const bool own = has_caller_among(finder, workloads);
        for (guint k = 0; !own && k < workloads->len; k++) {
            add_hint(finder, g_array_index(workloads, size_t, k), 1.0 / workloads->len, source);
        }
        if (workloads->len == 0 && address->store) {
            add_hint(finder, dependency_at(finder, address), 1, source);
        }
        names_itself |= own;
    }
    return names_itself;
}

static const Value *config_data(const Finder *finder, const Value *reference)
{
    for (guint i = 0; reference && i < finder->config_maps->len; i++) {
        const Value *map = finder->config_maps->pdata[i];
        if (g_strcmp0(metadata_of(map, "name"), text_at(reference, "name")) == 0 &&
            may_be_same(metadata_of(map, "namespace"), manifest_of(finder, finder->caller)->namespace_name)) {
            return value_get(map, "data");
        }
    }
    return NULL;
}

/* One that names the caller itself is a directory of all services, and does not say who calls which. */
static void read_config_map(const Finder *finder, const Value *reference)
{
    const Value *data = config_data(finder, reference);
    GArray *calls = finder->hints->calls;
    const guint before = calls->len;
    bool is_directory = false;
    for (size_t i = 0; value_kind(data) == VALUE_MAP && i < value_count(data); i++) {
        is_directory |= read_text(finder, value_key_at(data, i), value_string(value_at(data, i)));
    }
    for (guint i = calls->len; is_directory && i-- > before;) {
        if (g_array_index(calls, CallHint, i).callee < finder->hints->spec->workload_count) {
            g_array_remove_index(calls, i);
        }
    }
}

static void read_words(const Finder *finder, const Value *container, const char *key)
{
    const Value *words = value_get(container, key);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < value_count(words); i++) {
        const char *word = value_string(value_at(words, i));
        g_string_append_printf(line, " %s", word ? word : "");
    }
    read_text(finder, key, line->str);
}

static void read_container(const Finder *finder, const Value *container)
{
    const Value *env = value_get(container, "env"), *env_from = value_get(container, "envFrom");
    for (size_t i = 0; i < value_count(env); i++) {
        const Value *variable = value_at(env, i);
        const Value *reference = value_get(value_get(variable, "valueFrom"), "configMapKeyRef");
        const char *key = text_at(reference, "key");
        read_text(finder, text_at(variable, "name"),
                  key ? text_at(config_data(finder, reference), key) : text_at(variable, "value"));
    }
    read_words(finder, container, "command");
    read_words(finder, container, "args");
    for (size_t i = 0; i < value_count(env_from); i++) {
        read_config_map(finder, value_get(value_at(env_from, i), "configMapRef"));
    }
}

static void read_caller(const Finder *finder)
{
    const Value *template =
        value_get(value_get(manifest_of(finder, finder->caller)->template_owner->object, "spec"), "template");
    const Value *pod = value_get(template, "spec");
    const Value *containers = value_get(pod, "containers"), *volumes = value_get(pod, "volumes");
    for (size_t i = 0; i < value_count(containers); i++) {
        read_container(finder, value_at(containers, i));
    }
    for (size_t i = 0; i < value_count(volumes); i++) {
        read_config_map(finder, value_get(value_at(volumes, i), "configMap"));
    }
}

/* Whether the first `count` hints stay within the limits. A cycle makes the depth grow without end. */
static bool is_acceptable(const CallHints *hints, guint count)
{
    const size_t services = hints->spec->workload_count + hints->dependencies->len;
    g_autofree double *below =
        g_new0(double, services); /* the calls that a request leads to, to this depth */
    for (int depth = 0; depth <= LIMIT_CALL_DEPTH; depth++) {
        g_autofree double *next = g_new0(double, services);
        for (guint i = 0; i < count; i++) {
            const CallHint *hint = &g_array_index(hints->calls, CallHint, i);
            next[hint->caller] += hint->left_out ? 0 : 1 + below[hint->callee];
        }
        bool grew = false;
        for (size_t i = 0; i < services; i++) {
            if (next[i] > (depth == 0 ? LIMIT_CALL_ENTRIES : MOST_CALLS)) {
                return false;
            }
            grew |= next[i] > below[i];
            below[i] = next[i];
        }
        if (!grew) {
            return true;
        }
    }
    return false;
}

static GPtrArray *objects_of_kind(const Value *objects, const char *kind)
{
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < value_count(objects); i++) {
        const Value *object = value_at(objects, i);
        if (g_strcmp0(text_at(object, "kind"), kind) == 0 &&
            g_strcmp0(text_at(object, "apiVersion"), "v1") == 0 && metadata_of(object, "name")) {
            g_ptr_array_add(found, (Value *)object);
        }
    }
    return found;
}

static void hint_clear(void *hint)
{
    g_free(((CallHint *)hint)->source);
}

CallHints *call_hints_find(const Spec *spec, const Documents *documents, const Value *objects)
{
    CallHints *hints = g_new(CallHints, 1);
    *hints = (CallHints){spec, g_array_new(FALSE, FALSE, sizeof(CallHint)),
                         g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(hints->calls, hint_clear);
    g_autoptr(GPtrArray) services = objects_of_kind(objects, "Service");
    g_autoptr(GPtrArray) config_maps = objects_of_kind(objects, "ConfigMap");
    g_autoptr(GHashTable) stores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < spec->workload_count; i++) {
        read_caller(&(Finder){hints, documents, services, config_maps, stores, i, hints->calls->len});
    }
    const bool all_fit = is_acceptable(hints, hints->calls->len);
    for (guint i = 0; !all_fit && i < hints->calls->len; i++) {
        g_array_index(hints->calls, CallHint, i).left_out = !is_acceptable(hints, i + 1);
    }
    return hints;
}

void call_hints_free(CallHints *hints)
{
    g_array_unref(hints->calls);
    g_ptr_array_unref(hints->dependencies);
    g_free(hints);
}

const char *call_hints_name(const CallHints *hints, size_t callee)
{
    const Spec *spec = hints->spec;
    return callee < spec->workload_count ? spec->workloads[callee].name
                                         : hints->dependencies->pdata[callee - spec->workload_count];
}

static bool has_end(const CallHints *hints, size_t workload, bool as_callee)
{
    for (guint i = 0; i < hints->calls->len; i++) {
        const CallHint *hint = &g_array_index(hints->calls, CallHint, i);
        if (!hint->left_out && (as_callee ? hint->callee : hint->caller) == workload) {
            return true;
        }
    }
    return false;
}

bool call_hints_has_caller(const CallHints *hints, size_t workload)
{
    return has_end(hints, workload, true);
}

bool call_hints_has_callee(const CallHints *hints, size_t workload)
{
    return has_end(hints, workload, false);
}
