#include "sim/learn/lesson_page.h"

#include "sim/learn/figure_runs.h"
#include "sim/output/formats/html.h"
#include "sim/output/page/page_script.h"

static void put_text(GString *page, const char *text)
{
    g_auto(GStrv) paragraphs = telling_paragraphs(text);
    for (char **paragraph = paragraphs; *paragraph; paragraph++) {
        g_string_append(page, "<p>");
        html_sentence(page, *paragraph);
        g_string_append(page, "</p>\n");
    }
}

static void put_step(GString *page, const Telling *telling, size_t index)
{
    const LessonStep *step = &telling->lesson->steps[index];
    g_autofree char *changes = telling_changes(step);
    html_printf(page, "<section class=\"step\">\n<h2>%zu. %s</h2>\n", index + 1, step->title);
    put_text(page, telling->steps[index].text);
    if (changes) {
        html_printf(page, "<details><summary>What this step changes</summary><code>%s</code></details>\n",
                    changes);
    }
    g_string_append(page, "</section>\n");
}

static void put_ending(GString *page, const Telling *telling, const IndexEntry *next)
{
    const Lesson *lesson = telling->lesson;
    g_string_append(page, "<section id=\"ending\">\n");
    if (telling->takeaway) {
        html_element(page, "h2", NULL, "What to remember");
        put_text(page, telling->takeaway);
    }
    if (lesson->try_count > 0) {
        g_string_append(page, "<details><summary>More to try, in a terminal</summary>\n");
    }
    for (size_t i = 0; i < lesson->try_count; i++) {
        put_text(page, lesson->tries[i].text);
        if (value_count(lesson->tries[i].settings) > 0) {
            g_autofree char *command = telling_command(lesson, &lesson->tries[i]);
            html_element(page, "pre", NULL, command);
        }
    }
    g_string_append(page, lesson->try_count > 0 ? "</details>\n" : "");
    if (next) {
        g_string_append(page, "<p class=\"onward\">Next lesson: ");
        lesson_index_append_link(page, next);
        g_string_append(page, "</p>\n");
    }
    g_string_append(page, "</section>\n");
}

static json_t *json_of_guess(const Telling *telling)
{
    const Guess *guess = &telling->lesson->guess;
    if (!guess->question) {
        return json_null();
    }
    json_t *choices = json_array();
    for (size_t i = 0; i < value_count(guess->choices); i++) {
        json_array_append_new(choices, json_of_value(value_get(value_at(guess->choices, i), "text")));
    }
    return json_pack("{so so sI}", "question", json_text(guess->question), "choices", choices, "right",
                     (json_int_t)telling->right_choice);
}

GString *lesson_page(const Telling *telling, const LessonSite *site, GError **error)
{
    const Lesson *lesson = telling->lesson;
    json_t *steps = figure_runs_json(telling, error);
    if (!steps) {
        return NULL;
    }
    GString *page = g_string_new(NULL);
    html_begin(page, lesson->title, FIELD_WORDS("charts.css", "player.css", "lesson.css"));
    g_string_append(page, "<div id=\"story\">\n<nav aria-label=\"Site\"><a href=\"" LESSON_INDEX_FILE
                          "\">All lessons</a></nav>\n");
    html_element(page, "h1", NULL, lesson->title);
    html_element(page, "p", "question", lesson->question);
    g_string_append(page, "<section id=\"intro\">\n");
    put_text(page, lesson->intro);
    html_printf(page, "<details><summary>The manifests</summary><pre>%s</pre></details>\n</section>\n",
                lesson->yaml);
    for (size_t i = 0; i < lesson->step_count; i++) {
        put_step(page, telling, i);
    }
    put_ending(page, telling, lesson_index_next(site->index, lesson));
    g_string_append(
        page, "</div>\n<noscript><p>The pictures and controls need JavaScript.</p></noscript>\n</main>\n");
    page_script_append(page, "lesson.js",
                       json_pack("{so so so so so}", "name", json_text(lesson->name), "playground",
                                 json_text(site->served ? PLAYGROUND_FILE : NULL), "terms",
                                 lesson->terms ? json_of_value(lesson->terms) : json_object(), "guess",
                                 json_of_guess(telling), "steps", steps));
    html_end(page);
    return page;
}
