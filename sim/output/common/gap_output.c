#include "sim/output/common/gap_output.h"

#include "sim/spec/shell.h"

enum {
    LISTED_MOST = 4
};

json_t *json_of_gaps(const GArray *gaps)
{
    json_t *array = json_array();
    for (guint i = 0; i < gaps->len; i++) {
        const Unmodelled *gap = &g_array_index(gaps, Unmodelled, i);
        json_array_append_new(array,
                              json_pack("{so so so}", "workload", json_text(gap->workload), "what",
                                        json_text(gap->what), "consequence", json_text(gap->consequence)));
    }
    return array;
}

void gaps_append_summary(GString *text, const GArray *gaps)
{
    if (gaps->len == 0) {
        return;
    }
    const Unmodelled *first = &g_array_index(gaps, Unmodelled, 0);
    g_string_append_printf(
        text, "%s%s has no verdict, because this is not modelled: %s (%s). To accept that, add --ignore",
        text->len > 0 ? " " : "", first->workload, first->what, first->consequence);
    shell_append_word(text, first->what);
    g_string_append_c(text, '.');
    if (gaps->len > 1) {
        g_string_append_printf(text, " It is one of %u gaps.", gaps->len);
    }
}

void gaps_draw(Screen *screen, const GArray *gaps)
{
    if (gaps->len < 2) {
        return;
    }
    const guint shown = screen->style.full ? gaps->len : MIN(gaps->len, LISTED_MOST);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < shown; i++) {
        const Unmodelled *gap = &g_array_index(gaps, Unmodelled, i);
        g_ptr_array_add(lines, g_strdup_printf("%s: %s (%s)", gap->workload, gap->what, gap->consequence));
    }
    if (shown < gaps->len) {
        g_ptr_array_add(lines, g_strdup_printf("and %u more, which --json lists", gaps->len - shown));
    }
    screen_list(screen, "Not modelled", STYLE_WARNING, lines);
}

static char *no_answer_text(const Spec *spec)
{
    GString *text = g_string_new("Nothing was searched.");
    gaps_append_summary(text, spec->not_modelled);
    if (spec->withheld_set_aside) {
        g_string_append(text, " A bound on a total, or a varied setting, reaches what is not modelled.");
        return g_string_free(text, FALSE);
    }
    for (size_t i = 0; i < spec->workload_count; i++) {
        if (gaps_allow_answer(spec, &spec->workloads[i])) {
            g_string_append(text, " For another workload, add --workload");
            shell_append_word(text, spec->workloads[i].name);
            g_string_append_c(text, '.');
            break;
        }
    }
    return g_string_free(text, FALSE);
}

void gaps_draw_no_answer(Screen *screen, const Spec *spec)
{
    g_autofree char *text = no_answer_text(spec);
    screen_verdict(screen, STYLE_WARNING, VERDICT_UNKNOWN, text);
    gaps_draw(screen, spec->not_modelled);
}

json_t *json_of_no_answer(const char *format, const Spec *spec)
{
    g_autofree char *text = no_answer_text(spec);
    json_t *object = json_document(format);
    json_put(object, "kubernetes", json_sprintf("1.%d", spec->kubernetes.minor));
    json_put(object, "headline", json_text(text));
    json_put(object, "not_modelled", json_of_gaps(spec->not_modelled));
    json_put(object, "assumptions", json_sentences(spec->assumptions));
    return object;
}
