#include "models/cluster/census.h"

#include "models/base/random.h"

#define ANY_LABEL "" /* in the indices: every family, and the selectors that name no label's value */

enum {
    FLAWS_KNOWN = 128
};

struct Topology {
    const char *key;
    GPtrArray *values; /* by domain */
    GArray *by_site;   /* of int32_t, two more than the domain; 0 until it is asked for */
};

typedef struct {
    Tally *tally;
    int64_t amount;
    bool live_only;
} Share;

static inline GArray *grown_to(GArray *array, size_t index)
{
    return index < array->len ? array : g_array_set_size(array, (guint)index + 1);
}

static void tally_add_all(const Census *census, Tally *tally, const Tally *more, int64_t amount)
{
    for (size_t i = 0; i < more->by_slot.size; i++) {
        const SlotCount entry = more->by_slot.entries[i];
        tally_add(tally, entry.slot, census_seat(census, entry.slot).site, amount * entry.count);
    }
}

static void counts_clear(Counts *counts)
{
    tally_clear(&counts->own);
}

static void counts_free(void *counts)
{
    counts_clear(counts);
    g_free(counts);
}

static void holders_free(void *holders)
{
    counts_clear(&((Holders *)holders)->counts);
    g_free(holders);
}

static void selection_free(void *data)
{
    Selection *selection = data;
    counts_clear(&selection->counts);
    g_ptr_array_unref(selection->holders);
    g_array_unref(selection->daemons_by_site);
    g_free(selection);
}

static void family_free(void *data)
{
    Family *family = data;
    tally_clear(&family->live);
    tally_clear(&family->terminating);
    g_ptr_array_unref(family->selected_by);
    g_ptr_array_unref(family->port_rivals);
    g_ptr_array_unref(family->extras);
    g_array_unref(family->shares);
    g_byte_array_unref(family->site_flaws);
    g_free(family->rules);
    g_free(family);
}

static void topology_free(void *data)
{
    Topology *topology = data;
    g_ptr_array_unref(topology->values);
    g_array_unref(topology->by_site);
    g_free(topology);
}

static guint hash_site(const void *data)
{
    const Site *site = data;
    return g_direct_hash(site->type) + (site->zone ? g_str_hash(site->zone) : 0);
}

static gboolean equal_sites(const void *first, const void *second)
{
    const Site *a = first, *b = second;
    return a->pool == b->pool && a->type == b->type && g_strcmp0(a->zone, b->zone) == 0;
}

static guint hash_replica_set(const void *replica_set)
{
    return (guint)random_mix(*(const uint64_t *)replica_set);
}

static Topology *topology_of(Census *census, const char *key)
{
    Topology *topology = g_hash_table_lookup(census->topologies, key);
    if (!topology && !g_str_equal(key, LABEL_HOSTNAME)) {
        topology = g_new(Topology, 1);
        *topology = (Topology){key, g_ptr_array_new(), g_array_new(FALSE, TRUE, sizeof(int32_t))};
        g_hash_table_insert(census->topologies, (char *)key, topology);
    }
    return topology;
}

static GHashTable *table_by_text(GDestroyNotify release)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release);
}

Census *census_new(void)
{
    Census *census = g_new(Census, 1);
    *census = (Census){.sites = g_ptr_array_new_with_free_func(g_free),
                       .used_sites = g_ptr_array_new(),
                       .seats = g_array_new(FALSE, TRUE, sizeof(Seat)),
                       .site_set = g_hash_table_new(hash_site, equal_sites),
                       .families = g_hash_table_new_full(hash_replica_set, g_int64_equal, NULL, family_free),
                       .selections = table_by_text(selection_free),
                       .topologies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, topology_free),
                       .named_counts = table_by_text(counts_free),
                       .families_by_label = table_by_text((GDestroyNotify)g_ptr_array_unref),
                       .selections_by_label = table_by_text((GDestroyNotify)g_ptr_array_unref)};
    census->zones = topology_of(census, LABEL_ZONE);
    return census;
}

void census_free(Census *census)
{
    GHashTable *tables[] = {census->site_set,           census->families,     census->selections,
                            census->topologies,         census->named_counts, census->families_by_label,
                            census->selections_by_label};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_hash_table_unref(tables[i]);
    }
    g_ptr_array_unref(census->sites);
    g_ptr_array_unref(census->used_sites);
    g_array_unref(census->seats);
    g_free(census);
}

size_t census_site(Census *census, Site site)
{
    CountedSite *counted = g_hash_table_lookup(census->site_set, &site);
    if (!counted) {
        counted = g_new(CountedSite, 1);
        *counted = (CountedSite){.site = site, .index = census->sites->len};
        g_ptr_array_add(census->sites, counted);
        g_hash_table_add(census->site_set, counted);
    }
    return counted->index;
}

void census_set_seat(Census *census, size_t slot, Seat seat)
{
    Seat *kept = &g_array_index(grown_to(census->seats, slot), Seat, slot);
    if (kept->state != SLOT_ABSENT) {
        ((CountedSite *)census->sites->pdata[kept->site])->nodes[kept->state]--;
    }
    *kept = seat;
    if (seat.state != SLOT_ABSENT) {
        CountedSite *site = census->sites->pdata[seat.site];
        site->nodes[seat.state]++;
        if (!site->used) {
            site->used = true;
            g_ptr_array_add(census->used_sites, site);
        }
    }
}

static GPtrArray *listed_under(GHashTable *index, const char *key, const char *value)
{
    g_autofree char *label = g_strconcat(key, "=", value, NULL);
    GPtrArray *list = g_hash_table_lookup(index, label);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(index, g_steal_pointer(&label), list);
    }
    return list;
}

static bool selects(const Selection *selection, const Family *family)
{
    const RevisionMatch revision = selection->selector->revision;
    return (revision == REVISION_ANY ||
            (revision == REVISION_OWN) == (family->replica_set == selection->replica_set)) &&
           pod_selector_selects(selection->selector, selection->home, &family->template);
}

static void pay_into(const Census *census, Family *family, Share share)
{
    g_array_append_val(family->shares, share);
    tally_add_all(census, share.tally, &family->live, share.amount);
    if (!share.live_only) {
        tally_add_all(census, share.tally, &family->terminating, share.amount);
    }
}

static Counts counts_of_family(Family *family, int64_t amount, bool live_only)
{
    return (Counts){&family->live, live_only ? NULL : &family->terminating, amount, .sole = family};
}

/* From now on, and for those that it has, each of the family's pods counts for `amount`. */
static void add_share(const Census *census, Family *family, Counts *counts, int64_t amount, bool live_only)
{
    if (!counts->first) {
        *counts = counts_of_family(family, amount, live_only);
        return;
    }
    if (counts->sole) {
        const Counts before = *counts;
        *counts = (Counts){&counts->own, .amount = 1};
        pay_into(census, before.sole, (Share){&counts->own, before.amount, !before.second});
    }
    pay_into(census, family, (Share){&counts->own, amount, live_only});
}

static void introduce(const Census *census, Selection *selection, Family *family)
{
    if (selects(selection, family) && !g_ptr_array_find(family->selected_by, selection, NULL)) {
        g_ptr_array_add(family->selected_by, selection);
        add_share(census, family, &selection->counts, 1, selection->live_only);
    }
}

static void index_selection(Census *census, Selection *selection, const char *key, const char *value)
{
    g_ptr_array_add(listed_under(census->selections_by_label, key, value), selection);
    const GPtrArray *families = listed_under(census->families_by_label, key, value);
    for (guint i = 0; i < families->len; i++) {
        introduce(census, selection, families->pdata[i]);
    }
}

/* The requirement whose values the fewest families have, so that a label which all share is passed over. */
static const Requirement *rarest_requirement(Census *census, const Requirements *labels)
{
    const Requirement *rarest = NULL;
    guint fewest = G_MAXUINT;
    for (size_t i = 0; i < labels->count; i++) {
        const Requirement *requirement = &labels->items[i];
        guint count = 0;
        for (const char *const *value = requirement->values; *value; value++) {
            count += listed_under(census->families_by_label, requirement->key, *value)->len;
        }
        if (requirement->op == OPERATOR_IN && count < fewest) {
            rarest = requirement;
            fewest = count;
        }
    }
    return rarest;
}

static Selection *selection_of(Census *census, const Family *family, const PodRule *rule)
{
    const PodSelector *selector = &rule->selector;
    const char *home = placement_rules_of(&family->template)->namespace_name;
    const bool live_only = rule->kind == RULE_SPREAD;
    g_autofree char *name = g_strdup_printf("%d %" G_GUINT64_FORMAT " %s %s", live_only,
                                            selector->revision == REVISION_ANY ? 0 : family->replica_set,
                                            home ? home : "", selector->text);
    Selection *selection = g_hash_table_lookup(census->selections, name);
    if (selection) {
        return selection;
    }
    selection = g_new(Selection, 1);
    *selection = (Selection){selector,
                             home,
                             family->replica_set,
                             live_only,
                             .holders = g_ptr_array_new_with_free_func(holders_free),
                             .daemons_by_site = g_array_new(FALSE, TRUE, sizeof(int32_t))};
    g_hash_table_insert(census->selections, g_steal_pointer(&name), selection);
    const Requirement *rarest = rarest_requirement(census, &selector->labels);
    if (!rarest) {
        index_selection(census, selection, ANY_LABEL, "");
    }
    for (size_t i = 0; rarest && rarest->values[i]; i++) {
        index_selection(census, selection, rarest->key, rarest->values[i]);
    }
    return selection;
}

static Holders *holders_of(Selection *selection, Topology *topology, bool repel)
{
    for (guint i = 0; i < selection->holders->len; i++) {
        Holders *holders = selection->holders->pdata[i];
        if (holders->topology == topology && holders->repel == repel) {
            return holders;
        }
    }
    Holders *holders = g_new(Holders, 1);
    *holders = (Holders){.topology = topology, .repel = repel};
    g_ptr_array_add(selection->holders, holders);
    return holders;
}

static CountedRule count_rule(Census *census, Family *family, const PodRule *rule)
{
    Selection *selection = selection_of(census, family, rule);
    Topology *topology = topology_of(census, rule->topology_key);
    if (rule->kind != RULE_SPREAD) {
        const bool anti = rule->kind == RULE_ANTI_AFFINITY;
        const int64_t preferred_weight = anti ? -rule->weight : rule->weight;
        /* A required affinity draws the pods that it selects with hardPodAffinityWeight, which is 1. */
        add_share(census, family, &holders_of(selection, topology, anti && rule->required)->counts,
                  rule->required ? 1 : preferred_weight, false);
    }
    return (CountedRule){rule, selection, topology, selects(selection, family)};
}

static Counts *named_counts(Census *census, const char *name)
{
    Counts *counts = g_hash_table_lookup(census->named_counts, name);
    if (!counts) {
        counts = g_new0(Counts, 1);
        g_hash_table_insert(census->named_counts, g_strdup(name), counts);
    }
    return counts;
}

static Counts *port_users(Census *census, const HostPort *port, const char *address)
{
    g_autofree char *name = g_strdup_printf("%d %s %s", port->number, port->protocol, address);
    return named_counts(census, name);
}

static void count_port(Census *census, Family *family, const HostPort *port)
{
    Counts *on_any = port_users(census, port, "any"), *on_all = port_users(census, port, "all");
    Counts *own = port->address ? port_users(census, port, port->address) : on_all;
    add_share(census, family, on_any, 1, false);
    add_share(census, family, own, 1, false);
    g_ptr_array_add(family->port_rivals, port->address ? own : on_any);
    if (port->address) {
        g_ptr_array_add(family->port_rivals, on_all);
    }
}

static void index_family(Census *census, Family *family, const char *key, const char *value)
{
    g_ptr_array_add(listed_under(census->families_by_label, key, value), family);
    const GPtrArray *selections = listed_under(census->selections_by_label, key, value);
    for (guint i = 0; i < selections->len; i++) {
        introduce(census, selections->pdata[i], family);
    }
}

Family *census_family(Census *census, uint64_t replica_set, const PodTemplate *template)
{
    Family *family = g_hash_table_lookup(census->families, &replica_set);
    if (family) {
        return family;
    }
    const PlacementRules *rules = placement_rules_of(template);
    family = g_new(Family, 1);
    *family = (Family){replica_set,
                       *template,
                       .rules = g_new(CountedRule, rules->pod_rule_count),
                       .selected_by = g_ptr_array_new(),
                       .port_rivals = g_ptr_array_new(),
                       .extras = g_ptr_array_new(),
                       .shares = g_array_new(FALSE, FALSE, sizeof(Share)),
                       .site_flaws = g_byte_array_new()};
    family->siblings = counts_of_family(family, 1, true);
    g_hash_table_add(census->families, family);
    index_family(census, family, ANY_LABEL, "");
    for (size_t i = 0; i < template->label_count; i++) {
        index_family(census, family, template->labels[i].key, template->labels[i].value);
    }
    for (size_t i = 0; i < rules->pod_rule_count; i++) {
        family->rules[i] = count_rule(census, family, &rules->pod_rules[i]);
    }
    for (size_t i = 0; i < rules->port_count; i++) {
        count_port(census, family, &rules->ports[i]);
    }
    for (size_t i = 0; i < rules->extra_count; i++) {
        Counts *requested = named_counts(census, rules->extras[i].name);
        g_ptr_array_add(family->extras, requested);
        add_share(census, family, requested, rules->extras[i].amount, false);
    }
    return family;
}

void census_count(Census *census, Family *family, size_t slot, int64_t live, int64_t terminating)
{
    const size_t site = census_seat(census, slot).site;
    tally_add(&family->live, slot, site, live);
    tally_add(&family->terminating, slot, site, terminating);
    for (guint i = 0; i < family->shares->len; i++) {
        const Share *share = &g_array_index(family->shares, Share, i);
        tally_add(share->tally, slot, site, share->amount * (share->live_only ? live : live + terminating));
    }
}

int32_t census_domain(const Census *census, Topology *topology, size_t site)
{
    int32_t *known = &g_array_index(grown_to(topology->by_site, site), int32_t, site);
    if (*known == 0) {
        const char *value = site_label(census_site_at(census, site), topology->key);
        guint domain = 0;
        if (value && !g_ptr_array_find_with_equal_func(topology->values, value, g_str_equal, &domain)) {
            domain = topology->values->len;
            g_ptr_array_add(topology->values, (char *)value);
        }
        *known = (value ? (int32_t)domain : NO_DOMAIN) + 2;
    }
    return *known - 2;
}

int32_t census_daemons(const Census *census, Selection *selection, size_t site)
{
    const DaemonLoad *daemons = &census_site_at(census, site)->type->daemons;
    if (!daemons->templates) {
        return 0;
    }
    int32_t *known = &g_array_index(grown_to(selection->daemons_by_site, site), int32_t, site);
    if (*known == 0) {
        *known = 1;
        for (int32_t i = 0; i < daemons->pods; i++) {
            *known += selection->selector->revision != REVISION_OWN &&
                      pod_selector_selects(selection->selector, selection->home, daemons->templates[i]);
        }
    }
    return *known - 1;
}

static bool is_preferred(const Site *site, const PodTemplate *pod)
{
    const PlacementRules *rules = placement_rules_of(pod);
    const NodeTerm *heaviest = NULL;
    for (size_t i = 0; i < rules->node_term_count; i++) {
        if (rules->node_terms[i].weight > (heaviest ? heaviest->weight : 0)) {
            heaviest = &rules->node_terms[i];
        }
    }
    return (!heaviest || site_meets(site, heaviest)) && node_pool_untolerated_taints(site->pool, pod) == 0;
}

unsigned census_site_flaws(const Census *census, Family *family, size_t site)
{
    while (family->site_flaws->len <= site) {
        g_byte_array_append(family->site_flaws, &(guint8){0}, 1);
    }
    guint8 *flaws = &family->site_flaws->data[site];
    if (*flaws == 0) {
        const Site *place = census_site_at(census, site);
        const PodTemplate *pod = &family->template;
        *flaws = FLAWS_KNOWN | (node_pool_repelling_taint(place->pool, pod) ? FLAW_TAINTED : 0) |
                 (site_is_selected(place, pod) ? 0 : FLAW_UNSELECTED) |
                 (node_type_has_ports_free(place->type, pod) ? 0 : FLAW_PORT_TAKEN) |
                 (is_preferred(place, pod) ? 0 : FLAW_UNPREFERRED);
    }
    return *flaws & (FLAWS_KNOWN - 1U);
}
