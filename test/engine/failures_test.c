/* Nodes that die or are interrupted, and metrics that go missing. Expected times add up upstream's defaults:
 * 50 s of node-monitor-grace-period, 5 s for the cloud controller, 50 s for the pod garbage collector, and
 * 300 s of toleration. Expected failures are the load times the share of silent pods times the time in the
 * endpoints. */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "sim/engine/run.h"
#include "test/support/spec_from_text.h"

/* A node holds one pod. */
#define WORKLOAD(kind, pod)                                                                                  \
    "---\n{apiVersion: apps/v1, kind: " kind ", metadata: {name: web}, spec: {replicas: 3,\n"                \
    " selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {" pod "\n"      \
    " containers: [{name: app, image: shop, resources: {requests: {cpu: 3, memory: 1Gi}}}]}}}}\n"
#define WEB WORKLOAD("Deployment", "")
#define BUDGET(least)                                                                                        \
    "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},\n"                       \
    " spec: {minAvailable: " #least ", selector: {matchLabels: {app: web}}}}\n"
#define POOL(more) "{ cpu = 4, memory = '16Gi', boot = 60, " more " }, "
#define ZONES "zones = { 'a', 'b', 'c' }, pools = { " POOL("name = 'general', initial = 3") " }"
#define KILL "{ at = 100, kill_nodes = 1 }"
#define OUTAGE "{ at = 100, zone_outage = 'a' }"

typedef struct {
    const char *manifests, *app, *cluster, *events, *kubernetes; /* all but `events` have defaults */
    TrafficEngine engine;
} Case;

enum {
    KINDS = EVENT_NO_NODE_HELPS + 1
};

typedef struct {
    int count[KINDS];
    double first_s[KINDS];
    char first_node[KINDS][32];
    WorkloadView web;
    NodesView nodes;
    int32_t fewest_ready;
} Log;

static void note(void *context, const Event *event)
{
    Log *log = context;
    if (event->at_ms > 0 && (int)event->kind < KINDS && log->count[event->kind]++ == 0) {
        log->first_s[event->kind] = time_to_s(event->at_ms);
        g_strlcpy(log->first_node[event->kind], event->node ? event->node : "", sizeof log->first_node[0]);
    }
}

static void look(void *context, const World *world, TimeMs now_ms G_GNUC_UNUSED)
{
    Log *log = context;
    log->web = world_workload(world, 0);
    log->nodes = world_nodes(world);
    log->fewest_ready = MIN(log->fewest_ready, log->web.ready);
}

static char *scenario_of(const Case *run)
{
    return g_strdup_printf(
        "return { duration = '20m', apps = { web = { %s } }, cluster = { %s }, events = { %s } }",
        run->app ? run->app : "load = 0", run->cluster ? run->cluster : ZONES, run->events);
}

static Log play(Case run)
{
    g_autofree char *scenario = scenario_of(&run);
    g_autoptr(Spec) spec = spec_try_text(
        (InputText){run.manifests ? run.manifests : WEB, scenario, {.kubernetes = (char *)run.kubernetes}},
        NULL);
    cr_assert_not_null(spec, "%s", scenario);
    Log log = {.fewest_ready = INT32_MAX};
    const Observer observer = {.context = &log, .on_event = note, .tick_ms = SECOND_MS, .tick = look};
    cr_assert(run_simulate(spec, run.engine, 1, &observer, 1, NULL));
    return log;
}

Test(failures, both_engines_lose_a_share_of_the_load_until_the_node_is_noticed)
{
    const char *const apps[] = {"load = 90", "load = 90, connection_lifetime = '1h'",
                                "load = 90, timeout = 2"};
    for (TrafficEngine engine = TRAFFIC_FLOW; engine <= TRAFFIC_REQUESTS; engine++) {
        for (size_t i = 0; i < G_N_ELEMENTS(apps); i++) {
            const Log log = play((Case){.app = apps[i], .events = OUTAGE, .engine = engine});
            cr_expect_float_eq(log.web.traffic.failed, 30 * 51, 4 * sqrt(30 * 51), "%s: %g", apps[i],
                               log.web.traffic.failed);
        }
    }
}

Test(failures, a_queue_loses_no_job)
{
    const Log log =
        play((Case){.app = "kind = 'queue', load = 1, workers = 4, wait_per_request = dist.fixed(5)",
                    .events = OUTAGE,
                    .engine = TRAFFIC_REQUESTS});
    cr_expect_eq(log.web.traffic.failed, 0);
    cr_expect_lt(log.web.backlog, 20);
}

Test(failures, the_grace_period_follows_the_release)
{
    cr_expect_eq(play((Case){.events = KILL, .kubernetes = "1.31"}).first_s[EVENT_NODE_NOT_READY], 140);
    cr_expect_eq(play((Case){.events = KILL, .kubernetes = "1.32"}).first_s[EVENT_NODE_NOT_READY], 150);
}

Test(failures, pods_of_a_terminated_machine_follow_its_node)
{
    const Log log = play((Case){.events = KILL});
    cr_expect_eq(log.first_s[EVENT_NODE_REMOVED], 155);
    cr_expect_eq(log.first_s[EVENT_POD_CREATED], 205);
    cr_expect_eq(log.web.ready, 3);
    cr_expect_eq(
        play((Case){.manifests = WORKLOAD("StatefulSet", ""), .events = KILL}).first_s[EVENT_POD_CREATED],
        205);
    cr_expect_eq(play((Case){.cluster = "autoscaler = 'karpenter', " ZONES, .events = KILL})
                     .first_s[EVENT_POD_CREATED],
                 155);
}

Test(failures, pods_of_an_unreachable_node_wait_for_their_toleration)
{
    const Log log = play((Case){.events = OUTAGE});
    cr_expect_eq(log.first_s[EVENT_POD_CREATED], 450);
    cr_expect(log.web.ready == 3 && log.nodes.ready == 3 && log.count[EVENT_NODE_REMOVED] == 0);
    const char *impatient =
        WORKLOAD("Deployment", "tolerations: [{key: node.kubernetes.io/unreachable, "
                               "operator: Exists, effect: NoExecute, tolerationSeconds: 20}],");
    cr_expect_eq(play((Case){.manifests = impatient, .events = OUTAGE}).first_s[EVENT_POD_CREATED], 170);
    cr_expect_eq(play((Case){.manifests = WORKLOAD("StatefulSet", ""), .events = OUTAGE}).web.ready, 2);
}

Test(failures, a_zone_that_returns_restarts_its_pods)
{
    const Log log = play((Case){.events = "{ at = 100, zone_outage = 'a', duration = 200 }"});
    cr_expect_eq(log.first_s[EVENT_NODE_READY], 300);
    cr_expect(log.count[EVENT_POD_CREATED] == 0 && log.fewest_ready == 2 && log.web.ready == 3);
}

/* Upstream halts with over 3 and over 45% of the nodes unready. Each node holds one pod. */
static Log lose_one_zone(const char *zones, int nodes, const char *event)
{
    g_autofree char *cluster =
        g_strdup_printf("zones = { %s }, pools = { " POOL("initial = %d") " }", zones, nodes);
    g_autofree char *events = g_strdup_printf("{ at = 1, scale = %d }, %s", nodes, event);
    return play((Case){.cluster = cluster, .events = events});
}

Test(failures, the_cluster_autoscaler_halts_while_too_many_nodes_are_unready)
{
    const Log halted = lose_one_zone("'a', 'b'", 8, OUTAGE);
    cr_expect(halted.count[EVENT_NODE_REQUESTED] == 0 && halted.count[EVENT_NO_NODE_HELPS] == 4);
    cr_expect_eq(halted.web.ready, 4);
    cr_expect_eq(lose_one_zone("'a', 'b'", 6, OUTAGE).web.ready, 6);
    cr_expect_eq(lose_one_zone("'a', 'b', 'c'", 12, OUTAGE).web.ready, 12);
    const char *passing = "{ at = 100, zone_outage = 'a', duration = 200 }, { at = 200, scale = 9 }";
    const Log resumed = lose_one_zone("'a', 'b'", 8, passing);
    cr_expect(resumed.first_s[EVENT_NODE_REQUESTED] >= 300 && resumed.web.ready == 9);
}

/* nodeTaintsPolicy is Ignore by default, so the dead zone is a domain with no pods. */
Test(failures, a_zone_of_unready_nodes_is_still_a_spread_domain)
{
#define SPREAD(more)                                                                                         \
    WORKLOAD("Deployment", "topologySpreadConstraints: [{maxSkew: 1, " more                                  \
                           "topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, "    \
                           "labelSelector: {matchLabels: {app: web}}}],")
    cr_expect_eq(play((Case){.manifests = SPREAD(""), .events = OUTAGE}).web.ready, 2);
    cr_expect_eq(play((Case){.manifests = SPREAD("nodeTaintsPolicy: Honor, "), .events = OUTAGE}).web.ready,
                 3);
}

Test(failures, no_node_comes_in_a_zone_that_is_down)
{
    const char *const clusters[] = {"zones = { 'a' }, pools = { " POOL("") " }",
                                    "autoscaler = 'karpenter', zones = { 'a' }, pools = { " POOL("") " }"};
    for (size_t i = 0; i < G_N_ELEMENTS(clusters); i++) {
        const Log log = play((Case){.cluster = clusters[i], .events = OUTAGE});
        cr_expect(log.count[EVENT_NODE_REQUESTED] == 0 && log.web.pending == 3);
    }
}

Test(failures, an_interruption_waits_for_a_budget_only_as_long_as_its_notice)
{
    const char *events = "{ at = 100, interrupt_nodes = 1 }";
    const Log drained = play((Case){.manifests = WEB BUDGET(2), .events = events});
    cr_expect(drained.first_s[EVENT_POD_DELETED] == 100 && drained.count[EVENT_NODE_DIED] == 0);
    const Log held = play((Case){.manifests = WEB BUDGET(3), .events = events});
    cr_expect_eq(held.first_s[EVENT_POD_UNREACHABLE], 220);
    cr_expect(drained.web.ready == 3 && held.web.ready == 3);
}

Test(failures, events_take_the_nodes_that_they_name_and_else_spot_ones)
{
    const char *cluster =
        "autoscaler = 'none', pools = { " POOL("name = 'big', initial = 20, zones = { 'a' }")
            POOL("name = 'cheap', initial = 1, spot = true, zones = { 'b' }") " }";
    const Log spot = play((Case){.cluster = cluster, .events = "{ at = 9, interrupt_nodes = 2 }"});
    cr_expect_eq(spot.count[EVENT_NODE_INTERRUPTED], 1);
    cr_expect_str_eq(spot.first_node[EVENT_NODE_INTERRUPTED], "cheap-1");
    const Log busy =
        play((Case){.cluster = cluster, .events = "{ at = 9, interrupt_nodes = 2, pool = 'big' }"});
    cr_expect_eq(busy.count[EVENT_POD_DELETED], 2);
    const Log zone = play((Case){.cluster = cluster, .events = "{ at = 9, kill_nodes = 5, zone = 'b' }"});
    cr_expect_eq(zone.count[EVENT_NODE_DIED], 1);
}

Test(failures, any_history_settles)
{
    const char *const actions[] = {"kill_nodes = 1",
                                   "interrupt_nodes = 2",
                                   "zone_outage = 'a', duration = 20",
                                   "zone_outage = 'b', duration = 90",
                                   "zone_outage = 'a', duration = 400",
                                   "rollout = true",
                                   "scale = 1",
                                   "scale = 5"};
    Random random = random_stream(1);
    for (int round = 0; round < 40; round++) {
        g_autoptr(GString) events = g_string_new(NULL);
        for (int i = 0; i < 8; i++) {
            const uint32_t at_s = 1 + random_below(&random, 250);
            g_string_append_printf(events, "{ at = %u, %s }, ", at_s,
                                   actions[random_below(&random, G_N_ELEMENTS(actions))]);
        }
        const Log log = play((Case){.manifests = WEB BUDGET(1),
                                    .app = "load = 5",
                                    .cluster = round % 2 ? ZONES : "autoscaler = 'karpenter', " ZONES,
                                    .events = events->str,
                                    .engine = TRAFFIC_REQUESTS});
        cr_assert(log.web.ready == log.web.replicas && log.nodes.ready >= log.web.ready, "%d: %s", round,
                  events->str);
    }
}

static void refused(const char *event, const char *words)
{
    g_autofree char *scenario = scenario_of(&(Case){.events = event});
    assert_text_refused((InputText){.manifests = WEB TEXT_HPA("web", 1, 5, 50), .scenario = scenario}, words);
}

Test(failures, wrong_names_and_keys_are_refused)
{
    refused("{ at = 1, zone_outage = 'east' }", "there is no zone \"east\"");
    refused("{ at = 1, kill_nodes = 1, pool = 'genral' }", "did you mean \"general\"");
    refused("{ at = 1, metrics_outage = 9, source = 'extrnal' }", "did you mean \"external\"");
    refused("{ at = 1, kill_pods = 1, zone = 'a' }", "only beside kill_nodes");
    refused("{ at = 1, kill_nodes = 1, duration = 9 }", "only beside zone_outage");
    refused("{ at = 1, zone_outage = 'a', workload = 'web' }", "no workload");
}

/* Without load the HPA goes down to 1 within its window of 5 minutes, unless it cannot read the CPU. */
Test(failures, an_outage_hides_only_its_source)
{
    const char *const sources[] = {"'external'", "'resource'", "'cpu'", "nil"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_autofree char *event =
            g_strdup_printf("{ at = 0, metrics_outage = '1h', source = %s }", sources[i]);
        const Log log = play((Case){
            .manifests = WEB TEXT_HPA("web", 1, 5, 50), .app = "load = 0, start = 3", .events = event});
        cr_expect_eq(log.web.replicas, i == 0 ? 1 : 3, "%s", sources[i]);
    }
}
