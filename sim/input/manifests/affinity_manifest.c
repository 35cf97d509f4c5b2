#include "sim/input/manifests/affinity_manifest.h"

#include <string.h>

#include "sim/input/manifests/selector.h"

#define REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

typedef struct {
    Spec *spec;
    const PodTemplate *pod;
    PlacementRules *rules;
    GArray *pod_rules;
} Reader;

static GArray *kept_array(Spec *spec, guint item_size)
{
    return spec_own(spec, g_array_new(FALSE, FALSE, item_size), (GDestroyNotify)g_array_unref);
}

static Requirements requirements_in(const GArray *array)
{
    return (Requirements){(const Requirement *)(void *)array->data, array->len};
}

static int32_t read_weight(const Field *item)
{
    const Field weight = field_require(item, "weight");
    return (int32_t)field_integer(&weight, 1, 1, 100);
}

/* The nodes of a run have none of the real ones' names, so a rule on those is passed over. */
static NodeTerm read_node_term(const Reader *reader, const Field *term, int32_t weight)
{
    field_allow_keys(term, FIELD_WORDS("matchExpressions", "matchFields"));
    GArray *all = kept_array(reader->spec, sizeof(Requirement));
    for (const char *const *key = FIELD_WORDS("matchExpressions", "matchFields"); *key; key++) {
        const Field list = field_get(term, *key);
        for (size_t i = 0; i < field_count(&list); i++) {
            const Field item = field_at(&list, i);
            field_allow_keys(&item, FIELD_WORDS("key", "operator", "values"));
            Requirement requirement = selector_read_requirement(reader->spec, &item, OPERATOR_LT);
            const bool by_name =
                g_str_equal(*key, "matchFields") || g_str_equal(requirement.key, LABEL_HOSTNAME);
            if (by_name && requirement.op <= OPERATOR_NOT_IN) {
                if (requirement.op == OPERATOR_IN && weight == 0) {
                    reader->rules->left_out = "node affinity by name";
                }
                requirement = (Requirement){LABEL_HOSTNAME, OPERATOR_EXISTS, .values = requirement.values};
            }
            g_array_append_val(all, requirement);
        }
    }
    return (NodeTerm){requirements_in(all), weight};
}

static void read_node_affinity(const Reader *reader, const Field *affinity)
{
    const Field required = field_get(affinity, REQUIRED);
    field_allow_keys(&required, FIELD_WORDS("nodeSelectorTerms"));
    const Field terms = field_get(&required, "nodeSelectorTerms");
    const Field preferred = field_get(affinity, PREFERRED);
    if (field_present(&required) && field_count(&terms) == 0) {
        field_expected(&terms, "at least one term");
    }
    PlacementRules *rules = reader->rules;
    rules->node_terms = spec_alloc(reader->spec, NodeTerm, field_count(&terms) + field_count(&preferred));
    for (size_t i = 0; i < field_count(&terms); i++) {
        const Field term = field_at(&terms, i);
        rules->node_terms[rules->node_term_count++] = read_node_term(reader, &term, 0);
    }
    for (size_t i = 0; i < field_count(&preferred); i++) {
        const Field item = field_at(&preferred, i);
        field_allow_keys(&item, FIELD_WORDS("weight", "preference"));
        const Field term = field_get(&item, "preference");
        rules->node_terms[rules->node_term_count++] = read_node_term(reader, &term, read_weight(&item));
    }
}

/* matchLabelKeys or mismatchLabelKeys. A key that the pod lacks is ignored. */
static void read_label_keys(const Reader *reader, const Field *keys, LabelOperator op, GArray *labels,
                            PodSelector *selector)
{
    static const char *const REVISION_LABELS[] = {"pod-template-hash", "controller-revision-hash",
                                                  "rollouts-pod-template-hash",
                                                  "serving.knative.dev/revision", NULL};
    if (field_count(keys) > 0 && selector->selects_nothing) {
        field_fail(keys, "given without labelSelector, expected both");
    }
    for (size_t i = 0; i < field_count(keys); i++) {
        const Field item = field_at(keys, i);
        const char *key = field_string(&item, "");
        const Label own = {key, labels_value(reader->pod->labels, reader->pod->label_count, key)};
        if (g_strv_contains(REVISION_LABELS, key)) {
            selector->revision = op == OPERATOR_IN ? REVISION_OWN : REVISION_OTHER;
        } else if (own.value) {
            const Requirement requirement = selector_requirement_of(reader->spec, own, op);
            g_array_append_val(labels, requirement);
        }
    }
}

/* Each word has its length, so that no user's text can pass for another's. */
static void spell_words(GString *text, const char *const *words)
{
    for (; words && *words; words++) {
        g_string_append_printf(text, "%zu:%s", strlen(*words), *words);
    }
    g_string_append_c(text, ';');
}

static void spell_requirements(GString *text, const Requirements *requirements)
{
    for (size_t i = 0; requirements && i < requirements->count; i++) {
        g_string_append_printf(text, "(%d ", requirements->items[i].op);
        spell_words(text, FIELD_WORDS(requirements->items[i].key));
        spell_words(text, requirements->items[i].values);
    }
    g_string_append_c(text, requirements ? '.' : '-');
}

static void read_namespaces(const Reader *reader, const Field *term, PodSelector *selector)
{
    const Field list = field_get(term, "namespaces");
    const Field by_label = field_get(term, "namespaceSelector");
    const char **names =
        field_count(&list) > 0 ? spec_alloc(reader->spec, const char *, field_count(&list) + 1) : NULL;
    for (size_t i = 0; names && i < field_count(&list); i++) {
        const Field name = field_at(&list, i);
        names[i] = field_string(&name, "");
    }
    selector->namespaces = names;
    if (!field_present(&by_label)) {
        return;
    }
    GArray *all = kept_array(reader->spec, sizeof(Requirement));
    selector_read(reader->spec, &by_label, all);
    for (guint i = all->len; i-- > 0;) {
        if (!g_str_equal(g_array_index(all, Requirement, i).key, "kubernetes.io/metadata.name")) {
            reader->rules->left_out = "namespaceSelector";
            g_array_remove_index(all, i);
        }
    }
    Requirements *requirements = spec_alloc(reader->spec, Requirements, 1);
    *requirements = requirements_in(all);
    selector->namespace_selector = requirements;
}

static PodRule read_rule(const Reader *reader, const Field *term, PodRuleKind kind)
{
    const Field labels = field_get(term, "labelSelector");
    const Field same = field_get(term, "matchLabelKeys");
    const Field other = field_get(term, "mismatchLabelKeys");
    const Field key = field_require(term, "topologyKey");
    PodRule rule = {kind, .topology_key = field_string(&key, "")};
    if (*rule.topology_key == '\0') {
        field_expected(&key, "a node label, such as " LABEL_HOSTNAME);
    }
    PodSelector *selector = &rule.selector;
    GArray *all = kept_array(reader->spec, sizeof(Requirement));
    selector->selects_nothing = !field_present(&labels);
    selector_read(reader->spec, &labels, all);
    read_label_keys(reader, &same, OPERATOR_IN, all, selector);
    read_label_keys(reader, &other, OPERATOR_NOT_IN, all, selector);
    selector->labels = requirements_in(all);
    read_namespaces(reader, term, selector);

    g_autoptr(GString) text = g_string_new(NULL);
    spell_requirements(text, selector->selects_nothing ? NULL : &selector->labels);
    spell_requirements(text, selector->namespace_selector);
    spell_words(text, selector->namespaces);
    selector->text = spec_printf(reader->spec, "%d%s", selector->revision, text->str);
    return rule;
}

static void read_spread(const Reader *reader, const Field *constraint)
{
    const Field skew = field_require(constraint, "maxSkew");
    const Field when = field_require(constraint, "whenUnsatisfiable");
    const Field domains = field_get(constraint, "minDomains");
    const Field affinity = field_get(constraint, "nodeAffinityPolicy");
    const Field taints = field_get(constraint, "nodeTaintsPolicy");
    PodRule rule = read_rule(reader, constraint, RULE_SPREAD);
    rule.required = field_choice(&when, 0, FIELD_WORDS("ScheduleAnyway", "DoNotSchedule"));
    rule.max_skew = (int32_t)field_integer(&skew, 1, 1, INT32_MAX);
    rule.min_domains = (int32_t)field_integer(&domains, 1, 1, INT32_MAX);
    rule.honors_affinity = field_choice(&affinity, 1, FIELD_WORDS("Ignore", "Honor"));
    rule.honors_taints = field_choice(&taints, 0, FIELD_WORDS("Ignore", "Honor"));
    if (field_present(&domains) && !rule.required) {
        field_fail(&domains, "given with ScheduleAnyway, expected it only with DoNotSchedule");
    }
    for (guint i = 0; i < reader->pod_rules->len; i++) {
        const PodRule *earlier = &g_array_index(reader->pod_rules, PodRule, i);
        if (earlier->required == rule.required && g_str_equal(earlier->topology_key, rule.topology_key)) {
            field_fail(constraint,
                       "a second constraint with this topologyKey and whenUnsatisfiable, expected one");
        }
    }
    g_array_append_val(reader->pod_rules, rule);
}

static PodRule read_pod_term(const Reader *reader, const Field *term, PodRuleKind kind)
{
    field_allow_keys(term, FIELD_WORDS("labelSelector", "namespaces", "topologyKey", "namespaceSelector",
                                       "matchLabelKeys", "mismatchLabelKeys"));
    return read_rule(reader, term, kind);
}

/* Gives each of the rules from `first` on the selectors of them all. */
static void join_selectors(const Reader *reader, guint first)
{
    PodSelector joined = g_array_index(reader->pod_rules, PodRule, first).selector;
    for (guint i = first + 1; i < reader->pod_rules->len; i++) {
        PodSelector *earlier = spec_alloc(reader->spec, PodSelector, 1);
        *earlier = joined;
        joined = g_array_index(reader->pod_rules, PodRule, i).selector;
        joined.also = earlier;
        joined.revision = MAX(joined.revision, earlier->revision);
        joined.text = spec_printf(reader->spec, "%s&%s", joined.text, earlier->text);
    }
    for (guint i = first; i < reader->pod_rules->len; i++) {
        g_array_index(reader->pod_rules, PodRule, i).selector = joined;
    }
}

static void read_pod_affinity(const Reader *reader, const Field *affinity, PodRuleKind kind)
{
    const Field required = field_get(affinity, REQUIRED);
    const Field preferred = field_get(affinity, PREFERRED);
    const guint first = reader->pod_rules->len;
    for (size_t i = 0; i < field_count(&required); i++) {
        const Field term = field_at(&required, i);
        PodRule rule = read_pod_term(reader, &term, kind);
        rule.required = true;
        g_array_append_val(reader->pod_rules, rule);
    }
    if (kind == RULE_AFFINITY && reader->pod_rules->len > first) {
        join_selectors(reader, first);
    }
    for (size_t i = 0; i < field_count(&preferred); i++) {
        const Field item = field_at(&preferred, i);
        field_allow_keys(&item, FIELD_WORDS("weight", "podAffinityTerm"));
        const Field term = field_require(&item, "podAffinityTerm");
        PodRule rule = read_pod_term(reader, &term, kind);
        rule.weight = read_weight(&item);
        g_array_append_val(reader->pod_rules, rule);
    }
}

void affinity_manifest_read(Spec *spec, const Field *pod_spec, const PodTemplate *pod, PlacementRules *rules)
{
    const Reader reader = {spec, pod, rules, kept_array(spec, sizeof(PodRule))};
    const Field spread = field_get(pod_spec, "topologySpreadConstraints");
    const Field affinity = field_get(pod_spec, "affinity");
    const Field of_nodes = field_get(&affinity, "nodeAffinity");
    const Field together = field_get(&affinity, "podAffinity");
    const Field apart = field_get(&affinity, "podAntiAffinity");
    read_node_affinity(&reader, &of_nodes);
    for (size_t i = 0; i < field_count(&spread); i++) {
        const Field constraint = field_at(&spread, i);
        read_spread(&reader, &constraint);
    }
    read_pod_affinity(&reader, &together, RULE_AFFINITY);
    read_pod_affinity(&reader, &apart, RULE_ANTI_AFFINITY);
    rules->pod_rules = (PodRule *)(void *)reader.pod_rules->data;
    rules->pod_rule_count = reader.pod_rules->len;
}
