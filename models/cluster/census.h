/* Counts of the pods that placement rules ask about, by node and by site, kept as pods come and go.
 *
 * Each distinct selector has one count. Selectors and pods find each other through an index of labels, once
 * for each ReplicaSet, so counting a pod costs only as much as there are selectors that select it. */
#pragma once

#include <glib.h>

#include "models/cluster/counts.h"
#include "models/cluster/site.h"

/* The domains of a label. A NULL topology is that of the hostname. */
typedef struct Topology Topology;

/* The pods that have a rule about some selector, over one topology. */
typedef struct {
    Topology *topology;
    bool repel; /* a required anti-affinity. Else each pod counts as its term's weight */
    Counts counts;
} Holders;

/* The pods that one selector selects. */
typedef struct {
    const PodSelector *selector;
    const char *home;
    uint64_t replica_set; /* to which the selector's `revision` refers */
    bool live_only;       /* spread constraints skip terminating pods */
    Counts counts;
    GPtrArray *holders;
    GArray *daemons_by_site; /* of int32_t, one more than the count; 0 until it is asked for */
} Selection;

typedef struct {
    const PodRule *rule;
    Selection *selection;
    Topology *topology;
    bool selects_self;
} CountedRule;

/* The pods of one ReplicaSet, or of any other owner's revision. */
struct Family {
    uint64_t replica_set;
    PodTemplate template;
    Tally live, terminating;
    Counts siblings;        /* the live ones */
    CountedRule *rules;     /* one for each PodRule */
    GPtrArray *selected_by; /* of Selection */
    GPtrArray *port_rivals; /* of Counts: the pods whose host ports clash with its own */
    GPtrArray *extras;      /* of Counts: what pods request of each of its extra resources */
    GArray *shares;         /* the counts that its pods add to, together with others */
    GByteArray *site_flaws; /* by site, as census_site_flaws has found them */
};

typedef enum {
    SLOT_ABSENT, /* free, or its node has yet to join */
    SLOT_CLOSED, /* its node is tainted for removal */
    SLOT_OPEN,
    SLOT_STATES,
} SlotState;

typedef struct {
    size_t site;
    SlotState state;
} Seat;

typedef struct {
    Site site;
    size_t index;
    int32_t nodes[SLOT_STATES]; /* absent ones are not counted */
    bool used;
} CountedSite;

typedef struct {
    GPtrArray *sites;      /* of CountedSite, by index */
    GPtrArray *used_sites; /* those that have had a node */
    GArray *seats;         /* by slot */
    Topology *zones;
    GHashTable *site_set, *families, *selections, *topologies, *named_counts;
    GHashTable *families_by_label, *selections_by_label;
} Census;

Census *census_new(void);
void census_free(Census *census);

/* The index of the site, which is added if it is new. */
size_t census_site(Census *census, Site site);

static inline const Site *census_site_at(const Census *census, size_t site)
{
    return &((const CountedSite *)census->sites->pdata[site])->site;
}

static inline Seat census_seat(const Census *census, size_t slot)
{
    return slot < census->seats->len ? g_array_index(census->seats, Seat, slot) : (Seat){0};
}

/* A slot may change its site only while no pods are counted on it. */
void census_set_seat(Census *census, size_t slot, Seat seat);

/* What the template points to must outlive the census, but for its containers. */
Family *census_family(Census *census, uint64_t replica_set, const PodTemplate *template);

/* Adds pods to a slot; negative numbers take them away. */
void census_count(Census *census, Family *family, size_t slot, int64_t live, int64_t terminating);

enum {
    NO_DOMAIN = -1
};

/* A small number from 0, or NO_DOMAIN if the site lacks the label. */
int32_t census_domain(const Census *census, Topology *topology, size_t site);

/* How many DaemonSet pods on each node of the site the selector selects. */
int32_t census_daemons(const Census *census, Selection *selection, size_t site);

enum {
    FLAW_TAINTED = 1,
    FLAW_UNSELECTED = 2,
    FLAW_PORT_TAKEN = 4,  /* by a DaemonSet */
    FLAW_UNPREFERRED = 8, /* it fails the heaviest preferred node affinity, or has a PreferNoSchedule taint */
};

unsigned census_site_flaws(const Census *census, Family *family, size_t site);
