#include "models/cluster/domain_counts.h"

static const PodRule DEFAULT_CONSTRAINT = {.kind = RULE_SPREAD, .honors_affinity = true};

/* A node counts for a spread constraint only if it has the keys of all that are as hard. */
static bool spreads_over(const Census *census, Family *family, const PodRule *rule, size_t site)
{
    const unsigned heeded =
        (rule->honors_affinity ? FLAW_UNSELECTED : 0) | (rule->honors_taints ? FLAW_TAINTED : 0);
    if (census_site_flaws(census, family, site) & heeded) {
        return false;
    }
    const size_t count = placement_rules_of(&family->template)->pod_rule_count;
    for (size_t i = 0; i < count && family->rules[i].rule->kind == RULE_SPREAD; i++) {
        const CountedRule *other = &family->rules[i];
        if (other->rule->required == rule->required && other->topology &&
            census_domain(census, other->topology, site) == NO_DOMAIN) {
            return false;
        }
    }
    return true;
}

static int32_t nodes_at(const CountedSite *site, const PodRule *spread)
{
    return site->nodes[SLOT_OPEN] + (spread && spread->honors_taints ? 0 : site->nodes[SLOT_CLOSED]);
}

static inline int64_t sum_in(const DomainCounts *counts, int32_t domain)
{
    return domain < FEW_DOMAINS ? counts->first_sums[domain] : counts->further_sums[domain - FEW_DOMAINS];
}

static inline void set_sum(DomainCounts *counts, int32_t domain, int64_t sum)
{
    *(domain < FEW_DOMAINS ? &counts->first_sums[domain] : &counts->further_sums[domain - FEW_DOMAINS]) = sum;
}

static void add_to_domain(DomainCounts *counts, int32_t domain, int64_t amount)
{
    if (domain >= counts->size && domain >= FEW_DOMAINS) {
        counts->further_sums = g_renew(int64_t, counts->further_sums, (size_t)(domain + 1 - FEW_DOMAINS));
    }
    while (counts->size <= domain) {
        set_sum(counts, counts->size++, DOMAIN_UNUSED);
    }
    const int64_t sum = sum_in(counts, domain);
    set_sum(counts, domain, (sum == DOMAIN_UNUSED ? 0 : sum) + amount);
}

static DomainCounts sum_up(DomainCounts counts, Family *family, const PodRule *spread)
{
    const Census *census = counts.census;
    g_assert(counts.counts);
    for (guint i = 0; counts.topology && i < census->used_sites->len; i++) {
        const CountedSite *site = census->used_sites->pdata[i];
        const int64_t nodes = nodes_at(site, spread);
        const int32_t domain = nodes > 0 ? census_domain(census, counts.topology, site->index) : NO_DOMAIN;
        if (domain != NO_DOMAIN && (!spread || spreads_over(census, family, spread, site->index))) {
            const int64_t daemons = counts.daemons ? census_daemons(census, counts.daemons, site->index) : 0;
            add_to_domain(&counts, domain, counts_at_site(counts.counts, site->index) + nodes * daemons);
        }
    }
    return counts;
}

DomainCounts domain_counts_of(const Census *census, const Counts *counts, Topology *topology)
{
    return sum_up((DomainCounts){census, counts, .topology = topology}, NULL, NULL);
}

DomainCounts domain_counts_for_rule(const Census *census, Family *family, const CountedRule *rule)
{
    const bool spreads = rule->rule->kind == RULE_SPREAD;
    return sum_up((DomainCounts){census, &rule->selection->counts, rule->topology,
                                 .daemons = spreads ? NULL : rule->selection},
                  family, spreads ? rule->rule : NULL);
}

DomainCounts domain_counts_of_siblings(const Census *census, Family *family, Topology *topology)
{
    return sum_up((DomainCounts){census, &family->siblings, .topology = topology}, family,
                  &DEFAULT_CONSTRAINT);
}

void domain_counts_clear(DomainCounts *counts)
{
    g_clear_pointer(&counts->further_sums, g_free);
}

bool domain_counts_cover(const DomainCounts *counts, size_t site)
{
    return !counts->topology || census_domain(counts->census, counts->topology, site) != NO_DOMAIN;
}

static bool is_used(const DomainCounts *counts, int32_t domain)
{
    return domain != NO_DOMAIN && domain < counts->size && sum_in(counts, domain) != DOMAIN_UNUSED;
}

int64_t domain_counts_at(const DomainCounts *counts, size_t site, size_t slot)
{
    const int64_t daemons = counts->daemons ? census_daemons(counts->census, counts->daemons, site) : 0;
    if (!counts->topology) {
        return counts_on_node(counts->counts, slot) + daemons;
    }
    const int32_t domain = census_domain(counts->census, counts->topology, site);
    if (domain == NO_DOMAIN) {
        return 0;
    }
    return is_used(counts, domain) ? sum_in(counts, domain) : daemons;
}

bool domain_counts_are_zero(const DomainCounts *counts)
{
    bool zero = counts->topology || counts_total(counts->counts) == 0;
    for (int32_t domain = 0; domain < counts->size; domain++) {
        zero = zero && sum_in(counts, domain) <= 0;
    }
    return zero;
}

/* The nodes are visited only when the pods are on as many as there are. */
static int64_t minimum_over_nodes(const DomainCounts *counts, Family *family, const PodRule *rule)
{
    const Census *census = counts->census;
    int64_t nodes = 0;
    for (guint i = 0; i < census->used_sites->len; i++) {
        const CountedSite *site = census->used_sites->pdata[i];
        nodes += spreads_over(census, family, rule, site->index) ? nodes_at(site, rule) : 0;
    }
    if (nodes < MAX(rule->min_domains, 1) || counts_total(counts->counts) == 0 ||
        counts_most_nodes(counts->counts) < nodes) {
        return 0;
    }
    int64_t least = INT64_MAX;
    for (guint slot = 0; slot < census->seats->len && least > 0; slot++) {
        const Seat seat = census_seat(census, slot);
        if (seat.state >= (rule->honors_taints ? SLOT_OPEN : SLOT_CLOSED) &&
            spreads_over(census, family, rule, seat.site)) {
            const int64_t count = counts_on_node(counts->counts, slot);
            least = MIN(least, count);
        }
    }
    return least;
}

int64_t domain_counts_minimum(const DomainCounts *counts, Family *family, const CountedRule *rule,
                              const GArray *offered)
{
    if (!counts->topology) {
        return minimum_over_nodes(counts, family, rule->rule);
    }
    for (guint i = 0; offered && i < offered->len; i++) {
        const size_t site = g_array_index(offered, size_t, i);
        if (!is_used(counts, census_domain(counts->census, counts->topology, site)) &&
            spreads_over(counts->census, family, rule->rule, site)) {
            return 0;
        }
    }
    int64_t least = INT64_MAX;
    int32_t domains = 0;
    for (int32_t domain = 0; domain < counts->size; domain++) {
        if (is_used(counts, domain)) {
            least = MIN(least, sum_in(counts, domain));
            domains++;
        }
    }
    return domains < MAX(rule->rule->min_domains, 1) ? 0 : least;
}
