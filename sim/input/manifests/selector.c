#include "sim/input/manifests/selector.h"

static const char *label_of(const PodTemplate *pod, const char *key)
{
    return labels_value(pod->labels, pod->label_count, key);
}

static bool label_holds(const Field *label, const PodTemplate *pod)
{
    return g_strcmp0(field_string(label, NULL), label_of(pod, label->key)) == 0;
}

static bool expression_holds(const Field *expression, const PodTemplate *pod)
{
    enum {
        IN,
        NOT_IN,
        EXISTS,
        DOES_NOT_EXIST
    };
    const Field key = field_require(expression, "key");
    const Field operation = field_require(expression, "operator");
    const Field values = field_get(expression, "values");
    const int chosen = field_choice(&operation, IN, FIELD_WORDS("In", "NotIn", "Exists", "DoesNotExist"));
    const bool takes_values = chosen == IN || chosen == NOT_IN;
    if (takes_values != (field_count(&values) > 0)) {
        field_fail(&values, "expected %s for the operator %s", takes_values ? "at least one" : "none",
                   field_string(&operation, ""));
    }
    const char *label = label_of(pod, field_string(&key, ""));
    bool listed = false;
    for (size_t i = 0; label && i < value_count(values.value); i++) {
        listed = listed || g_strcmp0(label, value_string(value_at(values.value, i))) == 0;
    }
    const bool holds = takes_values ? listed : label != NULL;
    return chosen == IN || chosen == EXISTS ? holds : !holds;
}

bool selector_matches(const Field *selector, const PodTemplate *pod)
{
    const Field labels = field_get(selector, "matchLabels");
    const Field expressions = field_get(selector, "matchExpressions");
    bool matches = field_present(selector);
    for (size_t i = 0; i < field_key_count(&labels); i++) {
        const Field label = field_at(&labels, i);
        matches = matches && label_holds(&label, pod);
    }
    for (size_t i = 0; i < field_count(&expressions); i++) {
        const Field expression = field_at(&expressions, i);
        matches = expression_holds(&expression, pod) && matches; /* so that each is validated */
    }
    return matches;
}

void selector_check_own(const Field *selector, const PodTemplate *pod)
{
    const Field labels = field_get(selector, "matchLabels");
    const Field expressions = field_get(selector, "matchExpressions");
    if (field_key_count(&labels) + field_count(&expressions) == 0) {
        field_fail(selector, "empty, expected matchLabels or matchExpressions");
    }
    for (size_t i = 0; i < field_key_count(&labels); i++) {
        const Field label = field_at(&labels, i);
        if (!label_holds(&label, pod)) {
            field_fail(&label,
                       "does not match the template, expected the same in spec.template.metadata.labels");
        }
    }
    for (size_t i = 0; i < field_count(&expressions); i++) {
        const Field expression = field_at(&expressions, i);
        if (!expression_holds(&expression, pod)) {
            field_fail(&expression,
                       "does not match the template, expected spec.template.metadata.labels to meet it");
        }
    }
}
