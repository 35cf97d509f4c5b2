/* How an autoscaler is read: its kinds of object, and its part in each step from documents to a spec.
 *
 * A row of EACH_AUTOSCALER stands for NAME_INPUT. At each step they are called in the order of the rows. */
#pragma once

#include "sim/input/documents.h"

/* Any field may be left out. */
typedef struct {
    const ManifestKind *kinds;
    size_t kind_count;
    /* Once each object of ROLE_AUTOSCALER is with its workload. */
    void (*link)(Documents *documents, GError **error);
    /* Takes `hpa.PATH` for a workload with these autoscalers and no HPA of its own. False if it generates
     * none.
     */
    bool (*set_generated_hpa)(const GPtrArray *autoscalers, const char *path, const Field *setting);
    /* After the workloads and their autoscalers are read. */
    void (*read_documents)(Spec *spec, const Documents *documents, GError **error);
    /* After the other keys of the workload's app. */
    void (*read_app)(Spec *spec, WorkloadSpec *workload, const Field *app);
    /* After admission has completed the workload's pod. */
    void (*check_pod)(const WorkloadSpec *workload, GError **error);
} AutoscalerInput;

#define DECLARE_INPUT(name) extern const AutoscalerInput name##_INPUT;
EACH_AUTOSCALER(DECLARE_INPUT)

/* NULL past the last. */
const ManifestKind *autoscaler_inputs_kind_at(size_t index);

/* Each calls that function of every autoscaler. */
void autoscaler_inputs_link(Documents *documents, GError **error);
bool autoscaler_inputs_set_generated_hpa(const GPtrArray *autoscalers, const char *path,
                                         const Field *setting);
void autoscaler_inputs_read_documents(Spec *spec, const Documents *documents, GError **error);
void autoscaler_inputs_read_app(Spec *spec, WorkloadSpec *workload, const Field *app);
void autoscaler_inputs_check_pod(const WorkloadSpec *workload, GError **error);
