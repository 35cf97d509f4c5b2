#include "models/traffic/flow/balance.h"

void balance_reconnect(const Groups *groups, const Service *service, double routed_pods, double span_s)
{
    const double lifetime_s = service->connection_lifetime_s;
    const double staying = lifetime_s > 0 ? exp(-span_s / lifetime_s) : 0;
    double moving = 1;
    for (guint i = 0; i < groups->all->len; i++) {
        Group *group = groups_at(groups, i);
        group->connected *= group->state.routed ? staying : 0;
        moving -= group->connected * group->pods;
    }
    for (guint i = 0; i < groups->all->len; i++) {
        Group *group = groups_at(groups, i);
        group->connected += group->state.routed ? MAX(0, moving) / routed_pods : 0;
    }
}

typedef struct {
    const Groups *groups;
    double routed_pods, count;
    double working_s; /* for which a pod works in this step, if all are equally busy */
} Levelling;

/* Gives each pod what fills it to `level`, as far as a choice between two pods can: a group gets at least the
 * requests for which both are its own, and at most those for which either is. Returns the sum of the shares.
 */
static double fill_to(const Levelling *levelling, double level)
{
    const double all = levelling->routed_pods;
    double total = 0;
    for (guint i = 0; i < levelling->groups->all->len; i++) {
        Group *group = groups_at(levelling->groups, i);
        if (group->state.routed) {
            const double both = (group->pods - 1) / (all - 1);
            const double room = level - queue_inflight(&group->queue) +
                                group->station.spec.capacity_rps * levelling->working_s;
            /* A pod that refuses everything always looks idle. */
            const double wanted = group->state.listening ? room / levelling->count : INFINITY;
            group->share = CLAMP(wanted, both / all, (2 - both) / all);
            total += group->share * group->pods;
        }
    }
    return total;
}

static void share_by_least_request(const Groups *groups, double routed_pods, double count, double span_s)
{
    double capacity_rps = 0;
    double most_held = 0;
    for (guint i = 0; i < groups->all->len; i++) {
        const Group *group = groups_at(groups, i);
        if (group->state.routed) {
            capacity_rps += group->pods * group->station.spec.capacity_rps;
            most_held = MAX(most_held, queue_inflight(&group->queue));
        }
    }
    const Levelling levelling = {groups, routed_pods, count, MIN(span_s, count / capacity_rps)};
    double low = -count;
    double high = most_held + 2 * count;
    double total = 0;
    for (int i = 0; i < 40 && fabs(total - 1) > 1e-4; i++) {
        const double level = (low + high) / 2;
        total = fill_to(&levelling, level);
        *(total > 1 ? &high : &low) = level;
    }
    total = total > 0 ? total : fill_to(&levelling, high);
    for (guint i = 0; i < groups->all->len; i++) {
        groups_at(groups, i)->share /= total;
    }
}

void balance_share_out(const Groups *groups, const Service *service, double routed_pods, double count,
                       double span_s)
{
    guint routed_groups = 0;
    for (guint i = 0; i < groups->all->len; i++) {
        Group *group = groups_at(groups, i);
        group->share = group->connected;
        routed_groups += group->state.routed;
    }
    if (service->balance == BALANCE_LEAST_REQUEST && service->connection_lifetime_s == 0 &&
        routed_groups > 1 && count > 0) {
        share_by_least_request(groups, routed_pods, count, span_s);
    }
}
