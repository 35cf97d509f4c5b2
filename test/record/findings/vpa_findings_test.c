/* The updater's default --min-replicas is 2. */
#include "test/support/finding_cases.h"

#define VPA(mode)                                                                                            \
    "---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: {name: web}, spec: "    \
    "{targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, updatePolicy: {updateMode: " mode       \
    "}}}\n"

Test(vpa_findings, one_replica_is_never_updated)
{
    const SmallRun run = {.manifests = VPA("Recreate"), .app = "load = 1"};
    cured_by_its_fix(IN_RUN, &run, "vpa-too-few-replicas", LEVEL_WARNING, "needs 2 pods");
    spares(IN_RUN, &(SmallRun){.manifests = VPA("Initial"), .app = "load = 1"}, NULL, "vpa-too-few-replicas");
}
