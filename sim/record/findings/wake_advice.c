#include "sim/record/findings/wake_advice.h"

#include <string.h>

#define NEEDS_OWN_HPA                                                                                        \
    "That takes an HPA of your own in place of scale-to-zero, which has only a target and a maximum."

char *wake_advice_text(const char *text)
{
    GString *own = g_string_new(text);
    g_string_replace(own, "hpa.maxReplicas", "app.wake.max", 0);
    g_string_replace(own, "hpa.target", "app.wake.target_concurrency", 0);
    return g_string_free(own, FALSE);
}

char *wake_advice_setting(Finding *finding, const char *setting)
{
    g_autofree char *own = wake_advice_text(setting);
    if (!g_str_has_prefix(own, "hpa.")) {
        return g_steal_pointer(&own);
    }
    if (!strstr(finding->fix, NEEDS_OWN_HPA)) {
        g_autofree char *before = finding->fix;
        GString *fix = g_string_new(before);
        const char *commands = strstr(fix->str, " Try: --set");
        g_string_insert(fix, commands ? commands - fix->str : -1, " " NEEDS_OWN_HPA);
        finding->fix = g_string_free(fix, FALSE);
    }
    return NULL;
}
