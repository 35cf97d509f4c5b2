/* Whole runs on nodes that hold four pods each. Expected times add up upstream's default delays. */
#include <criterion/criterion.h>
#include <string.h>

#include "models/base/random.h"
#include "sim/engine/run.h"
#include "test/support/spec_from_text.h"

#define WEB TEXT_DEPLOYMENT("web", "requests: {cpu: 1, memory: 1Gi}")
#define POOL "name = 'p', cpu = 4, memory = '16Gi', price = 3.6, boot = 90, "

typedef struct {
    EventKind kind;
    double at_s;
    double pull_s; /* of a pod that has become ready */
    char text[160];
} Seen;

typedef struct {
    GArray *seen;
    NodesView nodes;
    WorkloadView web;
    bool overcommitted;
    GError *error;
} Log;

static void log_clear(Log *log)
{
    g_array_unref(log->seen);
    g_clear_error(&log->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Log, log_clear)

static void note(void *context, const Event *event)
{
    Seen seen = {.kind = event->kind, .at_s = time_to_s(event->at_ms)};
    if (event->kind == EVENT_POD_READY) {
        seen.pull_s = time_to_s(event->times->pulled_ms - event->times->scheduled_ms);
    }
    g_strlcpy(seen.text, event->text ? event->text : "", sizeof seen.text);
    g_array_append_val(((Log *)context)->seen, seen);
}

static void look(void *context, const World *world, TimeMs now_ms G_GNUC_UNUSED)
{
    Log *log = context;
    log->nodes = world_nodes(world);
    log->web = world_workload(world, 0);
    log->overcommitted = log->overcommitted || log->web.ready > 4 * log->nodes.ready;
}

static Log run(const char *manifests, const char *app, const char *cluster, const char *events)
{
    g_autofree char *scenario = g_strdup_printf("return { duration = '1h', control = { pod_start = 0, "
                                                "endpoint_delay = 0 }, apps = { ['*'] = { load = 0, %s } },"
                                                "cluster = { %s }, events = { %s } }",
                                                app, cluster, events);
    g_autoptr(Spec) spec = spec_from_text(manifests, scenario, NULL);
    Log log = {.seen = g_array_new(FALSE, FALSE, sizeof(Seen))};
    const Observer observer = {.context = &log, .on_event = note, .tick_ms = 10 * SECOND_MS, .tick = look};
    run_simulate(spec, TRAFFIC_FLOW, 1, &observer, 1, &log.error);
    return log;
}

static int count(const Log *log, EventKind kind)
{
    int found = 0;
    for (guint i = 0; i < log->seen->len; i++) {
        found += g_array_index(log->seen, Seen, i).kind == kind;
    }
    return found;
}

static const Seen *nth(const Log *log, EventKind kind, int skip)
{
    for (guint i = 0; i < log->seen->len; i++) {
        if (g_array_index(log->seen, Seen, i).kind == kind && skip-- == 0) {
            return &g_array_index(log->seen, Seen, i);
        }
    }
    g_error("too few events of kind %d", kind);
}

Test(nodes, a_surge_buys_nodes_once_and_pays_until_they_are_gone)
{
    g_auto(Log) log = run(WEB, "start = 4", "pools = { { " POOL "initial = 1 } }",
                          "{ at = 60, scale = 12 }, { at = 1000, scale = 0 }");
    cr_expect_eq(count(&log, EVENT_POD_UNSCHEDULABLE), 8);
    cr_expect_str_eq(nth(&log, EVENT_POD_UNSCHEDULABLE, 0)->text,
                     "0/1 nodes are available: 1 Insufficient cpu");
    cr_expect_eq(count(&log, EVENT_NODE_REQUESTED), 2);
    cr_expect_eq(nth(&log, EVENT_NODE_REQUESTED, 1)->at_s, 70);
    cr_expect_eq(nth(&log, EVENT_POD_SCHEDULED, 7)->at_s, 160);
    /* The first scan after the pods have ended, ten minutes, and five seconds of taint. */
    const double gone_s = nth(&log, EVENT_NODE_REMOVED, 2)->at_s;
    cr_expect(gone_s == 1605 || gone_s == 1615, "%g", gone_s);
    cr_expect(log.nodes.most == 3 && log.nodes.ready == 0);
    cr_expect_float_eq(log.nodes.node_s, gone_s + 2 * (gone_s - 70), 1e-6);
    cr_expect_float_eq(log.nodes.cost, log.nodes.node_s / 1000, 1e-9);
}

Test(nodes, spread_pods_are_gathered_one_node_at_a_time)
{
    g_auto(Log) log = run(WEB, "start = 3", "pools = { { " POOL "initial = 3 } }", "");
    cr_expect(log.nodes.ready == 1 && log.web.ready == 3);
    cr_expect_eq(count(&log, EVENT_POD_UNSCHEDULABLE), 0);
    cr_expect_float_eq(nth(&log, EVENT_POD_DELETED, 0)->at_s, 610, 5);
    cr_expect_geq(nth(&log, EVENT_POD_DELETED, 1)->at_s, nth(&log, EVENT_NODE_REMOVED, 0)->at_s + 5);
}

Test(nodes, each_pod_that_no_node_helps_is_told_why_once)
{
    g_auto(Log) full = run(WEB, "start = 4", "pools = { { " POOL "max = 2 } }", "{ at = 60, scale = 11 }");
    cr_expect(full.web.ready == 8 && full.web.pending == 3 && count(&full, EVENT_NO_NODE_HELPS) == 3);
    cr_expect_str_eq(nth(&full, EVENT_NO_NODE_HELPS, 0)->text, "pool p is at its maximum of 2 nodes");

    g_auto(Log) small = run(TEXT_DEPLOYMENT("web", "requests: {cpu: 5}"), "", "pools = { { " POOL "} }", "");
    cr_expect_str_eq(nth(&small, EVENT_NO_NODE_HELPS, 0)->text,
                     "pool p has nodes with 4 cpu, and the pod requests 5");
    cr_expect_eq(small.nodes.cost, 0);
}

Test(nodes, without_an_autoscaler_the_first_pods_size_the_pool_for_good)
{
    g_auto(Log) log = run(WEB, "start = 9", "autoscaler = 'none', pools = { { " POOL "} }",
                          "{ at = 60, scale = 20 }, { at = 90, scale = 1 }");
    cr_expect(log.nodes.most == 3 && log.nodes.ready == 3 && count(&log, EVENT_POD_UNSCHEDULABLE) == 8);
}

Test(nodes, a_node_pulls_each_image_once_and_one_at_a_time)
{
    g_autoptr(GString) manifests = g_string_new(TEXT_DEPLOYMENT("other", "requests: {cpu: 1}"));
    g_string_replace(manifests, "shop:1.4", "cart:2.0", 0);
    g_string_append(manifests, WEB);
    g_auto(Log) log = run(manifests->str, "start = 'fresh', image_pull = 30",
                          "pools = { { " POOL "initial = 1 } }", "{ at = 100, workload = 'web', scale = 2 }");
    cr_expect_eq(nth(&log, EVENT_POD_READY, 0)->pull_s, 30);
    cr_expect_eq(nth(&log, EVENT_POD_READY, 1)->pull_s, 60);
    cr_expect_eq(nth(&log, EVENT_POD_READY, 2)->pull_s, 0);
}

Test(nodes, lost_nodes_come_back_for_the_minimum_or_for_their_pods)
{
    g_auto(Log) log =
        run(WEB, "start = 8", "pools = { { " POOL "min = 1, initial = 2 } }", "{ at = 100, kill_nodes = 5 }");
    cr_expect_eq(count(&log, EVENT_POD_DELETED), 8);
    cr_expect_eq(nth(&log, EVENT_NODE_REQUESTED, 0)->at_s, 100 + 50 + 5);
    cr_expect_float_eq(nth(&log, EVENT_NODE_REQUESTED, 1)->at_s, 100 + 50 + 5 + 50 + 5, 5);
    cr_expect(log.nodes.most == 2 && log.web.ready == 8);
}

Test(nodes, a_raised_maximum_triggers_a_scale_up_and_old_nodes_keep_their_price)
{
    g_auto(Log) log =
        run(WEB, "start = 8", "pools = { { " POOL "max = 1 } }",
            "{ at = 1000, set = { ['cluster.pools[0].max'] = 2, ['cluster.pools[0].price'] = 0 } }");
    cr_expect_float_eq(nth(&log, EVENT_NODE_REQUESTED, 0)->at_s, 1005, 5);
    cr_expect_eq(log.web.ready, 8);
    cr_expect_float_eq(log.nodes.cost, 3.6, 1e-9);
}

Test(nodes, growing_past_the_limit_ends_the_run)
{
    g_auto(Log) log =
        run(WEB, "start = 1", "pools = { { " POOL "max_pods = 1 } }", "{ at = 60, scale = 10001 }");
    cr_assert_not_null(log.error);
    cr_expect_not_null(strstr(log.error->message, "limit of 10,000 nodes"));
}

/* Whatever came before, a quiet half hour leaves every pod ready, and no node that its pods could do without.
 */
Test(nodes, any_history_settles)
{
    Random random = random_stream(1);
    for (int round = 0; round < 20; round++) {
        g_autoptr(GString) events = g_string_new(NULL);
        for (int i = 0; i < 12; i++) {
            const uint32_t at_s = 1 + random_below(&random, 1500);
            const char *const verbs[] = {"scale", "scale", "kill_pods", "kill_nodes"};
            const uint32_t verb = random_below(&random, 4);
            g_string_append_printf(events, "{ at = %u, %s = %u }, ", at_s, verbs[verb],
                                   1 + random_below(&random, verb < 2 ? 40 : 3));
        }
        g_string_append(events, "{ at = 700, rollout = true }");
        g_auto(Log) log =
            run(WEB, "start = 5",
                "scale_down_unneeded_time = 30, scale_down_delay_after_add = 0, pools = { { " POOL "} }",
                events->str);
        cr_assert(!log.error && !log.overcommitted && log.web.ready == log.web.replicas, "%s", events->str);
        const int32_t spare = 4 * log.nodes.ready - log.web.ready;
        cr_assert(spare < 4 || spare <= log.nodes.ready, "%s", events->str);
    }
}
