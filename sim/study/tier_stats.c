#include "sim/study/tier_stats.h"

#include "sim/spec/services.h"

const char *const TIER_ROLE_NAMES[ROLE_KINDS] = {
    [ROLE_FRONT_DOOR] = "front_door", [ROLE_INTERNAL] = "internal", [ROLE_DEPENDENCY] = "dependency"};

const TierStatInfo TIER_STATS[TIER_STAT_KINDS] = {
    [TIER_P95] = {"p95_s", "p95", format_duration},
    [TIER_FAILED] = {"failed", "failed", format_percent},
    [TIER_REPLICAS] = {"replicas_max", "most replicas", format_number},
    [TIER_COST] = {"cost", "cost", format_money},
    [TIER_UTILIZATION] = {"utilization", "utilization", format_percent},
    [TIER_CONNECTIONS] = {"connections_max", "connections", format_number},
    [TIER_CONNECTIONS_WANTED] = {"connections_max_wanted", "wanted", format_number},
};

bool tier_has_stat(TierRole role, TierStatKind kind)
{
    return kind < TIER_REPLICAS || (kind >= TIER_UTILIZATION) == (role == ROLE_DEPENDENCY);
}

static Tier tier_new(const char *name, TierRole role, double p95_s, double failed, double requests)
{
    Tier tier = {.name = g_intern_string(name), .role = role};
    for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
        tier.of[kind] = NAN;
    }
    tier.of[TIER_P95] = p95_s;
    tier.of[TIER_FAILED] = requests > 0 ? failed / requests : NAN;
    return tier;
}

static Tier of_workload(const WorkloadResult *workload, const WorkloadSpec *spec)
{
    Tier tier = tier_new(workload->name, workload_is_internal(spec) ? ROLE_INTERNAL : ROLE_FRONT_DOOR,
                         workload->latency.p95_s, workload->failed, workload->requests);
    tier.of[TIER_REPLICAS] = workload->replicas_max;
    tier.of[TIER_COST] = workload->cost;
    return tier;
}

static Tier of_dependency(const DependencyResult *dependency)
{
    Tier tier = tier_new(dependency->name, ROLE_DEPENDENCY, dependency->latency.p95_s, dependency->failed,
                         dependency->requests);
    tier.of[TIER_UTILIZATION] = dependency->utilization;
    tier.of[TIER_CONNECTIONS] = (double)dependency->connections.most_open;
    tier.of[TIER_CONNECTIONS_WANTED] = (double)dependency->connections.most_wanted;
    return tier;
}

GArray *tiers_of_result(const Result *result)
{
    const Spec *spec = result->spec;
    if (!spec_has_calls(spec)) {
        return NULL;
    }
    GArray *tiers = g_array_new(FALSE, FALSE, sizeof(Tier));
    for (size_t i = 0; i < service_count(spec); i++) {
        const size_t service = spec->call_order[i];
        if (service >= spec->workload_count) {
            const Tier tier = of_dependency(&result->dependencies[service - spec->workload_count]);
            g_array_append_val(tiers, tier);
        } else if (workload_has_traffic(&spec->workloads[service])) {
            const Tier tier = of_workload(&result->workloads[service], &spec->workloads[service]);
            g_array_append_val(tiers, tier);
        }
    }
    return tiers;
}

const Tier *tiers_find(const GArray *tiers, const char *name)
{
    for (guint i = 0; tiers && i < tiers->len; i++) {
        if (g_str_equal(g_array_index(tiers, Tier, i).name, name)) {
            return &g_array_index(tiers, Tier, i);
        }
    }
    return NULL;
}

GArray *tiers_mean(const GPtrArray *by_seed)
{
    GArray *means = by_seed->pdata[0] ? g_array_copy(by_seed->pdata[0]) : NULL;
    for (guint i = 0; means && i < means->len; i++) {
        for (TierStatKind kind = 0; kind < TIER_STAT_KINDS; kind++) {
            double sum = 0;
            double count = 0;
            for (guint seed = 0; seed < by_seed->len; seed++) {
                const double value = g_array_index((const GArray *)by_seed->pdata[seed], Tier, i).of[kind];
                sum += isnan(value) ? 0 : value;
                count += !isnan(value);
            }
            g_array_index(means, Tier, i).of[kind] = count > 0 ? sum / count : NAN;
        }
    }
    return means;
}

/* One figure of each seed, in the place `slot`. For the caller to free. */
static Stats *as_stats(const GPtrArray *by_seed, const char *name, TierStatKind kind, StatKind slot)
{
    Stats *stats = g_new0(Stats, by_seed->len);
    for (guint seed = 0; seed < by_seed->len; seed++) {
        const Tier *tier = tiers_find(by_seed->pdata[seed], name);
        stats[seed].of[slot] = tier ? tier->of[kind] : NAN;
    }
    return stats;
}

Difference tiers_difference(const GPtrArray *before, const GPtrArray *after, const char *name,
                            TierStatKind kind)
{
    g_assert(before->len == after->len);
    const StatKind judged_as = kind == TIER_P95 ? STAT_P95 : STAT_COST; /* by ratio, or by difference */
    g_autofree Stats *first = as_stats(before, name, kind, judged_as);
    g_autofree Stats *second = as_stats(after, name, kind, judged_as);
    return stats_difference(first, second, before->len, judged_as);
}

void tiers_collect(GArray *all, const GArray *tiers)
{
    for (guint i = 0; tiers && i < tiers->len; i++) {
        const Tier *tier = &g_array_index(tiers, Tier, i);
        if (!tiers_find(all, tier->name)) {
            g_array_append_vals(all, tier, 1);
        }
    }
}

void tiers_free(void *tiers)
{
    if (tiers) {
        g_array_unref(tiers);
    }
}
