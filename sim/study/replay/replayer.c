#include "sim/study/replay/replayer.h"

#include <math.h>

#include "sim/input/inputs.h"

/* The real programs round what they report, and some keep sums in single precision. */
#define SAME_SHARE 0.002
#define SAME_AMOUNT 0.001

const Replayer *replayer_for(const Value *header)
{
    static const Replayer *const REPLAYERS[] = {&KEDA_REPLAYER, &KNATIVE_REPLAYER, &VPA_REPLAYER};
    for (size_t i = 0; i < G_N_ELEMENTS(REPLAYERS); i++) {
        if (REPLAYERS[i]->open &&
            g_strcmp0(value_string(value_get(header, "format")), REPLAYERS[i]->format) == 0) {
            return REPLAYERS[i];
        }
    }
    return NULL;
}

Spec *replayer_read_spec(const Field *header, const json_t *other)
{
    const Field manifest = field_require(header, "manifest");
    if (!field_ok(header)) {
        return NULL;
    }
    const Origin origin = field_origin(header);
    g_autoptr(Value) scenario = value_new_map(origin);
    g_autoptr(Value) objects = value_new_list(origin);
    value_append(objects, value_ref(manifest.value));
    value_append(objects, json_to_value(other, origin));
    g_autoptr(Inputs) inputs =
        inputs_from_values(&(InputValues){scenario, objects, "."}, &(InputOptions){0}, header->error);
    return inputs ? inputs_resolve(inputs, NULL, header->error) : NULL;
}

static bool is_same_number(double one, double other)
{
    return fabs(one - other) <= fmax(SAME_SHARE * fmax(fabs(one), fabs(other)), SAME_AMOUNT);
}

/* Leaves `path` at the first place where they differ. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than an answer */
static bool agrees(const Value *answer, const Value *observed, GString *path)
{
    const ValueKind kind = value_kind(answer);
    if (kind != value_kind(observed) ||
        (kind == VALUE_LIST && value_count(answer) != value_count(observed))) {
        return false;
    }
    if (kind != VALUE_MAP && kind != VALUE_LIST) {
        return kind == VALUE_NUMBER ? is_same_number(value_number(answer), value_number(observed))
                                    : value_equal(answer, observed);
    }
    const size_t length = path->len;
    for (size_t i = 0; i < value_count(answer); i++) {
        const Value *real =
            kind == VALUE_MAP ? value_get(observed, value_key_at(answer, i)) : value_at(observed, i);
        if (kind == VALUE_MAP) {
            g_string_append_printf(path, ".%s", value_key_at(answer, i));
        } else {
            g_string_append_printf(path, "[%zu]", i);
        }
        if (real && !agrees(value_at(answer, i), real, path)) {
            return false;
        }
        g_string_truncate(path, length);
    }
    return true;
}

static void compare(const json_t *answer, const Value *observed, GPtrArray *differences)
{
    g_autoptr(Value) own = json_to_value(answer, value_origin(observed));
    g_autoptr(GString) path = g_string_new("observed");
    if (!agrees(own, observed, path)) {
        g_autofree char *place = origin_text(value_origin(observed));
        g_ptr_array_add(differences, g_strdup_printf("%s: the answer differs from %s", place, path->str));
    }
}

bool replayer_run(const Replayer *replayer, const Value *header, JsonLines *steps, GString *answers,
                  GPtrArray *differences, size_t *compared, GError **error)
{
    GError *mistake = NULL;
    const Field head = field_root(header, NULL, &mistake);
    void *state = replayer->open(&head);
    size_t count = 0;
    for (; !mistake; count++) {
        g_autoptr(Value) value = json_lines_next(steps, &mistake);
        const Field line = field_root(value, NULL, &mistake);
        g_autoptr(json_t) answer = value ? replayer->step(state, &line) : NULL;
        if (!answer) {
            break;
        }
        g_autofree char *text = json_dumps(answer, JSON_REAL_PRECISION(12));
        g_string_append_printf(answers, "%s\n", text);
        if (value_kind(value_get(value, "observed")) != VALUE_NULL) {
            ++*compared;
            compare(answer, value_get(value, "observed"), differences);
        }
    }
    if (state) {
        replayer->close(state);
    }
    if (count == 0 && !mistake) {
        field_fail(&head, "no steps, expected a line for each after this header");
    }
    if (mistake) {
        g_propagate_error(error, mistake);
    }
    return !mistake;
}
