#include "sim/input/manifests/slot_metric.h"

#include <glib.h>

#define WORD(words) "(?<![a-z])(" words ")(?![a-z])"
#define SLOTS "(workers?|threads?|slots?|process(es)?|children)"
#define COUNT                                                                                                \
    "(busy|active|used)[-_]?" SLOTS "|" SLOTS                                                                \
    "[-_]?(busy|active|used|in_?use)|requests_running|running_req|batch_current_size"
#define FRACTION WORD("perc|ratio|fraction") "|DCGM_FI_PROF_\\w+_ACTIVE"
#define PERCENTAGE "percent(?!ile)|DCGM\\w+_UTIL|duty_cycle|" WORD("pct")
#define SHARE                                                                                                \
    "utili[sz]ation|saturation|occupancy|(cache|gpu|token)[-_]?usage|duty_cycle|DCGM_FI_PROF_\\w+_"          \
    "ACTIVE|" WORD("util")

static bool matches(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

bool slot_metric_guess(const char *text, double target, MetricSource *source)
{
    const bool counts = matches(text, COUNT) && !matches(text, SHARE "|" FRACTION "|" PERCENTAGE);
    if (!matches(text, COUNT "|" SHARE "|busy") || matches(text, "(rate|increase)\\s*\\(")) {
        return false;
    }
    const bool summed =
        matches(text, WORD("sum")) || (counts && !matches(text, WORD("avg|average|mean|min|max")));
    source->signal = SIGNAL_WORKER_UTILIZATION;
    source->counts_slots = counts;
    source->over_pods = summed ? OVER_PODS_SUM : OVER_PODS_MEAN;
    if (!counts && !matches(text, FRACTION) && (matches(text, PERCENTAGE) || target > source->scale)) {
        source->scale *= 100;
    }
    return true;
}
