#include "sim/input/manifests/priority_manifest.h"

#include "sim/input/document/schema.h"

enum {
    HIGHEST_USER_PRIORITY = 1000000000
};

/* Every cluster has these. */
static const PriorityClass BUILT_IN[] = {{.name = "system-node-critical", .value = 2000001000},
                                         {.name = "system-cluster-critical", .value = 2000000000}};

/* The name "" finds the global default. */
static const PriorityClass *find_class(const PriorityClass *classes, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (*name ? g_str_equal(classes[i].name, name) : classes[i].global_default) {
            return &classes[i];
        }
    }
    return NULL;
}

static bool read_never_preempts(const Field *owner, bool fallback)
{
    const Field policy = field_get(owner, "preemptionPolicy");
    return field_choice(&policy, fallback, FIELD_WORDS("PreemptLowerPriority", "Never")) == 1;
}

void priority_class_manifest_read(Reading *reading, const Field *object)
{
    Spec *spec = reading->spec;
    schema_check(object,
                 FIELDS(TEXT("apiVersion"), TEXT("kind"), OBJECT("metadata", SCHEMA_METADATA), WHOLE("value"),
                        FLAG("globalDefault"), TEXT("description"), TEXT("preemptionPolicy")),
                 spec->kubernetes.minor);
    const char *name = reading->manifest->name;
    if (find_class(BUILT_IN, G_N_ELEMENTS(BUILT_IN), name)) {
        return;
    }
    if (g_str_has_prefix(name, "system-")) {
        field_fail(object, "names that start with system- are reserved, expected another");
    }
    const Field value = field_get(object, "value");
    const Field global = field_get(object, "globalDefault");
    const PriorityClass class = {.name = spec_printf(spec, "%s", name),
                                 .value = (int32_t)field_integer(&value, 0, INT32_MIN, HIGHEST_USER_PRIORITY),
                                 .global_default = field_bool(&global, false),
                                 .never_preempts = read_never_preempts(object, false)};
    const PriorityClass *other = find_class(spec->priority_classes, spec->priority_class_count, "");
    if (class.global_default && other) {
        field_fail(&global, "PriorityClass/%s is the default already, expected only one", other->name);
    }
    spec->priority_classes[spec->priority_class_count++] = class;
}

void priority_manifest_resolve(Reading *reading, const Field *spec, PodTemplate *pod)
{
    const Field priority = field_get(spec, "priority");
    const Field class_name = field_get(spec, "priorityClassName");
    const char *name = field_string(&class_name, "");
    const PriorityClass *class = find_class(BUILT_IN, G_N_ELEMENTS(BUILT_IN), name);
    if (!class) {
        class = find_class(reading->spec->priority_classes, reading->spec->priority_class_count, name);
    }
    pod->priority = (int32_t)field_integer(&priority, class ? class->value : 0, INT32_MIN, INT32_MAX);
    pod->never_preempts = read_never_preempts(spec, class && class->never_preempts);
    if (class && pod->priority != class->value) {
        field_expected(&priority, "%d, the value of PriorityClass/%s", class->value, class->name);
    } else if (class && pod->never_preempts != class->never_preempts) {
        const Field policy = field_get(spec, "preemptionPolicy");
        field_expected(&policy, "that of PriorityClass/%s, or none", class->name);
    } else if (!class && *name && !field_present(&priority)) {
        spec_assume(reading->spec,
                    "%s has priority 0: its priorityClassName, %s, is not among the manifests.",
                    reading->manifest->label, name);
    }
}
