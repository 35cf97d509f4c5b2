/* What the playground's page can ask. The types are in assets/types.d.ts. */
#pragma once

#include "sim/serve/play.h"

typedef json_t *(*AnswerFunc)(const Play *play, const json_t *request, GError **error);

/* `Answer`: a run's verdict and playback, the controls, and the YAML and the command that repeat it. */
json_t *answer_run(const Play *play, const json_t *request, GError **error);

/* `Advice`: the same run's findings, with fixes that have been tried. It takes further runs, so the page asks
 * once a control has come to rest. */
json_t *answer_advice(const Play *play, const json_t *request, GError **error);

/* What `explain --at` says of the request's `at_s`. */
json_t *answer_moment(const Play *play, const json_t *request, GError **error);
