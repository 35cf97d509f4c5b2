/* A lesson: a question, inputs, and steps that each run them under some settings (docs/lessons.md).
 *
 * It is immutable once loaded, and all its texts live as long as it does. */
#pragma once

#include "sim/input/inputs.h"
#include "sim/learn/figure.h"

enum {
    LESSON_SEED = 1
};

typedef struct {
    const char *title;
    const char *name;     /* by which expressions reach its run, or NULL */
    const char *workload; /* NULL: the first */
    const Value *text;    /* a string with placeholders */
    const Value *claims;  /* a list of expressions, or NULL */
    bool chart, waterfall;
    Policy policy; /* for inputs_resolve */
    Figure figure;
} LessonStep;

/* Asked on the page before the first step. The runs decide which choice is right. */
typedef struct {
    const char *question; /* NULL if the lesson has none */
    const Value *choices; /* a list of maps, each with a `text` and a claim under `when` */
} Guess;

typedef struct {
    const char *text;
    const Value *settings; /* a list of "PATH=VALUE" */
} LessonTry;

typedef struct {
    char *name; /* "lag" for lessons/01-lag.lua */
    char *path; /* of a trainer's file; NULL if it is built in */
    const char *title, *question;
    const char *intro;     /* or NULL */
    const char *yaml;      /* the manifests as written */
    const Value *takeaway; /* a string with placeholders, or NULL */
    const Value *terms;    /* a map of words to their meanings, or NULL */
    Guess guess;
    LessonStep *steps;
    size_t step_count;
    LessonTry *tries;
    size_t try_count;
    const Value *document, *objects, *scenario;
} Lesson;

/* The built-in lessons, in order: an array that owns its Lessons. */
GPtrArray *lessons_built_in(GError **error);

/* Their names, for the caller to free. */
GStrv lesson_names(void);

/* A built-in lesson by its name or its number in the list, or the file `name` if that ends in .lua. */
Lesson *lesson_load(const char *name, GError **error);
void lesson_free(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_free)

/* The lesson's manifests and scenario, without any step's policy. `options` may be NULL, and its `files` are
 * not read. The inputs do not depend on the lesson staying alive. */
Inputs *lesson_inputs(const Lesson *lesson, const InputOptions *options, GError **error);
