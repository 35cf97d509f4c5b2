/* Reads a VerticalPodAutoscaler into the workload that it targets. */
#include "sim/input/document/schema.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/resource_list.h"

static const SchemaField TARGET[] = {TEXT("apiVersion"), TEXT("kind"), TEXT("name"), {0}};
static const SchemaField REQUIREMENT[] = {TEXTS("resources"), TEXT("changeRequirement"), {0}};
static const SchemaField UPDATES[] = {ANY("updateMode"),
                                      WHOLE("minReplicas"),
                                      WHOLE("evictAfterOOMSeconds"),
                                      OBJECTS("evictionRequirements", REQUIREMENT),
                                      {0}};
static const SchemaField POLICY[] = {TEXT("containerName"),
                                     ANY("mode"),
                                     ANY("minAllowed"),
                                     ANY("maxAllowed"),
                                     TEXTS("controlledResources"),
                                     TEXT("controlledValues"),
                                     ANY("oomBumpUpRatio"),
                                     ANY("oomMinBumpUp"),
                                     ANY("memoryAggregationIntervalSeconds"),
                                     ANY("memoryAggregationIntervalCount"),
                                     ANY("startupBoost"),
                                     {0}};
static const SchemaField POLICIES[] = {OBJECTS("containerPolicies", POLICY), {0}};
static const SchemaField VPA[] = {OBJECT("targetRef", TARGET),
                                  OBJECT("updatePolicy", UPDATES),
                                  OBJECT("resourcePolicy", POLICIES),
                                  ANY("recommenders"),
                                  ANY("startupBoost"),
                                  {0}};

static int read_mode(const Field *field, int fallback, const char *const *choices)
{
    if (value_kind(field->value) == VALUE_BOOL) {
        field_expected(field, "a mode; YAML reads a bare Off as false, so write \"Off\" in quotes");
    }
    return field_choice(field, fallback, choices);
}

static void read_resource_names(const Field *list, bool *named)
{
    named[RESOURCE_CPU] = named[RESOURCE_MEMORY] = false;
    for (size_t i = 0; i < field_count(list); i++) {
        const Field item = field_at(list, i);
        named[field_choice(&item, 0, FIELD_WORDS("cpu", "memory"))] = true;
    }
}

static void read_oom_bump(const Field *entry, VpaPolicy *policy)
{
    const Field ratio = field_get(entry, "oomBumpUpRatio");
    const Field least = field_get(entry, "oomMinBumpUp");
    if (field_present(&ratio)) {
        policy->oom_bump_ratio =
            (double)resource_list_pod_amount(&ratio, RESOURCE_CPU) / 1000; /* in thousandths */
        if (policy->oom_bump_ratio < 1) {
            field_expected(&ratio, "at least 1");
        }
    }
    if (field_present(&least)) {
        policy->oom_least_bump_bytes = resource_list_pod_amount(&least, RESOURCE_MEMORY);
    }
}

static void note_unknown_container(Reading *reading, const char *name)
{
    const PodTemplate *pod = &reading->workload->written;
    bool known = g_str_equal(name, "*");
    for (size_t i = 0; i < pod->container_count; i++) {
        known |= g_str_equal(name, pod->containers[i].name);
    }
    if (!known) {
        spec_assume(reading->spec, "%s has a policy for container %s, which the manifest of %s lacks.",
                    reading->manifest->label, name, reading->workload->name);
    }
}

static VpaPolicy read_policy(Reading *reading, const Field *entry)
{
    const Field name = field_require(entry, "containerName");
    const Field mode = field_get(entry, "mode");
    const Field least = field_get(entry, "minAllowed");
    const Field most = field_get(entry, "maxAllowed");
    const Field resources = field_get(entry, "controlledResources");
    const Field values = field_get(entry, "controlledValues");
    VpaPolicy policy = VPA_DEFAULT_POLICY;
    policy.container = field_string(&name, "*");
    policy.min_allowed = resource_list_read(reading, &least);
    policy.max_allowed = resource_list_read_ceilings(reading, &most);
    resource_list_check_at_most(&least, policy.min_allowed, policy.max_allowed, "maxAllowed");
    policy.requests_only = field_choice(&values, 0, FIELD_WORDS("RequestsAndLimits", "RequestsOnly")) == 1;
    if (field_present(&resources)) {
        read_resource_names(&resources, policy.controls);
    }
    if (read_mode(&mode, 0, FIELD_WORDS("Auto", "Off")) == 1) {
        policy.controls[RESOURCE_CPU] = policy.controls[RESOURCE_MEMORY] = false;
    }
    read_oom_bump(entry, &policy);
    note_unknown_container(reading, policy.container);
    const char *const ignored[] = {"memoryAggregationIntervalSeconds", "memoryAggregationIntervalCount",
                                   "startupBoost"};
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++) {
        const Field field = field_get(entry, ignored[i]);
        reading_leave_out(reading, &field);
    }
    return policy;
}

static void read_policies(Reading *reading, const Field *fields, VpaSpec *vpa)
{
    const Field resource_policy = field_get(fields, "resourcePolicy");
    const Field list = field_get(&resource_policy, "containerPolicies");
    vpa->policy_count = field_count(&list);
    VpaPolicy *policies = spec_alloc(reading->spec, VpaPolicy, vpa->policy_count);
    for (size_t i = 0; i < vpa->policy_count; i++) {
        const Field entry = field_at(&list, i);
        policies[i] = read_policy(reading, &entry);
    }
    vpa->policies = policies;
}

static void read_updates(Reading *reading, const Field *fields, VpaSpec *vpa)
{
    static const VpaMode MODES[] = {VPA_RECREATE, VPA_OFF,     VPA_INITIAL, VPA_IN_PLACE_OR_RECREATE,
                                    VPA_IN_PLACE, VPA_RECREATE};
    const Field updates = field_get(fields, "updatePolicy");
    const Field mode = field_get(&updates, "updateMode");
    const Field least = field_get(&updates, "minReplicas");
    const Field quick = field_get(&updates, "evictAfterOOMSeconds");
    const Field list = field_get(&updates, "evictionRequirements");
    vpa->mode = MODES[read_mode(
        &mode, 0, FIELD_WORDS("Recreate", "Off", "Initial", "InPlaceOrRecreate", "InPlace", "Auto"))];
    vpa->min_replicas = (int32_t)field_integer(&least, 2, 1, INT32_MAX);
    vpa->quick_oom_ms = field_integer(&quick, 600, 1, INT32_MAX) * SECOND_MS;
    vpa->requirement_count = field_count(&list);
    VpaRequirement *requirements = spec_alloc(reading->spec, VpaRequirement, vpa->requirement_count);
    for (size_t i = 0; i < vpa->requirement_count; i++) {
        const Field entry = field_at(&list, i);
        const Field resources = field_require(&entry, "resources");
        const Field change = field_require(&entry, "changeRequirement");
        read_resource_names(&resources, requirements[i].resources);
        requirements[i].target_higher =
            field_choice(&change, 0, FIELD_WORDS("TargetHigherThanRequests", "TargetLowerThanRequests")) == 0;
    }
    vpa->requirements = requirements;
}

/* One that acts goes before one that only recommends. */
static void attach(Reading *reading, const VpaSpec *vpa)
{
    WorkloadSpec *workload = reading->workload;
    const VpaSpec *other = workload->vpa;
    if (!other || (other->mode == VPA_OFF && vpa->mode != VPA_OFF)) {
        workload->vpa = vpa;
    }
    if (other) {
        spec_assume(reading->spec, "%s has several VPAs: VerticalPodAutoscaler/%s is left out.",
                    workload->name, workload->vpa == vpa ? other->name : vpa->name);
    }
}

static void read_vpa(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    const char *label = reading->manifest->label;
    schema_check_object(object, VPA, spec->kubernetes.minor);
    const Field fields = field_require(object, "spec");
    const Field recommenders = field_get(&fields, "recommenders");
    const Field boost = field_get(&fields, "startupBoost");
    reading_leave_out(reading, &recommenders);
    reading_leave_out(reading, &boost);

    VpaSpec *vpa = spec_alloc(spec, VpaSpec, 1);
    vpa->name = spec_printf(spec, "%s", reading->manifest->name);
    read_updates(reading, &fields, vpa);
    read_policies(reading, &fields, vpa);
    attach(reading, vpa);
    spec_assume(
        spec,
        "%s starts without history and with default flags. Its memory recommendations are only as good as "
        "app.memory.",
        label);
    if (vpa->mode == VPA_IN_PLACE) {
        spec_assume(spec, "%s has the VPA's feature gate for InPlace on; by default it is off.", label);
    }
    if (vpa->mode >= VPA_IN_PLACE_OR_RECREATE) {
        spec_assume(spec, "%s resizes containers without a restart, whatever their resizePolicy.", label);
    }
}

static const ManifestKind KINDS[] = {
    {.name = "VerticalPodAutoscaler",
     .api_version = "autoscaling.k8s.io/v1",
     .role = ROLE_AUTOSCALER,
     .read = read_vpa,
     .target_key = "targetRef",
     .setting = "vpa"},
};

const AutoscalerInput VPA_INPUT = {.kinds = KINDS, .kind_count = G_N_ELEMENTS(KINDS)};
