#include "sim/input/document/remarks.h"

#include <string.h>

enum {
    MOST_NAMED = 3
};

typedef struct {
    const char *text;
    GPtrArray *subjects;
} Remark;

struct Remarks {
    GArray *list;
};

static void remark_clear(void *data)
{
    g_ptr_array_unref(((Remark *)data)->subjects);
}

Remarks *remarks_new(void)
{
    Remarks *remarks = g_new(Remarks, 1);
    remarks->list = g_array_new(FALSE, FALSE, sizeof(Remark));
    g_array_set_clear_func(remarks->list, remark_clear);
    return remarks;
}

void remarks_free(Remarks *remarks)
{
    g_array_unref(remarks->list);
    g_free(remarks);
}

static Remark *remark_at(const Remarks *remarks, guint index)
{
    return &g_array_index(remarks->list, Remark, index);
}

void remarks_add(Remarks *remarks, const char *subject, const char *text)
{
    guint index = 0;
    while (index < remarks->list->len && strcmp(remark_at(remarks, index)->text, text) != 0) {
        index++;
    }
    if (index == remarks->list->len) {
        const Remark remark = {text, g_ptr_array_new()};
        g_array_append_val(remarks->list, remark);
    }
    g_ptr_array_add(remark_at(remarks, index)->subjects, (char *)subject);
}

static bool same_subjects(const Remark *a, const Remark *b)
{
    return a->subjects->len == b->subjects->len &&
           memcmp(a->subjects->pdata, b->subjects->pdata, a->subjects->len * sizeof(char *)) == 0;
}

static void append_subjects(GString *line, const GPtrArray *subjects)
{
    const guint named = subjects->len > MOST_NAMED ? MOST_NAMED - 1 : subjects->len;
    for (guint i = 0; i < named; i++) {
        g_string_append(line, i == 0 ? "" : i + 1 == subjects->len ? " and " : ", ");
        g_string_append(line, subjects->pdata[i]);
    }
    if (named < subjects->len) {
        g_string_append_printf(line, " and %u more", subjects->len - named);
    }
}

void remarks_assume(const Remarks *remarks, Spec *spec, AssumptionWeight weight, const char *lead)
{
    g_autofree bool *said = g_new0(bool, remarks->list->len);
    for (guint i = 0; i < remarks->list->len; i++) {
        if (said[i]) {
            continue;
        }
        g_autoptr(GString) line = g_string_new(NULL);
        append_subjects(line, remark_at(remarks, i)->subjects);
        for (guint j = i; j < remarks->list->len; j++) {
            if (same_subjects(remark_at(remarks, i), remark_at(remarks, j))) {
                g_string_append_printf(line, "%s%s%s", j == i ? ": " : ", ", j == i ? lead : "",
                                       remark_at(remarks, j)->text);
                said[j] = true;
            }
        }
        spec_assume_weighted(spec, weight, "%s.", line->str);
    }
}
