#include "sim/input/release_options.h"

#include <string.h>

#include "sim/input/document/suggest.h"
#include "sim/input/document/value.h"

static bool read_minor(const char *version, int *minor, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(version + (version[0] == 'v'), ".", 3);
    guint64 number;
    if (g_strv_length(parts) < 2 || !g_str_equal(parts[0], "1") ||
        !g_ascii_string_to_unsigned(parts[1], 10, KUBERNETES_OLDEST_MINOR, KUBERNETES_NEWEST_MINOR, &number,
                                    NULL)) {
        origin_fail(error, (Origin){"--kubernetes", 0}, "found \"%s\", expected a release from 1.%d to 1.%d",
                    version, KUBERNETES_OLDEST_MINOR, KUBERNETES_NEWEST_MINOR);
        return false;
    }
    *minor = (int)number;
    return true;
}

static char *suggest_gate(const char *typed)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; kubernetes_gate_at(i); i++) {
        g_ptr_array_add(names, (char *)kubernetes_gate_at(i)->name);
    }
    g_ptr_array_add(names, NULL);
    return suggest_text(typed, (const char *const *)names->pdata);
}

static bool read_gate(const char *text, Kubernetes *kubernetes, GError **error)
{
    const Origin origin = {"--feature-gates", 0};
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    const char *state = parts[1] ? g_strstrip(parts[1]) : "";
    const bool on = g_ascii_strcasecmp(state, "true") == 0;
    if (!on && g_ascii_strcasecmp(state, "false") != 0) {
        origin_fail(error, origin, "found \"%s\", expected NAME=true or NAME=false", text);
        return false;
    }
    const KubernetesGate *gate = kubernetes_gate_find(g_strstrip(parts[0]));
    if (!gate) {
        g_autofree char *hint = suggest_gate(parts[0]);
        origin_fail(error, origin, "%s is not a gate that is modelled, %s", parts[0], hint);
        return false;
    }
    const GateOutcome outcome = kubernetes_set_gate(kubernetes, gate, on);
    if (outcome == GATE_NOT_IN_RELEASE) {
        origin_fail(error, origin, "Kubernetes 1.%d has no gate %s, expected --kubernetes 1.%d or later",
                    kubernetes->minor, gate->name, gate->since_minor);
    } else if (outcome == GATE_LOCKED) {
        origin_fail(error, origin,
                    "%s cannot be turned off in Kubernetes 1.%d, expected --kubernetes 1.%d or earlier",
                    gate->name, kubernetes->minor, gate->locked_minor - 1);
    }
    return outcome == GATE_SET;
}

bool release_options_read(const char *version, const char *gates, Kubernetes *kubernetes, GError **error)
{
    int minor = KUBERNETES_NEWEST_MINOR;
    if (version && !read_minor(version, &minor, error)) {
        return false;
    }
    *kubernetes = kubernetes_release(minor);
    g_auto(GStrv) items = g_strsplit(gates ? gates : "", ",", -1);
    for (char **item = items; *item; item++) {
        if (*g_strstrip(*item) && !read_gate(*item, kubernetes, error)) {
            return false;
        }
    }
    return true;
}
