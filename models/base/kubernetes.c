#include "models/base/kubernetes.h"

#include <glib.h>

/* From pkg/features/kube_features.go of each release. */
static const KubernetesGate GATES[] = {
    {"HPAConfigurableTolerance", 33, 35, 37, offsetof(Kubernetes, configurable_tolerance)},
    {"HPAGeneration", 37, 37, 0, offsetof(Kubernetes, hpa_generation)},
    {"HPAScaleToZero", 16, 37, 0, offsetof(Kubernetes, scale_to_zero)},
    {"PodLevelResources", 32, 34, 0, offsetof(Kubernetes, pod_level_resources)},
};

static bool *flag_of(Kubernetes *kubernetes, const KubernetesGate *gate)
{
    return G_STRUCT_MEMBER_P(kubernetes, gate->offset);
}

Kubernetes kubernetes_release(int minor)
{
    g_assert(minor >= KUBERNETES_OLDEST_MINOR && minor <= KUBERNETES_NEWEST_MINOR);
    Kubernetes kubernetes = {.minor = minor};
    for (size_t i = 0; i < G_N_ELEMENTS(GATES); i++) {
        *flag_of(&kubernetes, &GATES[i]) = minor >= GATES[i].on_minor;
    }
    return kubernetes;
}

const KubernetesGate *kubernetes_gate_at(size_t index)
{
    return index < G_N_ELEMENTS(GATES) ? &GATES[index] : NULL;
}

const KubernetesGate *kubernetes_gate_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(GATES); i++) {
        if (g_str_equal(name, GATES[i].name)) {
            return &GATES[i];
        }
    }
    return NULL;
}

GateOutcome kubernetes_set_gate(Kubernetes *kubernetes, const KubernetesGate *gate, bool on)
{
    if (kubernetes->minor < gate->since_minor) {
        return GATE_NOT_IN_RELEASE;
    }
    if (!on && gate->locked_minor && kubernetes->minor >= gate->locked_minor) {
        return GATE_LOCKED;
    }
    *flag_of(kubernetes, gate) = on;
    return GATE_SET;
}
