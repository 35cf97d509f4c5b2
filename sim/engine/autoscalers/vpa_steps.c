#include "sim/engine/autoscalers/vpa_steps.h"

#include <inttypes.h>
#include <math.h>

enum {
    MOST_GROUPS = 8
};

/* Millicores are exact, as the bounds of a long history lie close together. */
static ShortText format_amount(ResourceKind kind, int64_t amount)
{
    ShortText text;
    if (kind == RESOURCE_CPU) {
        g_snprintf(text.text, sizeof text.text, "%" PRId64 "m", amount);
    } else {
        g_snprintf(text.text, sizeof text.text, "%.1fMi", (double)amount / (1 << 20));
    }
    return text;
}

static void add_estimate(GArray *steps, const char *label, ResourceKind kind, const VpaEstimate *estimate)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (estimate->edge == 0) {
        g_string_append(text, "0, without samples");
    } else if (estimate->factor == 0 || isinf(estimate->factor)) {
        g_string_append(text,
                        estimate->factor == 0 ? "0, without confidence" : "no bound, without confidence");
    } else {
        g_string_printf(text, "the %.0fth percentile is %s, + %.0f%% = %s", estimate->percentile * 100,
                        format_amount(kind, estimate->edge).text, VPA_MARGIN * 100,
                        format_amount(kind, estimate->with_margin).text);
        if (estimate->factor != 1) {
            g_string_append_printf(text, ", x %.6g for confidence = %s", estimate->factor,
                                   format_amount(kind, estimate->scaled).text);
        }
    }
    if (estimate->floored > estimate->scaled) {
        g_string_append_printf(text, "; the pod's minimum raises it to %s",
                               format_amount(kind, estimate->floored).text);
    }
    if (estimate->allowed != estimate->floored) {
        g_string_append_printf(text, "; %s it to %s",
                               estimate->allowed > estimate->floored ? "minAllowed raises"
                                                                     : "maxAllowed cuts",
                               format_amount(kind, estimate->allowed).text);
    }
    steps_add(steps, label, "%s: %s", resource_name(kind), text->str);
}

void vpa_steps_recommendations(GArray *steps, const VpaStatus *status)
{
    g_autoptr(GString) result = g_string_new(NULL);
    for (size_t i = 0; i < status->recommendation_count; i++) {
        const VpaRecommendation *recommendation = &status->recommendations[i];
        steps_add(steps, "container", "%s, with a confidence of %.6g days of samples",
                  recommendation->container, recommendation->confidence);
        for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
            if (recommendation->target.of[kind] == RESOURCE_UNSET) {
                continue;
            }
            add_estimate(steps, "target", kind, &recommendation->estimates[kind].target);
            add_estimate(steps, "lower", kind, &recommendation->estimates[kind].lower);
            add_estimate(steps, "upper", kind, &recommendation->estimates[kind].upper);
            g_string_append_printf(result, "%s %s of %s for %s", result->len > 0 ? "," : "recommends",
                                   format_amount(kind, recommendation->target.of[kind]).text,
                                   resource_name(kind), recommendation->container);
        }
    }
    steps_add(steps, "result", "%s",
              result->len > 0 ? result->str : "no container that it controls has run yet");
}

static void append_reason(GString *text, const VpaSpec *spec, const VpaUpdatePriority *priority)
{
    const VpaBreach *breach = &priority->breach;
    if (priority->reason == VPA_OUTSIDE_BOUNDS && breach->request == RESOURCE_UNSET) {
        g_string_append_printf(text, "%s has no %s request", breach->container, resource_name(breach->kind));
    } else if (priority->reason == VPA_OUTSIDE_BOUNDS) {
        g_string_append_printf(text, "the %s request of %s, %s, is %s bound of %s",
                               resource_name(breach->kind), breach->container,
                               format_amount(breach->kind, breach->request).text,
                               breach->request < breach->bound ? "under the lower" : "over the upper",
                               format_amount(breach->kind, breach->bound).text);
    } else {
        g_string_append_printf(text, "within the bounds, and %s off the target, summed over resources",
                               format_percent(priority->diff).text);
    }
    if (priority->reason == VPA_QUICK_OOM) {
        g_string_append_printf(text, ", but OOM-killed within %s of a start",
                               format_ms(spec->quick_oom_ms).text);
    } else if (priority->reason == VPA_LONG_LIVED) {
        g_string_append_printf(text, ", which from %s on is too much at an age of %s or more",
                               format_percent(VPA_WORTHWHILE_DIFF).text, format_ms(VPA_LONG_LIVED_MS).text);
    }
}

static char *verdict_text(const VpaSpec *spec, const VpaVerdict *verdict)
{
    static const char *const ACTIONS[] = {
        [VPA_ACTION_NONE] = "left alone",
        [VPA_ACTION_PENDING] = "left alone while Pending",
        [VPA_ACTION_EVICTED] = "evicted",
        [VPA_ACTION_BUDGET] = "a PodDisruptionBudget refuses the eviction",
        [VPA_ACTION_RESIZED] = "resized in place",
        [VPA_ACTION_WAITS] = "the resize waits",
        [VPA_ACTION_FAILED] = "not resized",
    };
    GString *text = g_string_new(NULL);
    append_reason(text, spec, &verdict->priority);
    g_string_append_printf(text, "; %s", ACTIONS[verdict->action]);
    if (verdict->obstacle) {
        g_string_append_printf(text, " (%s)", verdict->obstacle);
    } else if (verdict->permission == VPA_TOO_FEW_REPLICAS) {
        g_string_append_printf(text, ", as the ReplicaSet has fewer pods than minReplicas, %d",
                               spec->min_replicas);
    } else if (verdict->permission == VPA_TOLERANCE_USED) {
        g_string_append(text, " for now, as at most half of a ReplicaSet may be down");
    } else if (!verdict->priority.due && verdict->priority.reason != VPA_WITHIN_BOUNDS) {
        g_string_append(text, ", as the evictionRequirements are not met");
    }
    return g_string_free(text, FALSE);
}

/* Pods with the same verdict share a step. */
static void add_verdicts(GArray *steps, const VpaSpec *spec, const GArray *verdicts)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    int32_t counts[MOST_GROUPS + 1] = {0};
    for (guint i = 0; i < verdicts->len; i++) {
        g_autofree char *text = verdict_text(spec, &g_array_index(verdicts, VpaVerdict, i));
        guint group = texts->len;
        if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &group) && group < MOST_GROUPS) {
            g_ptr_array_add(texts, g_steal_pointer(&text));
        }
        counts[group]++;
    }
    for (guint i = 0; i <= MOST_GROUPS && counts[i] > 0; i++) {
        steps_add(steps, "pods", "%s: %s", format_count(counts[i], "pod").text,
                  i < texts->len ? (const char *)texts->pdata[i]
                                 : "other verdicts, which the result counts too");
    }
}

void vpa_steps_update(GArray *steps, const VpaStatus *status, const GArray *verdicts)
{
    if (status->spec->mode < VPA_RECREATE) {
        steps_add(steps, "mode", "%s",
                  status->spec->mode == VPA_OFF ? "updateMode Off only recommends"
                                                : "updateMode Initial sizes only new pods");
    } else if (status->recommendation_count == 0) {
        steps_add(steps, "stop", "there is no recommendation yet");
    } else {
        add_verdicts(steps, status->spec, verdicts);
    }
    int32_t evicted = 0, resized = 0;
    for (guint i = 0; i < verdicts->len; i++) {
        evicted += g_array_index(verdicts, VpaVerdict, i).action == VPA_ACTION_EVICTED;
        resized += g_array_index(verdicts, VpaVerdict, i).action == VPA_ACTION_RESIZED;
    }
    steps_add(steps, "result", "evicts %s and resizes %d", format_count(evicted, "pod").text, resized);
}
