#include "models/cluster/counts.h"

#include <glib.h>

void tally_clear(Tally *tally)
{
    slot_counts_clear(&tally->by_slot);
    g_free(tally->by_site);
    *tally = (Tally){0};
}

void tally_add(Tally *tally, size_t slot, size_t site, int64_t change)
{
    if (change == 0) {
        return;
    }
    if (site >= tally->sites) {
        tally->by_site = g_renew(int64_t, tally->by_site, site + 1);
        while (tally->sites <= site) {
            tally->by_site[tally->sites++] = 0;
        }
    }
    slot_counts_add(&tally->by_slot, slot, change);
    tally->by_site[site] += change;
    tally->total += change;
}

int64_t counts_total(const Counts *counts)
{
    return counts->amount *
           ((counts->first ? counts->first->total : 0) + (counts->second ? counts->second->total : 0));
}

int64_t counts_most_nodes(const Counts *counts)
{
    return (int64_t)((counts->first ? counts->first->by_slot.used : 0) +
                     (counts->second ? counts->second->by_slot.used : 0));
}
