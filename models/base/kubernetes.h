/* The Kubernetes release being simulated, and the feature gates that bear on autoscaling. A gate is taken to
 * be the same in the API server and in the controller manager. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    KUBERNETES_OLDEST_MINOR = 30,
    KUBERNETES_NEWEST_MINOR = 37,
};

typedef struct {
    int minor;                   /* 37 for 1.37 */
    bool configurable_tolerance; /* HPAConfigurableTolerance */
    bool scale_to_zero;          /* HPAScaleToZero */
    bool hpa_generation;         /* HPAGeneration */
    bool pod_level_resources;    /* PodLevelResources */
} Kubernetes;

/* That release with its gates at their defaults. */
Kubernetes kubernetes_release(int minor);

typedef struct {
    const char *name;
    int since_minor;  /* the first release that has it */
    int on_minor;     /* on by default from this release */
    int locked_minor; /* cannot be turned off from this release; 0: never */
    size_t offset;    /* of its flag in `Kubernetes` */
} KubernetesGate;

/* The gates that are modelled; NULL past the last, or for another name. */
const KubernetesGate *kubernetes_gate_at(size_t index);
const KubernetesGate *kubernetes_gate_find(const char *name);

typedef enum {
    GATE_SET,
    GATE_NOT_IN_RELEASE, /* before `since_minor` */
    GATE_LOCKED,         /* asked to be off, from `locked_minor` */
} GateOutcome;

/* Changes nothing unless it gives GATE_SET. */
GateOutcome kubernetes_set_gate(Kubernetes *kubernetes, const KubernetesGate *gate, bool on);
