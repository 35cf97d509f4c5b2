/* The file is the body of a request, handed to the playground's answers without a socket. With `at_s` it asks
 * for a moment, and else for a run. */
#include "sim/serve/answers.h"
#include "test/fuzz/short_run.h"

enum {
    MOST_FOLLOWED = 50000
};

/* The server ends such a run from outside. */
static bool is_slow(const Play *play)
{
    return run_choose_engine(play->spec, play->engine) == TRAFFIC_REQUESTS &&
           short_run_requests(play->spec) > MOST_FOLLOWED;
}

bool fuzz_one(const FuzzInput *input)
{
    const Options options = {
        .inputs = {.files = (char *[]){"shop.yaml", "mailer.yaml", "thumbs.yaml", "wiki.yaml", NULL},
                   .load = "curve.step { from = 0.5, to = 20, at = 30 }",
                   .duration = "2m"},
        .engine = ENGINE_FLOW,
        .seed = 1};
    const Site site = {.options = &options, .files = options.inputs.files};
    g_autoptr(json_t) request = json_loads(input->bytes, JSON_REJECT_DUPLICATES, NULL);
    if (!json_is_object(request)) {
        return false;
    }
    g_autoptr(GError) error = NULL;
    g_auto(Play) play = {0};
    const bool opened = play_open(&play, &site, request, &(Unpacked){0}, &error);
    if (!fuzz_verdict(opened, error) || is_slow(&play)) {
        return opened;
    }
    const AnswerFunc ask = json_object_get(request, "at_s") ? answer_moment : answer_run;
    g_autoptr(json_t) answer = ask(&play, request, &error);
    if (answer && ask == answer_run) {
        /* Jansson drops, without a word, whatever holds a number that is not finite. */
        g_assert_cmpuint(json_array_size(json_object_get(answer, "controls")), >=, 2);
        g_assert_cmpuint(json_array_size(json_object_get(json_object_get(answer, "playback"), "charts")), >=,
                         4);
    }
    return fuzz_verdict(answer, error);
}
