#include "sim/record/findings/scaler_terms.h"

#include <string.h>

#define NEEDS_OWN_HPA                                                                                        \
    "The generated HPA has no such setting: that takes an HPA or a ScaledObject of your own."

enum {
    TERMS_HPA,
    TERMS_KEDA,
    TERMS_WAKE,
    TERMS_KNATIVE,
    TERMS_SCRIPT,
    MOST_TERMS = 5
};

typedef struct {
    const char *usual, *own;
    bool needs_number; /* the own path takes no quantity, such as 500m */
} Term;

/* A path under `hpa.` or `keda.` that is not among the terms does not exist for this scaler. */
typedef struct {
    Term terms[MOST_TERMS + 1];
    const char *lack;
} Vocabulary;

static const Vocabulary VOCABULARIES[] = {
    /* Only where an HTTPScaledObject generates the ScaledObject. */
    [TERMS_KEDA] = {{{"hpa.minReplicas", "http.replicas.min", false},
                     {"keda.minReplicaCount", "http.replicas.min", false},
                     {"hpa.maxReplicas", "http.replicas.max", false},
                     {"keda.cooldownPeriod", "http.scaledownPeriod", false},
                     {"hpa.target", "hpa.target", false}},
                    NEEDS_OWN_HPA},
    [TERMS_WAKE] = {{{"hpa.maxReplicas", "app.wake.max", false},
                     {"hpa.target", "app.wake.target_concurrency", false}},
                    NEEDS_OWN_HPA},
    [TERMS_KNATIVE] = {{{"hpa.minReplicas", "knative.min-scale", false},
                        {"hpa.maxReplicas", "knative.max-scale", false},
                        {"hpa.target", "knative.target", true}},
                       NULL},
    [TERMS_SCRIPT] = {{{"a lower hpa.target", "a function that asks for pods sooner", false}}, NULL},
};

/* NULL if the usual terms are its own. */
static const Vocabulary *vocabulary_of(const WorkloadSpec *workload)
{
    const int scaler = workload->range.by == &WAKE_AUTOSCALER ? TERMS_WAKE
                       : workload->add_on.generates           ? TERMS_KEDA
                       : workload->knative                    ? TERMS_KNATIVE
                       : workload->app.autoscaler             ? TERMS_SCRIPT
                                                              : TERMS_HPA;
    return scaler == TERMS_HPA ? NULL : &VOCABULARIES[scaler];
}

char *scaler_terms_sentence(const WorkloadSpec *workload, const char *sentence)
{
    const Vocabulary *vocabulary = vocabulary_of(workload);
    GString *own = g_string_new(sentence);
    for (size_t i = 0; vocabulary && vocabulary->terms[i].usual; i++) {
        g_string_replace(own, vocabulary->terms[i].usual, vocabulary->terms[i].own, 0);
    }
    return g_string_free(own, FALSE);
}

char *scaler_terms_setting(const WorkloadSpec *workload, const char *setting)
{
    const Vocabulary *vocabulary = vocabulary_of(workload);
    if (!vocabulary || !(g_str_has_prefix(setting, "hpa.") || g_str_has_prefix(setting, "keda."))) {
        return g_strdup(setting);
    }
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    const bool is_number = sides[1][strspn(sides[1], G_CSET_DIGITS ".")] == '\0';
    for (const Term *term = vocabulary->terms; term->usual; term++) {
        if (g_str_equal(term->usual, sides[0]) && (is_number || !term->needs_number)) {
            return g_strconcat(term->own, "=", sides[1], NULL);
        }
    }
    return NULL;
}

const char *scaler_terms_lack(const WorkloadSpec *workload)
{
    const Vocabulary *vocabulary = vocabulary_of(workload);
    return vocabulary ? vocabulary->lack : NULL;
}
