#include "sim/output/tune_words.h"

#include <string.h>

#include "sim/output/verdict.h"

static void append_cost(GString *text, const Tuning *tuning)
{
    const Candidate *baseline = tuning->baseline;
    const Difference cost =
        figures_difference(baseline->by_seed, tuning->best->by_seed, baseline->seeds, FIGURE_COST);
    const double before = candidate_spread(baseline, FIGURE_COST).mean;
    if (cost.change == CHANGE_NONE || cost.change == CHANGE_NOISE) {
        g_string_append(text, "at a cost that cannot be told from today's");
    } else if (before > 0) {
        g_string_append_printf(text, "and cost %s %s", words_percent(fabs(cost.mean) / before).text,
                               cost.mean < 0 ? "less" : "more");
    } else {
        g_string_append_printf(text, "and cost %s more", words_money(cost.mean).text);
    }
}

char *tune_headline(const Tuning *tuning)
{
    GString *text = g_string_new(NULL);
    const char *goal =
        tuning->goal_is_baseline ? "keep today's latency and failures" : "meet the expectations";
    if (!tuning->best) {
        g_string_printf(text, "None of the settings that were tried %s on every seed.", goal);
    } else if (!tune_changes_something(tuning)) {
        g_string_printf(text, "Keep today's settings: no cheaper ones were found that %s.", goal);
    } else {
        g_string_printf(text, "The tuned settings %s ", goal);
        append_cost(text, tuning);
        const bool missed_before = candidate_seeds_met(tuning->baseline) < tuning->baseline->seeds;
        g_string_append(text, missed_before && !tuning->goal_is_baseline ? "; today's miss them." : ".");
    }
    if (tuning->goal_is_baseline) {
        g_string_append(text, " There is no `expect`, so the goal was a lower cost at no worse than today.");
    }
    verdict_append_caveats(text, tuning_chosen(tuning)->example);
    return g_string_free(text, FALSE);
}

static void warn_of_gate(GPtrArray *warnings, const char *feature, const char *name, int minor)
{
    const KubernetesGate *gate = kubernetes_gate_find(name);
    g_ptr_array_add(
        warnings,
        minor < gate->on_minor
            ? g_strdup_printf("On Kubernetes 1.%d, %s needs the feature gate %s in the API server and "
                              "the controller manager. It is on by default from 1.%d.",
                              minor, feature, name, gate->on_minor)
            : g_strdup_printf("This answer is for Kubernetes 1.%d. Before 1.%d, %s needs the feature "
                              "gate %s: for an older cluster, tune again with --kubernetes.",
                              minor, gate->on_minor, feature, name));
}

GPtrArray *tune_gate_warnings(const Tuning *tuning)
{
    const Spec *spec = tuning_chosen(tuning)->spec;
    bool tolerance = false;
    bool dropped = false;
    bool zero = false;
    for (size_t w = 0; w < spec->workload_count; w++) {
        for (size_t h = 0; h < spec->workloads[w].hpa_count; h++) {
            const AttachedHpa *hpa = &spec->workloads[w].hpas[h];
            tolerance |= hpa->spec.up.has_tolerance || hpa->spec.down.has_tolerance;
            dropped |= hpa->spec.tolerance_dropped;
            zero |= hpa->owner == SCALER_HPA && hpa->spec.min_replicas == 0;
        }
    }
    GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);
    if (dropped) {
        g_ptr_array_add(warnings,
                        g_strdup_printf("A tolerance in the HPA has no effect here or in these figures: "
                                        "this Kubernetes 1.%d runs without the feature gate "
                                        "HPAConfigurableTolerance.",
                                        spec->kubernetes.minor));
    } else if (tolerance) {
        warn_of_gate(warnings, "a tolerance in the HPA", "HPAConfigurableTolerance", spec->kubernetes.minor);
    }
    if (zero) {
        warn_of_gate(warnings, "minReplicas: 0", "HPAScaleToZero", spec->kubernetes.minor);
    }
    return warnings;
}

char *tune_patch_file(size_t index)
{
    return index == 0 ? g_strdup("patch.yaml") : g_strdup_printf("patch-%zu.yaml", index + 1);
}

static void append_argument(GString *command, const char *word)
{
    const char *rest = word;
    while (g_ascii_isalnum(*rest) || (*rest && strchr("./_-", *rest))) {
        rest++;
    }
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(command, " %s", *rest ? quoted : word);
}

char *tune_patch_command(const ObjectPatch *patch, const char *path)
{
    const Value *metadata = value_get(patch->changes, "metadata");
    const char *namespace_name = value_string(value_get(metadata, "namespace"));
    /* With its version and group, since the patch is for that version, and Knative's Service has a namesake.
     */
    g_auto(GStrv) api = g_strsplit(value_string(value_get(patch->changes, "apiVersion")), "/", 2);
    g_autofree char *object =
        g_strdup_printf("%s%s%s.%s/%s", value_string(value_get(patch->changes, "kind")), api[1] ? "." : "",
                        api[1] ? api[1] : "", api[0], value_string(value_get(metadata, "name")));
    GString *command = g_string_new("kubectl patch");
    append_argument(command, object);
    if (namespace_name && *namespace_name) {
        g_string_append(command, " -n");
        append_argument(command, namespace_name);
    }
    g_string_append(command, " --type merge --patch-file");
    append_argument(command, path);
    return g_string_free(command, FALSE);
}
