/* The filter's incremental counts against the rules as Kubernetes documents them, counted afresh. */
#include <criterion/criterion.h>

#include "models/base/random.h"
#include "models/cluster/trial.h"
#include "test/support/test_cluster.h"

enum {
    KINDS = 6,
    NODES = 7,
    APPS = 3,
};

static const char *const ZONES[] = {"a", "b", "c"};
static const char *const APP_NAMES[APPS][2] = {{"x"}, {"y"}, {"z"}};

typedef struct {
    size_t app, target;
    Label label;
    Requirement requirement;
    PodRule rule;
    PlacementRules rules;
    PodTemplate template;
    PodShape shape;
} Kind;

typedef struct {
    Kind kinds[KINDS];
    NodeInfo *nodes[NODES];
    int live[NODES][KINDS], terminating[NODES][KINDS];
} Model;

static void draw_kind(Kind *kind, uint64_t number, Random *random)
{
    kind->app = random_below(random, APPS);
    kind->target = random_below(random, APPS);
    kind->label = (Label){"app", APP_NAMES[kind->app][0]};
    kind->requirement = (Requirement){"app", OPERATOR_IN, .values = APP_NAMES[kind->target]};
    kind->rule = (PodRule){.kind = random_below(random, 3),
                           .required = true,
                           .topology_key = random_below(random, 2) ? LABEL_ZONE : LABEL_HOSTNAME,
                           .selector = {APP_NAMES[kind->target][0], .labels = {&kind->requirement, 1}},
                           .max_skew = 1 + (int32_t)random_below(random, 2),
                           .min_domains = 1 + (int32_t)random_below(random, 4)};
    kind->rules = (PlacementRules){.pod_rules = &kind->rule, .pod_rule_count = random_below(random, 4) > 0};
    kind->template = (PodTemplate){.labels = &kind->label, .label_count = 1, .rules = &kind->rules};
    kind->shape = (PodShape){number, .template = &kind->template};
}

static bool share_domain(const Model *model, const PodRule *rule, size_t a, size_t b)
{
    return g_str_equal(rule->topology_key, LABEL_ZONE) ? model->nodes[a]->zone == model->nodes[b]->zone
                                                       : a == b;
}

static int count_near(const Model *model, const Kind *kind, size_t node)
{
    int count = 0;
    for (size_t n = 0; n < NODES; n++) {
        for (size_t k = 0; k < KINDS; k++) {
            if (model->kinds[k].app == kind->target && share_domain(model, &kind->rule, n, node)) {
                count += model->live[n][k] + (kind->rule.kind == RULE_SPREAD ? 0 : model->terminating[n][k]);
            }
        }
    }
    return count;
}

static bool own_rule_holds(const Model *model, const Kind *kind, size_t node)
{
    int least = INT_MAX, most = 0;
    for (size_t n = 0; n < NODES; n++) {
        least = MIN(least, count_near(model, kind, n));
        most = MAX(most, count_near(model, kind, n));
    }
    const int here = count_near(model, kind, node), self = kind->app == kind->target;
    const int domains = g_str_equal(kind->rule.topology_key, LABEL_ZONE) ? (int)G_N_ELEMENTS(ZONES) : NODES;
    if (kind->rule.kind == RULE_SPREAD) {
        return here + self - (domains < kind->rule.min_domains ? 0 : least) <= kind->rule.max_skew;
    }
    return kind->rule.kind == RULE_AFFINITY ? here > 0 || (self && most == 0) : here == 0;
}

static bool may_go(const Model *model, const Kind *kind, size_t node)
{
    for (size_t n = 0; n < NODES; n++) {
        for (size_t k = 0; k < KINDS; k++) {
            const Kind *other = &model->kinds[k];
            if (model->live[n][k] + model->terminating[n][k] > 0 && other->rules.pod_rule_count > 0 &&
                other->rule.kind == RULE_ANTI_AFFINITY && other->target == kind->app &&
                share_domain(model, &other->rule, n, node)) {
                return false;
            }
        }
    }
    return kind->rules.pod_rule_count == 0 || own_rule_holds(model, kind, node);
}

static void change(Model *model, ClusterSnapshot *cluster, size_t node, size_t kind, uint32_t how)
{
    PodShape shape = model->kinds[kind].shape;
    if (how == 0 && model->live[node][kind] > 0) {
        cluster_note_terminating(cluster, model->nodes[node], &shape);
        model->live[node][kind]--;
        model->terminating[node][kind]++;
    } else if (how == 1 && model->terminating[node][kind] > 0) {
        shape.terminating = true;
        cluster_unbind(cluster, model->nodes[node], &shape);
        model->terminating[node][kind]--;
    } else if (may_go(model, &model->kinds[kind], node)) {
        cluster_bind(cluster, model->nodes[node], &shape);
        model->live[node][kind]++;
    }
}

static void try_and_undo(const Model *model, ClusterSnapshot *cluster, size_t node, size_t kind)
{
    g_auto(Trial) trial = trial_begin(cluster);
    trial_remove_node(&trial, model->nodes[node]);
    trial_add_node(&trial, model->nodes[0]->site);
    g_auto(Filter) filter = filter_new(cluster, &model->kinds[kind].shape, (Outlook){0});
    trial_pack(&trial, &filter, SLOTS_FROM(0), 5, NULL);
}

Test(filter, agrees_with_counting_afresh_whatever_came_before)
{
    Random random = random_stream(15);
    for (int round = 0; round < 100; round++) {
        Model model = {0};
        g_autoptr(TestCluster) test = test_cluster_new();
        NodePool *pool = test_cluster_pool(test, 1000, GIB, 0);
        pool->zones = ZONES;
        pool->zone_count = G_N_ELEMENTS(ZONES);
        for (size_t n = 0; n < NODES; n++) {
            model.nodes[n] = test_cluster_node(test, 0, NODE_READY);
        }
        for (size_t k = 0; k < KINDS; k++) {
            draw_kind(&model.kinds[k], k, &random);
        }
        for (int step = 0; step < 80; step++) {
            const size_t kind = random_below(&random, KINDS), node = random_below(&random, NODES);
            try_and_undo(&model, &test->snapshot, node, kind);
            g_auto(Filter) filter = filter_new(&test->snapshot, &model.kinds[kind].shape, (Outlook){0});
            bool same = true;
            for (size_t n = 0; n < NODES; n++) {
                same = same && filter_passes(&filter, n) == may_go(&model, &model.kinds[kind], n);
            }
            cr_assert(same, "round %d, step %d", round, step);
            change(&model, &test->snapshot, node, kind, random_below(&random, 4));
        }
    }
}
