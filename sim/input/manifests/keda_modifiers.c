#include "sim/input/manifests/keda_modifiers.h"

#include "sim/input/manifests/keda_scalers.h"

bool keda_modifiers_in_use(const Field *modifiers)
{
    field_allow_keys(modifiers, FIELD_WORDS("formula", "target", "activationTarget", "metricType"));
    bool any = false;
    for (size_t i = 0; i < field_key_count(modifiers); i++) {
        const Field field = field_at(modifiers, i);
        any |= field_present(&field) && g_strcmp0(value_string(field.value), "") != 0;
    }
    return any;
}

bool keda_modifiers_drop(const Value *trigger)
{
    const char *container = value_string(value_get(value_get(trigger, "metadata"), "containerName"));
    return keda_is_resource_trigger(trigger) && container && *container;
}

static void read_formula(Spec *spec, const Field *modifiers, const Field *list, KedaSpec *keda)
{
    g_autofree const char **names = g_new(const char *, keda->terms.count);
    for (size_t i = 0; i < keda->terms.count; i++) {
        const char *name =
            value_string(value_get(value_at(list->value, keda->terms.triggers[i].position), "name"));
        names[i] = name ? name : "";
    }
    const Field text = field_require(modifiers, "formula");
    KedaFormulaProblem problem;
    KedaFormula *formula = keda_formula_parse(field_string(&text, ""), names, keda->terms.count, &problem);
    if (formula) {
        keda->formula = spec_own(spec, formula, g_free);
    } else if (problem.unsupported) {
        keda->formula_problem = spec_printf(spec, "%s", problem.text);
    } else {
        field_fail(&text, "%s", problem.text);
    }
    g_free(problem.text);
}

static void make_composite(const Field *modifiers, KedaSpec *keda, KedaTrigger *trigger, HpaMetric *metric)
{
    const KedaTriggerList *terms = &keda->terms;
    *trigger = (KedaTrigger){.kind = KEDA_TRIGGER_EXTERNAL,
                             .position = terms->triggers[0].position,
                             .presumed = {.signal = SIGNAL_FORMULA, .scale = 1}};
    *metric = terms->metrics[0];
    for (size_t i = 0; i < terms->count; i++) {
        trigger->from_queue |= terms->triggers[i].from_queue;
        trigger->suggests_queue |= terms->triggers[i].suggests_queue;
    }
    keda_composite_read(modifiers, trigger, metric);
    const char *target = value_string(value_get(modifiers->value, "target"));
    keda->rules.fallback.inert =
        target ? !g_ascii_string_to_signed(target, 10, 1, INT64_MAX, NULL, NULL) : metric->target % 1000 != 0;
}

void keda_modifiers_read(Spec *spec, const Field *modifiers, const Field *list, KedaTriggerList *read,
                         KedaSpec *keda)
{
    KedaTriggerList *terms = &keda->terms;
    HpaMetric *of_terms = spec_alloc(spec, HpaMetric, read->count),
              *of_hpa = spec_alloc(spec, HpaMetric, read->count);
    *terms = (KedaTriggerList){.triggers = spec_alloc(spec, KedaTrigger, read->count), .metrics = of_terms};
    size_t kept = 0;
    for (size_t i = 0; i < read->count; i++) {
        if (read->triggers[i].kind != KEDA_TRIGGER_RESOURCE) {
            terms->triggers[terms->count] = read->triggers[i];
            of_terms[terms->count++] = read->metrics[i];
            if (terms->count == 1) {
                keda->composite = kept++;
            }
        } else if (keda_modifiers_drop(value_at(list->value, i))) {
            spec_assume(spec,
                        "KEDA leaves the %s trigger of container %s out of its HPA, as there is a formula.",
                        read->metrics[i].name, read->metrics[i].container);
        } else {
            read->triggers[kept] = read->triggers[i];
            of_hpa[kept++] = read->metrics[i];
        }
    }
    read->metrics = of_hpa;
    read->count = kept;
    read_formula(spec, modifiers, list, keda);
    if (terms->count == 0) {
        field_fail(modifiers, "has no trigger to read, expected one other than cpu and memory");
    } else {
        make_composite(modifiers, keda, &read->triggers[keda->composite], &of_hpa[keda->composite]);
    }
}
