#include "models/cluster/scores.h"

#include <math.h>

#include "models/cluster/domain_counts.h"

enum {
    BALANCE_BY_CHANGE_MINOR = 36,
    DEFAULT_HOSTNAME_SKEW = 3,
    DEFAULT_ZONE_SKEW = 5,
    TAINT_WEIGHT = 3,
    NODE_AFFINITY_WEIGHT = 2,
    SPREAD_WEIGHT = 2,
    POD_AFFINITY_WEIGHT = 2,
};

typedef struct {
    const Census *census;
    Family *family;
    const PlacementRules *rules;
    ScoredNode *nodes;
    size_t count;
} Scoring;

typedef struct {
    int64_t least, most;
} Range;

/* NodeResourcesFit with LeastAllocated. */
static int64_t score_least_allocated(const NodeInfo *node, const Resources *scored)
{
    int64_t sum = 0;
    for (ResourceKind kind = RESOURCE_CPU; kind <= RESOURCE_MEMORY; kind++) {
        const int64_t allocatable = node->type->allocatable.of[kind];
        sum += MAX(allocatable - node->scored.of[kind] - scored->of[kind], 0) * 100 / allocatable;
    }
    return sum / 2;
}

static double share_requested(const NodeInfo *node, const Resources *added, ResourceKind kind)
{
    const int64_t allocatable = node->type->allocatable.of[kind];
    return (double)(allocatable - node->remaining.resources.of[kind] + added->of[kind]) / (double)allocatable;
}

static int64_t balance(const NodeInfo *node, const Resources *added)
{
    const double gap =
        share_requested(node, added, RESOURCE_CPU) - share_requested(node, added, RESOURCE_MEMORY);
    return (int64_t)((1 - fabs(gap) / 2) * 100);
}

/* NodeResourcesBalancedAllocation. */
static int64_t score_balance(const NodeInfo *node, const Resources *requests, int kubernetes_minor)
{
    const int64_t with_pod = balance(node, requests);
    if (kubernetes_minor < BALANCE_BY_CHANGE_MINOR) {
        return with_pod;
    }
    return 50 + (50 + with_pod - balance(node, &(Resources){{0}})) / 2;
}

/* Rounds the raw scores. NAN is that of a node which the plugin ignores. */
static Range round_raw(const Scoring *scoring)
{
    Range range = {INT64_MAX, INT64_MIN};
    for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        if (!isnan(node->raw)) {
            const int64_t raw = (int64_t)(node->raw + copysign(0.5, node->raw));
            node->raw = (double)raw;
            range = (Range){MIN(range.least, raw), MAX(range.most, raw)};
        }
    }
    return range;
}

static void zero_raw(const Scoring *scoring)
{
    for (size_t i = 0; i < scoring->count; i++) {
        scoring->nodes[i].raw = 0;
    }
}

static void add_share_of_most(const Scoring *scoring, int64_t weight)
{
    const int64_t most = round_raw(scoring).most;
    for (size_t i = 0; most > 0 && i < scoring->count; i++) {
        scoring->nodes[i].score += weight * (100 * (int64_t)scoring->nodes[i].raw / most);
    }
}

/* TaintToleration and NodeAffinity. */
static void score_sites(const Scoring *scoring)
{
    const PodTemplate *pod = &scoring->family->template;
    bool any = false;
    for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        const NodePool *pool = census_site_at(scoring->census, node->node->site)->pool;
        node->raw = pool->taint_count > 0 ? node_pool_untolerated_taints(pool, pod) : 0;
        any = any || node->raw > 0;
    }
    if (any) {
        add_share_of_most(scoring, -TAINT_WEIGHT);
    }
    if (scoring->rules->node_term_count == 0) {
        return;
    }
    for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        const Site *site = census_site_at(scoring->census, node->node->site);
        node->raw = 0;
        for (size_t i = 0; i < scoring->rules->node_term_count; i++) {
            const NodeTerm *term = &scoring->rules->node_terms[i];
            node->raw += term->weight > 0 && site_meets(site, term) ? term->weight : 0;
        }
    }
    add_share_of_most(scoring, NODE_AFFINITY_WEIGHT);
}

/* Among the nodes that are not ignored. Those without the label make one more. */
static size_t count_domains(const Scoring *scoring, Topology *topology)
{
    g_autoptr(GByteArray) seen = topology ? g_byte_array_new() : NULL;
    size_t count = 0;
    for (const ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        if (isnan(node->raw) || !topology) {
            count += isnan(node->raw) ? 0U : 1U;
            continue;
        }
        const guint place = (guint)(census_domain(scoring->census, topology, node->node->site) - NO_DOMAIN);
        while (seen->len <= place) {
            g_byte_array_append(seen, &(guint8){0}, 1);
        }
        count += !seen->data[place];
        seen->data[place] = 1;
    }
    return count;
}

/* Takes over the counts. */
static void add_crowding(const Scoring *scoring, DomainCounts counts, int32_t max_skew)
{
    if (!counts.topology || counts.size > 0) {
        const double per_pod = log((double)count_domains(scoring, counts.topology) + 2);
        for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
            if (domain_counts_cover(&counts, node->node->site)) {
                node->raw += (double)domain_counts_at(&counts, node->node->site, node->node->slot) * per_pod +
                             (max_skew - 1);
            }
        }
    }
    domain_counts_clear(&counts);
}

static void ignore_unlabelled(const Scoring *scoring, Topology *topology)
{
    for (size_t i = 0; topology && i < scoring->count; i++) {
        if (census_domain(scoring->census, topology, scoring->nodes[i].node->site) == NO_DOMAIN) {
            scoring->nodes[i].raw = NAN;
        }
    }
}

/* PodTopologySpread. The default constraints are for a pod that has none of its own, not even a hard one. */
static void score_spread(const Scoring *scoring)
{
    const CountedRule *rules = scoring->family->rules;
    size_t count = 0;
    zero_raw(scoring);
    for (; count < scoring->rules->pod_rule_count && rules[count].rule->kind == RULE_SPREAD; count++) {
        ignore_unlabelled(scoring, rules[count].rule->required ? NULL : rules[count].topology);
    }
    for (size_t i = 0; i < count; i++) {
        if (!rules[i].rule->required) {
            add_crowding(scoring, domain_counts_for_rule(scoring->census, scoring->family, &rules[i]),
                         rules[i].rule->max_skew);
        }
    }
    if (count == 0) {
        add_crowding(scoring, domain_counts_of_siblings(scoring->census, scoring->family, NULL),
                     DEFAULT_HOSTNAME_SKEW);
        add_crowding(scoring,
                     domain_counts_of_siblings(scoring->census, scoring->family, scoring->census->zones),
                     DEFAULT_ZONE_SKEW);
    }
    const Range range = round_raw(scoring);
    for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        if (!isnan(node->raw)) {
            node->score +=
                SPREAD_WEIGHT *
                (range.most == 0 ? 100 : 100 * (range.most + range.least - (int64_t)node->raw) / range.most);
        }
    }
}

/* Takes over the counts. */
static void add_attraction(const Scoring *scoring, DomainCounts counts, int64_t weight)
{
    for (ScoredNode *node = scoring->nodes; node < scoring->nodes + scoring->count; node++) {
        node->raw += (double)(weight * domain_counts_at(&counts, node->node->site, node->node->slot));
    }
    domain_counts_clear(&counts);
}

/* InterPodAffinity: the pod's own preferences, and those of the pods that select it. */
static void score_pod_affinity(const Scoring *scoring)
{
    Family *family = scoring->family;
    if (scoring->rules->pod_rule_count + family->selected_by->len == 0) {
        return;
    }
    zero_raw(scoring);
    for (size_t i = 0; i < scoring->rules->pod_rule_count; i++) {
        const PodRule *rule = family->rules[i].rule;
        if (rule->kind != RULE_SPREAD && !rule->required) {
            add_attraction(scoring, domain_counts_for_rule(scoring->census, family, &family->rules[i]),
                           rule->kind == RULE_AFFINITY ? rule->weight : -rule->weight);
        }
    }
    for (guint i = 0; i < family->selected_by->len; i++) {
        const Selection *selection = family->selected_by->pdata[i];
        for (guint h = 0; h < selection->holders->len; h++) {
            const Holders *holders = selection->holders->pdata[h];
            if (!holders->repel) {
                add_attraction(scoring,
                               domain_counts_of(scoring->census, &holders->counts, holders->topology), 1);
            }
        }
    }
    const Range range = round_raw(scoring);
    for (size_t i = 0; range.most > range.least && i < scoring->count; i++) {
        scoring->nodes[i].score +=
            POD_AFFINITY_WEIGHT *
            (100 * ((int64_t)scoring->nodes[i].raw - range.least) / (range.most - range.least));
    }
}

void scores_assign(const ClusterSnapshot *cluster, const PodShape *pod, int kubernetes_minor,
                   ScoredNode *nodes, size_t count)
{
    const Resources scored = pod_shape_scored_requests(pod);
    for (size_t i = 0; i < count; i++) {
        nodes[i].score = score_least_allocated(nodes[i].node, &scored) +
                         score_balance(nodes[i].node, &pod->requests, kubernetes_minor);
    }
    const Scoring scoring = {cluster->census, cluster_family(cluster, pod), placement_rules_of(pod->template),
                             nodes, count};
    score_sites(&scoring);
    score_spread(&scoring);
    score_pod_affinity(&scoring);
}
