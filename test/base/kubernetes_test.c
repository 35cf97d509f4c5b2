/* The releases are those of pkg/features/kube_features.go. */
#include "models/base/kubernetes.h"

#include <criterion/criterion.h>

Test(kubernetes, gates_come_on_with_their_release)
{
    for (int minor = KUBERNETES_OLDEST_MINOR; minor <= KUBERNETES_NEWEST_MINOR; minor++) {
        const Kubernetes kubernetes = kubernetes_release(minor);
        cr_expect_eq(kubernetes.pod_level_resources, minor >= 34);
        cr_expect_eq(kubernetes.configurable_tolerance, minor >= 35);
        cr_expect_eq(kubernetes.scale_to_zero, minor >= 37);
        cr_expect_eq(kubernetes.hpa_generation, minor >= 37);
    }
}

Test(kubernetes, a_gate_can_be_set_only_while_it_exists_and_is_not_locked)
{
    const KubernetesGate *gate = kubernetes_gate_find("HPAConfigurableTolerance");
    Kubernetes kubernetes = kubernetes_release(32);
    cr_expect_eq(kubernetes_set_gate(&kubernetes, gate, true), GATE_NOT_IN_RELEASE);
    cr_expect_not(kubernetes.configurable_tolerance);

    kubernetes = kubernetes_release(33);
    cr_expect_eq(kubernetes_set_gate(&kubernetes, gate, true), GATE_SET);
    cr_expect(kubernetes.configurable_tolerance);

    kubernetes = kubernetes_release(36);
    cr_expect_eq(kubernetes_set_gate(&kubernetes, gate, false), GATE_SET);
    cr_expect_not(kubernetes.configurable_tolerance);

    kubernetes = kubernetes_release(37);
    cr_expect_eq(kubernetes_set_gate(&kubernetes, gate, false), GATE_LOCKED);
    cr_expect(kubernetes.configurable_tolerance);
}

Test(kubernetes, gates_are_found_by_their_exact_name)
{
    for (size_t i = 0; kubernetes_gate_at(i); i++) {
        cr_expect_eq(kubernetes_gate_find(kubernetes_gate_at(i)->name), kubernetes_gate_at(i));
    }
    cr_expect_null(kubernetes_gate_find("hpascaletozero"));
}
