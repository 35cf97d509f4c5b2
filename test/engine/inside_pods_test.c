/* CPU, memory and probes in running pods. Expected values are arithmetic on the kubelet's rules. */
#include <criterion/criterion.h>

#include "test/support/timeline.h"

#define ONE_NODE(size) "cluster = { autoscaler = 'none', pools = { { " size ", initial = 1, max = 1 } } }"

Test(cpu, metrics_show_what_a_limit_let_through)
{
    g_autoptr(Played) played = play((SmallRun){.resources = "requests: {cpu: 250m}, limits: {cpu: 500m}",
                                               .hpa = HPA_ON_CPU(1, 1, 50),
                                               .app = "load = 800, max_waiting = 10"});
    cr_expect_float_eq(played_at(played, 100)->hpa_sees, 2, 0.01);
    cr_expect_float_eq(played_at(played, 100)->failed_rps, 300, 3);
}

Test(cpu, a_limit_stretches_the_start)
{
    g_autoptr(Played) played =
        play((SmallRun){.resources = "limits: {cpu: 500m}",
                        .app = "load = 0, start = 'fresh', startup = 20, startup_cpu = 2"});
    cr_expect_eq(FIRST_REACHING(played, ready, 1, 0), 80);
    cr_expect_float_eq(played_at(played, 40)->cpu_cores, 0.5, 1e-6);
}

Test(cpu, a_sidecar_at_its_limit_holds_requests_back)
{
    g_autoptr(Played) played = play((SmallRun){
        .containers = "{name: proxy, image: 'proxy:1', resources: {limits: {cpu: 100m}}}",
        .app = "load = 800, max_waiting = 10, containers = { proxy = { cpu_per_request = '0.2ms' } }"});
    cr_expect_float_eq(played_at(played, 100)->failed_rps, 800 - 0.1 / 0.0002, 3);
    cr_expect_float_eq(played_at(played, 100)->cpu_cores, 0.5 + 0.1, 0.01);
}

Test(cpu, a_contended_node_gives_no_more_than_it_has_and_lets_go_afterwards)
{
    g_autoptr(Played) played =
        play((SmallRun){.resources = "requests: {cpu: 100m}",
                        .deployment = "replicas: 3",
                        .app = "load = curve.step { from = 5000, to = 1000, at = 300 }, max_waiting = 10",
                        .scenario = ONE_NODE("cpu = 2, memory = '8Gi'")});
    cr_expect_float_eq(played_at(played, 200)->cpu_cores, 2, 0.03);
    cr_expect_float_eq(played_at(played, 200)->failed_rps, 3000, 30);
    cr_expect_float_eq(played_at(played, 400)->p95_s, 0.001, 0.0001);
}

Test(cpu, threads_spread_over_the_cores_of_their_own_node)
{
    /* Estimates would take the first pool, which has no nodes. 6 cores of work fit in 8, and not in 2. */
    g_autoptr(Played) played = play((SmallRun){
        .duration = "2m",
        .app = "load = 6000, max_waiting = 100, runtime = 'jvm'",
        .scenario = "cluster = { autoscaler = 'none', pools = { { name = 'small', cpu = 2, memory = '8Gi', "
                    "initial = 0 }, { name = 'large', cpu = 8, memory = '8Gi', initial = 1 } } }"});
    cr_expect_float_eq(played_at(played, 100)->cpu_cores, 6, 0.03);
}

Test(cpu, a_starting_pod_takes_its_share_of_the_node)
{
    /* The two pods request alike and both want more than half, so the one that serves is left 1 core of 2. */
    g_autoptr(Played) played = play(
        (SmallRun){.resources = "requests: {cpu: 1}",
                   .app = "load = 1500, max_waiting = 10, startup = 60, startup_cpu = 3",
                   .scenario = ONE_NODE("cpu = 2, memory = '8Gi'") ", events = { { at = 101, scale = 2 } }"});
    cr_expect_float_eq(played_at(played, 90)->failed_rps, 0, 1);
    cr_expect_float_eq(played_at(played, 105)->failed_rps, 500, 15);
    /* The other's 60 s x 3 cores then take 180 s. */
    cr_expect_float_eq(played_at(played, 101 + 175)->failed_rps, 500, 15);
    cr_expect_float_eq(played_at(played, 101 + 185)->failed_rps, 0, 1);
}

Test(cpu, starting_pods_share_their_node)
{
    /* Four starts of 10 s x 2 cores are 80 CPU-seconds, on 2 cores, from 2 s on. */
    g_autoptr(Played) played =
        play((SmallRun){.resources = "requests: {cpu: 100m}",
                        .deployment = "replicas: 4",
                        .app = "load = 0, start = 'fresh', startup = 10, startup_cpu = 2",
                        .scenario = "control = { pod_start = 2 }, " ONE_NODE("cpu = 2, memory = '8Gi'")});
    cr_expect_eq(played_at(played, 2 + 39)->ready, 0);
    cr_expect_eq(played_at(played, 2 + 41)->ready, 4);
    cr_expect_float_eq(played_at(played, 20)->cpu_cores, 2, 1e-5);
}

Test(cpu, a_start_speeds_up_when_the_node_has_free_cpu_again)
{
    /* Of its 40 CPU-seconds it gets 1 a second until its neighbour goes at 10 s, and 2 a second from then. */
    g_autoptr(Played) played = play(
        (SmallRun){.resources = "requests: {cpu: 100m}",
                   .deployment = "replicas: 2",
                   .app = "load = 0, start = 'fresh', startup = 20, startup_cpu = 2",
                   .scenario = ONE_NODE("cpu = 2, memory = '8Gi'") ", events = { { at = 10, scale = 1 } }"});
    cr_expect_float_eq(FIRST_REACHING(played, ready, 1, 0), 10 + 30 / 2.0, 1);
}

Test(cpu, metrics_show_what_a_slowed_start_got)
{
    /* Without a probe the pods are Ready, and the HPA reads 1 core of each against a request of 500m. */
    g_autoptr(Played) played =
        play((SmallRun){.resources = "requests: {cpu: 500m}",
                        .probe = "",
                        .deployment = "replicas: 2",
                        .hpa = HPA_ON_CPU(2, 2, 50),
                        .app = "load = 0, start = 'fresh', startup = 100, startup_cpu = 3",
                        .scenario = ONE_NODE("cpu = 2, memory = '8Gi'")});
    cr_expect_float_eq(played_at(played, 200)->hpa_sees, 2, 0.01);
    cr_expect_float_eq(played_at(played, 400)->hpa_sees, 0, 0.01);
}

Test(memory, a_container_over_its_limit_at_start_crash_loops)
{
    /* Kills at 0, 0, 10, 30, 70, 150 and 310 s: the waits double from the second on. */
    g_autoptr(Played) played =
        play((SmallRun){.resources = "limits: {memory: 100Mi}",
                        .app = "load = 0, start = 'fresh', memory = { base = '200Mi' }"});
    cr_expect_eq(played->web->oom_kills, 7);
    cr_expect_eq(HIGHEST(played, ready), 0);
}

Test(memory, requests_in_flight_can_pass_the_limit)
{
    /* By Little's law, 100 a second for 1 s hold 100 x 2Mi, and 300 a second 600Mi. */
    g_autoptr(Played) played = play((SmallRun){
        .resources = "limits: {memory: 512Mi}",
        .app = "load = curve.step { from = 100, to = 300, at = 500 }, "
               "wait_per_request = dist.fixed('1s'), memory = { base = '100Mi', per_request = '2Mi' }"});
    cr_expect_float_eq(played_at(played, 400)->memory_bytes / 1048576, 300, 3);
    cr_expect_gt(played->web->oom_kills, 0);
}

Test(memory, a_full_node_evicts_and_the_pod_is_replaced)
{
    /* Two pods reach 512Mi each after 15.6 minutes. */
    g_autoptr(Played) played = play((SmallRun){
        .deployment = "replicas: 2",
        .app = "load = 10, start = 'fresh', startup = 30, memory = { base = '200Mi', leak = '1200Mi' }",
        .scenario = ONE_NODE("cpu = 4, memory = '1Gi'"),
        .duration = "20m"});
    cr_expect_eq(played->web->evictions, 1);
    cr_expect_eq(played_at(played, 935)->ready, 2);
    cr_expect_eq(played_at(played, 945)->ready, 1);
    cr_expect_eq(played_at(played, 975)->ready, 2);
}

#define WITH_PROBE(kind, timing) "periodSeconds: 1}, " kind ": {tcpSocket: {port: 80}, " timing

Test(probes, liveness_kills_a_slow_starter_unless_a_startup_probe_holds_it_back)
{
    SmallRun run = {.probe = WITH_PROBE("livenessProbe", "periodSeconds: 10"),
                    .app = "load = 0, start = 'fresh', startup = 60"};
    g_autoptr(Played) bare = play(run);
    cr_expect_eq(HIGHEST(bare, ready), 0);
    run.probe = WITH_PROBE("livenessProbe", "periodSeconds: 10}, startupProbe: {tcpSocket: {port: 80}, "
                                            "periodSeconds: 1, failureThreshold: 90");
    g_autoptr(Played) guarded = play(run);
    cr_expect_eq(FIRST_REACHING(guarded, ready, 1, 0), 60);
}

Test(probes, shared_ones_fail_once_the_queue_passes_their_timeout)
{
    /* From 60 s the queue grows by half a second each second; three failures in a row follow 62 s. */
    g_autoptr(Played) played = play((SmallRun){
        .http_probe = true, .app = "load = curve.step { from = 100, to = 1500, at = 60 }, cores = 1"});
    cr_expect_eq(played_at(played, 63)->ready, 1);
    cr_expect_eq(played_at(played, 66)->ready, 0);
    cr_expect_lt(FIRST_REACHING(played, ready, 1, 66), 72, "it is Ready again once it has drained");
}
