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

void selector_check_own_labels(const Field *labels, const PodTemplate *pod)
{
    for (size_t i = 0; i < field_key_count(labels); i++) {
        const Field label = field_at(labels, i);
        if (!label_holds(&label, pod)) {
            field_fail(&label,
                       "does not match the template, expected the same in spec.template.metadata.labels");
        }
    }
}

void selector_check_own(const Field *selector, const PodTemplate *pod)
{
    const Field labels = field_get(selector, "matchLabels");
    const Field expressions = field_get(selector, "matchExpressions");
    if (field_key_count(&labels) + field_count(&expressions) == 0) {
        field_fail(selector, "empty, expected matchLabels or matchExpressions");
    }
    selector_check_own_labels(&labels, pod);
    for (size_t i = 0; i < field_count(&expressions); i++) {
        const Field expression = field_at(&expressions, i);
        if (!expression_holds(&expression, pod)) {
            field_fail(&expression,
                       "does not match the template, expected spec.template.metadata.labels to meet it");
        }
    }
}

Requirement selector_read_requirement(Spec *spec, const Field *field, LabelOperator last)
{
    const char *words[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte", NULL};
    words[last + 1] = NULL;
    const Field op = field_require(field, "operator");
    const Field list = field_get(field, "values");
    const size_t count = field_count(&list);
    const char **values = spec_alloc(spec, const char *, count + 1);
    Requirement requirement = {field_required_string(field, "key"),
                               (LabelOperator)field_choice(&op, OPERATOR_EXISTS, words), .values = values};
    for (size_t i = 0; i < count; i++) {
        const Field value = field_at(&list, i);
        values[i] = field_string(&value, "");
    }
    if (requirement.op >= OPERATOR_GT) {
        if (count != 1 || !g_ascii_string_to_signed(values[0], 10, G_MININT64 + 1, G_MAXINT64 - 1,
                                                    &requirement.bound, NULL)) {
            field_expected(&list, "one whole number, such as [\"4\"]");
        }
    } else if (last == OPERATOR_LTE ? requirement.op == OPERATOR_IN && count == 0
                                    : (requirement.op <= OPERATOR_NOT_IN) != (count > 0)) {
        /* Karpenter checks less than the API server does. */
        field_expected(&list, count > 0 ? "no value for this operator" : "at least one value");
    }
    return requirement;
}

Requirement selector_requirement_of(Spec *spec, Label label, LabelOperator op)
{
    const char **values = spec_alloc(spec, const char *, 2);
    values[0] = label.value;
    return (Requirement){label.key, op, .values = values};
}

void selector_read(Spec *spec, const Field *selector, GArray *requirements)
{
    field_allow_keys(selector, FIELD_WORDS("matchLabels", "matchExpressions"));
    const Field labels = field_get(selector, "matchLabels");
    const Field expressions = field_get(selector, "matchExpressions");
    for (size_t i = 0; i < field_key_count(&labels); i++) {
        const Field label = field_at(&labels, i);
        const Requirement requirement =
            selector_requirement_of(spec, (Label){label.key, field_string(&label, "")}, OPERATOR_IN);
        g_array_append_val(requirements, requirement);
    }
    for (size_t i = 0; i < field_count(&expressions); i++) {
        const Field expression = field_at(&expressions, i);
        field_allow_keys(&expression, FIELD_WORDS("key", "operator", "values"));
        const Requirement requirement = selector_read_requirement(spec, &expression, OPERATOR_DOES_NOT_EXIST);
        g_array_append_val(requirements, requirement);
    }
}
