#include "sim/input/manifests/autoscaler_input.h"

#define ADDRESS_OF(name) &name##_INPUT,
static const AutoscalerInput *const INPUTS[] = {EACH_AUTOSCALER(ADDRESS_OF)};

const ManifestKind *autoscaler_inputs_kind_at(size_t index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (index < INPUTS[i]->kind_count) {
            return &INPUTS[i]->kinds[index];
        }
        index -= INPUTS[i]->kind_count;
    }
    return NULL;
}

void autoscaler_inputs_link(Documents *documents, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (INPUTS[i]->link) {
            INPUTS[i]->link(documents, error);
        }
    }
}

bool autoscaler_inputs_set_generated_hpa(const GPtrArray *autoscalers, const char *path, const Field *setting)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (INPUTS[i]->set_generated_hpa && INPUTS[i]->set_generated_hpa(autoscalers, path, setting)) {
            return true;
        }
    }
    return false;
}

void autoscaler_inputs_read_documents(Spec *spec, const Documents *documents, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (INPUTS[i]->read_documents) {
            INPUTS[i]->read_documents(spec, documents, error);
        }
    }
}

void autoscaler_inputs_read_app(Spec *spec, WorkloadSpec *workload, const Field *app)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (INPUTS[i]->read_app) {
            INPUTS[i]->read_app(spec, workload, app);
        }
    }
}

void autoscaler_inputs_check_pod(const WorkloadSpec *workload, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(INPUTS); i++) {
        if (INPUTS[i]->check_pod) {
            INPUTS[i]->check_pod(workload, error);
        }
    }
}
