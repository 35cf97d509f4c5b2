#include "sim/learn/lesson_page.h"

#include "sim/learn/run_table.h"
#include "sim/output/common/waterfall.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/html.h"
#include "sim/output/run/chart.h"
#include "sim/output/run/run_output.h"

enum {
    CHART_WIDTH = 100
};

char *lesson_page_file(const Lesson *lesson)
{
    return g_strconcat(lesson->name, ".html", NULL);
}

static void put_link(GString *page, const Lesson *lesson)
{
    g_autofree char *file = lesson_page_file(lesson);
    g_autofree char *address = g_uri_escape_string(file, NULL, FALSE);
    html_printf(page, "<a href=\"%s\">%s</a>", address, lesson->title);
}

GString *lesson_page_index(const GPtrArray *lessons)
{
    GString *page = g_string_new(NULL);
    html_begin(page, "Lessons in Kubernetes autoscaling");
    html_element(page, "h1", NULL, "Lessons in Kubernetes autoscaling");
    html_element(page, "p", NULL,
                 "Every chart and result comes from a simulation by hpasim " HPASIM_VERSION ".");
    g_string_append(page, "<ol>\n");
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = lessons->pdata[i];
        g_string_append(page, "<li><p>");
        put_link(page, lesson);
        html_printf(page, "<br>%s</p></li>\n", lesson->question);
    }
    g_string_append(page, "</ol>\n");
    html_end(page);
    return page;
}

static void put_sentence(GString *page, const char *tag, const char *text)
{
    html_printf(page, "<%s>", tag);
    html_sentence(page, text);
    html_printf(page, "</%s>\n", tag);
}

static void put_text(GString *page, const char *text)
{
    g_auto(GStrv) paragraphs = telling_paragraphs(text);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        put_sentence(page, "p", *paragraph);
    }
}

static bool put_chart(GString *page, const char *title, const RunView *run, GError **error)
{
    if (!gnuplot_is_installed()) {
        g_autoptr(GString) text = g_string_new(NULL);
        chart_draw(&(Screen){.text = text, .style.width = CHART_WIDTH}, run->result, run->workload,
                   CHART_TALL);
        html_element(page, "pre", NULL, text->str);
        return true;
    }
    g_autoptr(Plot) plot = plot_of_result(run->result);
    g_free(plot->title); /* the verdict, which points to findings that the page does not have */
    plot->title = g_strdup(title);
    g_autofree char *script = plot_script(plot, PLOT_SVG);
    g_autoptr(GString) svg = gnuplot_draw(script, error);
    if (!svg) {
        return false;
    }
    /* As an image, since the ids in several inline pictures would clash. */
    g_autofree char *encoded = g_base64_encode((const guchar *)svg->str, svg->len);
    html_printf(page,
                "<p><img style=\"max-width:100%%\" alt=\"Load, pods and latency of %s over time\" "
                "src=\"data:image/svg+xml;base64,%s\"></p>\n",
                run->workload->name, encoded);
    return true;
}

static bool put_step(GString *page, const Telling *telling, size_t index, GError **error)
{
    const LessonStep *step = &telling->lesson->steps[index];
    const ToldStep *told = &telling->steps[index];
    g_autofree char *changes = telling_changes(step);
    html_printf(page, "<h2>%zu. %s</h2>\n", index + 1, step->title);
    if (changes) {
        html_printf(page, "<p><code>%s</code></p>\n", changes);
    }
    put_text(page, told->text);
    if (step->waterfall && run_worst_lag(&told->view)) {
        g_autoptr(GString) bars = g_string_new(NULL);
        waterfall_draw(&(Screen){.text = bars, .style.width = CHART_WIDTH}, run_worst_lag(&told->view));
        html_element(page, "pre", NULL, bars->str);
    }
    if (step->chart && !put_chart(page, step->title, &told->view, error)) {
        return false;
    }
    g_string_append(page, "<details><summary>What this run assumes</summary><ul>\n");
    for (guint i = 0; i < told->result->assumptions->len; i++) {
        put_sentence(page, "li", told->result->assumptions->pdata[i]);
    }
    g_string_append(page, "</ul></details>\n");
    return true;
}

static void put_ending(GString *page, const Telling *telling, const Lesson *next)
{
    const Lesson *lesson = telling->lesson;
    if (telling->takeaway) {
        html_element(page, "h2", NULL, "What to remember");
        put_text(page, telling->takeaway);
    }
    if (lesson->try_count > 0) {
        html_element(page, "h2", NULL, "Try it yourself");
    }
    for (size_t i = 0; i < lesson->try_count; i++) {
        put_text(page, lesson->tries[i].text);
        if (value_count(lesson->tries[i].settings) > 0) {
            g_autofree char *command = telling_command(lesson, &lesson->tries[i]);
            html_element(page, "pre", NULL, command);
        }
    }
    g_string_append(page, "<nav><p><a href=\"" LESSON_INDEX_FILE "\">All lessons</a>");
    if (next) {
        g_string_append(page, " &middot; Next: ");
        put_link(page, next);
    }
    g_string_append(page, "</p></nav>\n");
}

GString *lesson_page(const Telling *telling, const Lesson *next, GError **error)
{
    const Lesson *lesson = telling->lesson;
    g_autoptr(GString) page = g_string_new(NULL);
    html_begin(page, lesson->title);
    html_element(page, "h1", NULL, lesson->title);
    html_printf(page, "<p><strong>%s</strong></p>\n", lesson->question);
    put_text(page, lesson->intro);
    html_printf(page, "<details><summary>The manifests</summary><pre>%s</pre></details>\n", lesson->yaml);
    for (size_t i = 0; i < lesson->step_count; i++) {
        if (!put_step(page, telling, i, error)) {
            return NULL;
        }
    }
    put_ending(page, telling, next);
    html_end(page);
    return g_steal_pointer(&page);
}
