/* What a pod's manifest says about where it may run, beyond its nodeSelector and tolerations. Plain data. */
#pragma once

#include "models/cluster/pod_template.h"

#define LABEL_HOSTNAME "kubernetes.io/hostname"
#define LABEL_ZONE "topology.kubernetes.io/zone"
#define LABEL_OLD_ZONE "failure-domain.beta.kubernetes.io/zone"
#define LABEL_CAPACITY_TYPE "karpenter.sh/capacity-type"
#define EPHEMERAL_STORAGE "ephemeral-storage"

typedef enum {
    OPERATOR_IN,
    OPERATOR_NOT_IN,
    OPERATOR_EXISTS,
    OPERATOR_DOES_NOT_EXIST,
    OPERATOR_GT, /* from here on, only for nodes */
    OPERATOR_LT,
    OPERATOR_GTE, /* from here on, only in a NodePool */
    OPERATOR_LTE,
} LabelOperator;

typedef struct {
    const char *key;
    LabelOperator op;
    const char *const *values; /* NULL-terminated */
    int64_t bound;
} Requirement;

/* `value` is NULL for a label that is absent. */
bool requirement_admits(const Requirement *requirement, const char *value);

/* All must hold. */
struct Requirements {
    const Requirement *items;
    size_t count;
};

bool requirements_admit(const Requirements *requirements, const Label *labels, size_t label_count);

typedef struct {
    Requirements requirements; /* none: it matches no node */
    int32_t weight;            /* 0: required */
} NodeTerm;

typedef enum {
    REVISION_ANY,
    REVISION_OWN,   /* matchLabelKeys has the label of the template's hash */
    REVISION_OTHER, /* mismatchLabelKeys has */
} RevisionMatch;

typedef struct PodSelector {
    const char *text; /* the same for selectors that say the same */
    bool selects_nothing;
    Requirements labels; /* with those that matchLabelKeys and mismatchLabelKeys add */
    RevisionMatch revision;
    const char *const *namespaces;          /* NULL-terminated, or NULL */
    const Requirements *namespace_selector; /* or NULL. With neither, it is the pod's own namespace */
    const struct PodSelector *also; /* a pod counts for a required affinity only if it meets every term */
} PodSelector;

/* Whether a selector of a pod in namespace `home` selects the other pod, whatever its revision. */
bool pod_selector_selects(const PodSelector *selector, const char *home, const PodTemplate *pod);

typedef enum {
    RULE_SPREAD,
    RULE_AFFINITY,
    RULE_ANTI_AFFINITY,
} PodRuleKind;

/* A rule about the other pods in a node's topology domain. */
typedef struct {
    PodRuleKind kind;
    bool required;
    const char *topology_key;
    PodSelector selector;
    int32_t weight;                      /* of a preferred term */
    int32_t max_skew, min_domains;       /* these four, of a spread constraint */
    bool honors_affinity, honors_taints; /* nodes that the pod cannot use are not counted */
} PodRule;

typedef struct {
    const char *protocol;
    const char *address; /* NULL: every one */
    int32_t number;
} HostPort;

struct PlacementRules {
    const char *namespace_name;
    NodeTerm *node_terms; /* one of the required ones must hold */
    size_t node_term_count;
    PodRule *pod_rules; /* in the order of PodRuleKind */
    size_t pod_rule_count;
    const HostPort *ports;
    size_t port_count;
    NamedAmount *extras; /* requests */
    size_t extra_count;
    bool has_local_storage;   /* that is not marked safe to evict */
    TimeMs scale_up_delay_ms; /* the annotation pod-scale-up-delay */
    TimeMs do_not_disrupt_ms; /* the annotation's duration, from the pod's start */
    const char *left_out;     /* a field that decides its node and is not modelled, or NULL */
};

/* Never NULL. */
const PlacementRules *placement_rules_of(const PodTemplate *pod);

bool placement_ports_clash(const PodTemplate *a, const PodTemplate *b);

/* 0 if none has the name. */
int64_t named_amount(const NamedAmount *amounts, size_t count, const char *name);
