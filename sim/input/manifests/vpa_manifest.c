/* Reads a VerticalPodAutoscaler into the workload that it targets. */
#include "sim/input/document/schema.h"
#include "sim/input/manifests/autoscaler_input.h"
#include "sim/input/manifests/old_versions.h"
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

/* The webhook refuses these fields unless a feature gate is on, as it is where a cluster stores the object.
 */
static void check_gate(const Reading *reading, const Field *field, const char *gate)
{
    const Value *metadata = value_get(reading->manifest->object, "metadata");
    if (field_present(field) && !value_string(value_get(metadata, "uid"))) {
        field_fail(
            field,
            "the VPA refuses it while its feature gate %s is off, as it is by default; if yours is on, give "
            "the object as the cluster has it, with its metadata.uid",
            gate);
    }
}

static void read_startup_boost(Reading *reading, const Field *parent)
{
    const Field boost = field_get(parent, "startupBoost");
    check_gate(reading, &boost, "CPUStartupBoost");
    if (field_present(&boost)) {
        spec_not_modelled(reading->spec, reading->workload->name, boost.key,
                          "pods start with their usual CPU");
    }
}

/* What changes only recommendations is harmless while the VPA applies none. */
static void leave_out(Reading *reading, const VpaSpec *vpa, const Field *field, const char *consequence)
{
    if (vpa->mode == VPA_OFF) {
        reading_leave_out(reading, field);
    } else if (field_present(field)) {
        spec_not_modelled(reading->spec, reading->workload->name, field->key, consequence);
    }
}

static void check_resolution(const Field *list)
{
    const Field cpu = field_get(list, "cpu"), memory = field_get(list, "memory");
    const Quantity cores = field_quantity(&cpu, (Quantity){0}),
                   bytes = field_quantity(&memory, (Quantity){0});
    if (cores.milli < INT32_MAX && (double)cores.milli - cores.real * 1000 > 1e-6) {
        field_expected(&cpu, "a whole number of millicores");
    } else if (bytes.milli < INT64_MAX && bytes.milli % 1000 != 0) {
        field_expected(&memory, "a whole number of bytes");
    }
}

static void read_resource_names(const Field *list, bool *named)
{
    named[RESOURCE_CPU] = named[RESOURCE_MEMORY] = false;
    for (size_t i = 0; i < field_count(list); i++) {
        const Field item = field_at(list, i);
        named[field_choice(&item, 0, FIELD_WORDS("cpu", "memory"))] = true;
    }
}

static void read_oom_bump(const Reading *reading, const Field *entry, VpaPolicy *policy)
{
    const Field ratio = field_get(entry, "oomBumpUpRatio");
    const Field least = field_get(entry, "oomMinBumpUp");
    check_gate(reading, &ratio, "PerVPAConfig");
    check_gate(reading, &least, "PerVPAConfig");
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

static VpaPolicy read_policy(Reading *reading, const VpaSpec *vpa, const Field *entry)
{
    const Field name = field_require(entry, "containerName");
    const Field mode = field_get(entry, "mode");
    const Field least = field_get(entry, "minAllowed");
    const Field most = field_get(entry, "maxAllowed");
    const Field resources = field_get(entry, "controlledResources");
    const Field values = field_get(entry, "controlledValues");
    VpaPolicy policy = VPA_DEFAULT_POLICY;
    policy.container = field_string(&name, "*");
    if (!*policy.container) {
        field_expected(&name, "a container's name, or \"*\"");
    }
    policy.min_allowed = resource_list_read(reading, &least);
    policy.max_allowed = resource_list_read_ceilings(reading, &most);
    check_resolution(&least);
    check_resolution(&most);
    resource_list_check_at_most(&least, policy.min_allowed, policy.max_allowed, "maxAllowed");
    policy.requests_only = field_choice(&values, 0, FIELD_WORDS("RequestsAndLimits", "RequestsOnly")) == 1;
    if (field_present(&resources)) {
        read_resource_names(&resources, policy.controls);
    }
    policy.off = read_mode(&mode, 0, FIELD_WORDS("Auto", "Off")) == 1;
    if (policy.off && field_present(&values) && !policy.requests_only) {
        field_expected(&values, "no controlledValues under mode \"Off\"");
    }
    read_oom_bump(reading, entry, &policy);
    note_unknown_container(reading, policy.container);
    read_startup_boost(reading, entry);
    const Field aggregation[] = {field_get(entry, "memoryAggregationIntervalSeconds"),
                                 field_get(entry, "memoryAggregationIntervalCount")};
    for (size_t i = 0; i < G_N_ELEMENTS(aggregation); i++) {
        check_gate(reading, &aggregation[i], "PerVPAConfig");
        leave_out(reading, vpa, &aggregation[i],
                  "the recommender takes daily memory peaks, and keeps eight days");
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
        policies[i] = read_policy(reading, vpa, &entry);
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
    if (field_present(&updates) && !field_present(&mode)) {
        field_fail(&mode,
                   "missing, expected one in every updatePolicy; without a policy the mode is Recreate");
    }
    check_gate(reading, &quick, "PerVPAConfig");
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
    if (other && other->mode != VPA_OFF && vpa->mode != VPA_OFF) {
        spec_not_modelled(reading->spec, workload->name, reading->manifest->label,
                          "of several VPAs the first by name runs, while a cluster obeys the oldest");
    } else if (other) {
        spec_assume(reading->spec, "%s has several VPAs: VerticalPodAutoscaler/%s is left out.",
                    workload->name, workload->vpa == vpa ? other->name : vpa->name);
    }
}

static void read_recommenders(Reading *reading, const Field *fields, const VpaSpec *vpa)
{
    const Field list = field_get(fields, "recommenders");
    if (field_count(&list) > 1) {
        field_fail(&list, "has %zu entries, expected at most one", field_count(&list));
    } else if (field_count(&list) == 1) {
        const Field entry = field_at(&list, 0);
        if (!g_str_equal(field_required_string(&entry, "name"), "default")) {
            leave_out(reading, vpa, &list, "the default recommender runs in place of the named one");
        }
    }
}

static void read_vpa(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    const char *label = reading->manifest->label;
    schema_check_object(object, VPA, spec->kubernetes.minor);
    const Field fields = field_require(object, "spec");
    VpaSpec *vpa = spec_alloc(spec, VpaSpec, 1);
    vpa->name = spec_printf(spec, "%s", reading->manifest->name);
    read_updates(reading, &fields, vpa);
    read_policies(reading, &fields, vpa);
    read_recommenders(reading, &fields, vpa);
    read_startup_boost(reading, &fields);
    attach(reading, vpa);
    spec_assume(
        spec,
        "%s starts without history and with default flags. Its memory recommendations are only as good as "
        "app.memory.",
        label);
    if (vpa->mode == VPA_IN_PLACE) {
        spec_assume(spec, "%s has the VPA's feature gate for InPlace on; by default it is off.", label);
    }
}

static bool restarts_on_resize(const VpaSpec *vpa, const Value *container)
{
    const char *name = value_string(value_get(container, "name"));
    const VpaPolicy policy = vpa_policy(vpa, &(Container){.name = name ? name : ""});
    const Value *rules = value_get(container, "resizePolicy");
    for (size_t i = 0; i < value_count(rules); i++) {
        const char *resource = value_string(value_get(value_at(rules, i), "resourceName"));
        if (g_strcmp0(value_string(value_get(value_at(rules, i), "restartPolicy")), "RestartContainer") ==
                0 &&
            policy.controls[g_strcmp0(resource, "cpu") == 0 ? RESOURCE_CPU : RESOURCE_MEMORY]) {
            return true;
        }
    }
    return false;
}

static void check_resize_policies(Spec *spec, const Documents *documents, GError **error G_GNUC_UNUSED)
{
    for (size_t i = 0; i < spec->workload_count; i++) {
        const WorkloadSpec *workload = &spec->workloads[i];
        if (!workload->vpa || workload->vpa->mode < VPA_IN_PLACE_OR_RECREATE) {
            continue;
        }
        const LinkedWorkload *linked = documents->workloads->pdata[i];
        const Value *template =
            value_get(value_get(linked->manifest->template_owner->object, "spec"), "template");
        const Value *containers = value_get(value_get(template, "spec"), "containers");
        for (size_t n = 0; n < value_count(containers); n++) {
            if (restarts_on_resize(workload->vpa, value_at(containers, n))) {
                spec_not_modelled(spec, workload->name, "resizePolicy", "a resize restarts no container");
            }
        }
    }
}

static void check_pod_limit_ranges(Spec *spec, WorkloadSpec *workload, const Field *app G_GNUC_UNUSED)
{
    const NamespaceSpec *home = &spec->namespaces[workload->namespace_index];
    for (size_t i = 0; workload->vpa && workload->vpa->mode != VPA_OFF && i < home->limit_range_count; i++) {
        const LimitRangeItem *item = &home->limit_ranges[i];
        for (int kind = 0; item->per_pod && kind < VPA_RESOURCES; kind++) {
            if (item->min.of[kind] > 0 || item->max.of[kind] > 0) {
                spec_not_modelled(
                    spec, workload->name, "LimitRange of type Pod",
                    "a pod that the VPA sizes beyond it is refused, where the real VPA caps it");
            }
        }
    }
}

/* A setting that makes an updatePolicy gives it the mode that held without one, as the webhook needs a mode.
 */
static void set(Manifest *vpa, const char *path, const Field *setting)
{
    const bool had_policy = value_count(value_get(value_get(vpa->object, "spec"), "updatePolicy")) > 0;
    manifest_set(vpa, path, setting);
    const Value *policy = value_get(value_get(vpa->object, "spec"), "updatePolicy");
    if (!had_policy && value_count(policy) > 0 && !value_get(policy, "updateMode")) {
        g_autoptr(Value) recreate = value_new_string(field_origin(setting), "Recreate");
        Field mode = *setting;
        mode.value = recreate;
        manifest_set(vpa, "updatePolicy.updateMode", &mode);
    }
}

static const ManifestKind KINDS[] = {
    {.name = "VerticalPodAutoscaler",
     .api_version = "autoscaling.k8s.io/v1",
     .role = ROLE_AUTOSCALER,
     .read = read_vpa,
     .convert = old_version_convert,
     .target_key = "targetRef",
     .setting = "vpa",
     .set = set},
};

const AutoscalerInput VPA_INPUT = {.kinds = KINDS,
                                   .kind_count = G_N_ELEMENTS(KINDS),
                                   .read_documents = check_resize_policies,
                                   .read_app = check_pod_limit_ranges};
