/* The verdicts are those of ValidatePodSpec and ValidateDeploymentStrategy in Kubernetes. */
#include <criterion/criterion.h>
#include <string.h>

#include "test/support/program.h"

#define POD "--set 'deployment.template.spec."
#define MAIN POD "containers[0]."
#define INIT(more)                                                                                           \
    POD "initContainers=[{name: i, image: i, lifecycle: {preStop: {sleep: {seconds: 1}}}" more "}]' "

Test(pod_validation, follows_the_api_server)
{
    static const struct {
        const char *flags, *refusal; /* NULL: accepted */
    } CASES[] = {
        {MAIN "image=\"\"'", "image"},
        {INIT(""), "no hooks"},
        {INIT(", restartPolicy: Always, resources: {requests: {cpu: 1}}"), NULL},
        {MAIN "lifecycle.preStop.sleep.seconds=30'", NULL},
        {MAIN "lifecycle.preStop.sleep.seconds=31'", "terminationGracePeriodSeconds"},
        {MAIN "lifecycle.postStart.sleep.seconds=31'", "terminationGracePeriodSeconds"},
        {MAIN "lifecycle.preStop.exec.command=[sleep, \"60\"]'", NULL},
        {MAIN "readinessProbe={tcpSocket: {port: 80}, terminationGracePeriodSeconds: 5}'", "kills nothing"},
        {MAIN "livenessProbe={tcpSocket: {port: 80}, terminationGracePeriodSeconds: 5}'", NULL},
        {MAIN "livenessProbe={tcpSocket: {port: 80}, terminationGracePeriodSeconds: 0}'", "found 0"},
        {MAIN "livenessProbe={tcpSocket: {port: 65536}}'", "port"},
        {MAIN "resources.requests.cpu=100m' " POD "resources.limits.cpu=500m'", "pod as a whole"},
        {POD "resources.limits.cpu=1'", NULL},
        {POD "terminationGracePeriodSeconds=-5'", NULL},
        {"--set deployment.strategy.rollingUpdate.maxSurge=1 --set deployment.strategy.type=Recreate", NULL},
    };
    g_autoptr(Scratch) scratch = scratch_with_app("web.yaml", 1, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *command = g_strconcat("check web.yaml ", CASES[i].flags, NULL);
        g_auto(Ran) ran = program_run(scratch, CASES[i].refusal ? 2 : 0, command);
        assert_says(CASES[i].refusal ? ran.err : ran.out, CASES[i].refusal ? CASES[i].refusal : "checked");
    }
}

Test(pod_validation, warns_of_a_negative_grace_period)
{
    g_autoptr(Scratch) scratch = scratch_with_app("web.yaml", 1, 3);
    g_auto(Ran) ran = program_run(
        scratch, 0, "run web.yaml --load 1 --duration 1m --json " POD "terminationGracePeriodSeconds=-5'");
    assert_says(ran.out, "is negative");
}
