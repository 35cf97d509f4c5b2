#include "models/cluster/filter.h"

#include "models/cluster/domain_counts.h"

/* A node passes if its domain has from `least` to `most`. */
typedef struct {
    Obstacle obstacle;
    DomainCounts counts;
    int64_t least, most;
    const NamedAmount *extra; /* then the most depends on the node */
} Check;

const char *obstacle_text(Obstacle obstacle)
{
    static const char *const TEXTS[OBSTACLE_KINDS] = {
        [OBSTACLE_NONE] = "",
        [OBSTACLE_TAINT] = "node(s) had untolerated taint(s)",
        [OBSTACLE_NODE_AFFINITY] = "node(s) didn't match Pod's node affinity/selector",
        [OBSTACLE_PORTS] = "node(s) didn't have free ports for the requested pod ports",
        [OBSTACLE_EXTRA_RESOURCE] = "Insufficient ",
        [OBSTACLE_SPREAD_LABEL] =
            "node(s) didn't match pod topology spread constraints (missing required label)",
        [OBSTACLE_SPREAD] = "node(s) didn't match pod topology spread constraints",
        [OBSTACLE_AFFINITY] = "node(s) didn't match pod affinity rules",
        [OBSTACLE_ANTI_AFFINITY] = "node(s) didn't match pod anti-affinity rules",
        [OBSTACLE_OTHERS_ANTI_AFFINITY] = "node(s) didn't satisfy existing pods anti-affinity rules"};
    return TEXTS[obstacle];
}

static void check_clear(void *check)
{
    domain_counts_clear(&((Check *)check)->counts);
}

static void add_check(Filter *filter, Check check)
{
    if (!filter->checks) {
        filter->checks = g_array_sized_new(FALSE, FALSE, sizeof(Check), 4);
        g_array_set_clear_func(filter->checks, check_clear);
    }
    g_array_append_val(filter->checks, check);
}

static Check check_rule(const Filter *filter, const CountedRule *rule)
{
    Check check = {OBSTACLE_ANTI_AFFINITY,
                   .counts = domain_counts_for_rule(filter->cluster->census, filter->family, rule)};
    if (rule->rule->kind == RULE_SPREAD) {
        const bool endless = filter->outlook.endless_nodes && !rule->topology;
        check.obstacle = OBSTACLE_SPREAD;
        check.most =
            rule->rule->max_skew - rule->selects_self +
            (endless ? 0
                     : domain_counts_minimum(&check.counts, filter->family, rule, filter->outlook.offered));
    } else if (rule->rule->kind == RULE_AFFINITY) {
        /* The first of pods that want to be together may go anywhere. */
        check.obstacle = OBSTACLE_AFFINITY;
        check.least = !(rule->selects_self && domain_counts_are_zero(&check.counts));
        check.most = INT64_MAX;
    }
    return check;
}

static void add_checks(Filter *filter)
{
    const Census *census = filter->cluster->census;
    const Family *family = filter->family;
    const PlacementRules *rules = placement_rules_of(&family->template);
    for (guint i = 0; i < family->port_rivals->len; i++) {
        add_check(filter, (Check){OBSTACLE_PORTS,
                                  .counts = domain_counts_of(census, family->port_rivals->pdata[i], NULL)});
    }
    for (size_t i = 0; i < rules->extra_count; i++) {
        add_check(filter,
                  (Check){OBSTACLE_EXTRA_RESOURCE, domain_counts_of(census, family->extras->pdata[i], NULL),
                          .extra = &rules->extras[i]});
    }
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        if (rules->pod_rules[i].required || filter->outlook.strict) {
            add_check(filter, check_rule(filter, &family->rules[i]));
            filter->reopens |= rules->pod_rules[i].kind == RULE_SPREAD &&
                               (family->rules[i].topology || !filter->outlook.endless_nodes);
        }
    }
    for (guint i = 0; i < family->selected_by->len; i++) {
        const Selection *selection = family->selected_by->pdata[i];
        for (guint h = 0; h < selection->holders->len; h++) {
            const Holders *holders = selection->holders->pdata[h];
            if (holders->repel) {
                add_check(filter,
                          (Check){OBSTACLE_OTHERS_ANTI_AFFINITY,
                                  .counts = domain_counts_of(census, &holders->counts, holders->topology)});
            }
        }
    }
}

static Obstacle apply(const Check *check, size_t site, size_t slot)
{
    if (!domain_counts_cover(&check->counts, site)) {
        return check->obstacle == OBSTACLE_SPREAD     ? OBSTACLE_SPREAD_LABEL
               : check->obstacle == OBSTACLE_AFFINITY ? OBSTACLE_AFFINITY
                                                      : OBSTACLE_NONE;
    }
    const int64_t count = domain_counts_at(&check->counts, site, slot);
    const int64_t most =
        check->extra ? node_type_extra(census_site_at(check->counts.census, site)->type, check->extra->name) -
                           check->extra->amount
                     : check->most;
    return count < check->least || count > most ? check->obstacle : OBSTACLE_NONE;
}

static Obstacle site_obstacle(const Filter *filter, size_t site)
{
    const unsigned flaws = census_site_flaws(filter->cluster->census, filter->family, site);
    if (flaws & FLAW_TAINTED) {
        return OBSTACLE_TAINT;
    }
    if (flaws & (FLAW_UNSELECTED | (filter->outlook.strict ? FLAW_UNPREFERRED : 0))) {
        return OBSTACLE_NODE_AFFINITY;
    }
    return flaws & FLAW_PORT_TAKEN ? OBSTACLE_PORTS : OBSTACLE_NONE;
}

static bool site_may_pass(const Filter *filter, size_t site)
{
    bool passes = site_obstacle(filter, site) == OBSTACLE_NONE;
    for (guint i = 0; passes && filter->checks && i < filter->checks->len; i++) {
        const Check *check = &g_array_index(filter->checks, Check, i);
        passes = !check->counts.topology || apply(check, site, NO_SLOT) == OBSTACLE_NONE;
    }
    return passes;
}

void filter_renew(Filter *filter)
{
    if (filter->checks) {
        g_array_set_size(filter->checks, 0);
    }
    add_checks(filter);
    const GPtrArray *sites = filter->cluster->census->used_sites;
    filter->need.sites = 0;
    for (guint i = 0; i < sites->len; i++) {
        const CountedSite *site = sites->pdata[i];
        if (site->nodes[SLOT_OPEN] > 0 && site_may_pass(filter, site->index)) {
            filter->need.sites |= site_bit(site->index);
        }
    }
}

Filter filter_new(const ClusterSnapshot *cluster, const PodShape *pod, Outlook outlook)
{
    Filter filter = {cluster, cluster_family(cluster, pod), outlook,
                     .need = {.resources = pod->requests, .pods = 1}};
    filter_renew(&filter);
    return filter;
}

void filter_clear(Filter *filter)
{
    g_clear_pointer(&filter->checks, g_array_unref);
}

static inline Obstacle first_obstacle(const Filter *filter, size_t site, size_t slot, size_t checks)
{
    Obstacle obstacle = site_obstacle(filter, site);
    for (size_t i = 0; obstacle == OBSTACLE_NONE && i < checks; i++) {
        obstacle = apply(&g_array_index(filter->checks, Check, i), site, slot);
    }
    return obstacle;
}

Obstacle filter_obstacle(const Filter *filter, size_t site, size_t slot)
{
    return first_obstacle(filter, site, slot, filter->checks ? filter->checks->len : 0);
}

Obstacle filter_obstacle_when_full(const Filter *filter, size_t site, size_t slot)
{
    return first_obstacle(filter, site, slot, filter->family->port_rivals->len + filter->family->extras->len);
}

static bool is_unhindered(const Filter *filter, size_t slot)
{
    return filter_obstacle(filter, census_seat(filter->cluster->census, slot).site, slot) == OBSTACLE_NONE;
}

bool filter_passes(const Filter *filter, size_t slot)
{
    const FreeResources remaining = free_index_get(&filter->cluster->free_by_node, slot);
    return free_resources_hold(&remaining, &filter->need) && is_unhindered(filter, slot);
}

size_t filter_find(const Filter *filter, size_t from)
{
    const FreeIndex *index = &filter->cluster->free_by_node;
    size_t slot = free_index_find(index, from, &filter->need);
    while (slot != NO_SLOT && !is_unhindered(filter, slot)) {
        slot = free_index_find(index, slot + 1, &filter->need);
    }
    return slot;
}

bool filter_lacks_extra(const Filter *filter, size_t site, size_t slot, size_t extra)
{
    return apply(&g_array_index(filter->checks, Check, filter->family->port_rivals->len + extra), site,
                 slot) != OBSTACLE_NONE;
}

bool filter_sees_alike(const Filter *filter, size_t site, size_t other)
{
    const Census *census = filter->cluster->census;
    for (guint i = 0; filter->checks && i < filter->checks->len; i++) {
        Topology *topology = g_array_index(filter->checks, Check, i).counts.topology;
        if (topology && census_domain(census, topology, site) != census_domain(census, topology, other)) {
            return false;
        }
    }
    return true;
}
