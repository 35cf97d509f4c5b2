/* A lesson after its steps have run: their results, and its texts with the stats filled in. It borrows the
 * lesson, which must outlive it. */
#pragma once

#include "sim/learn/expressions.h"
#include "sim/learn/lesson.h"

typedef struct {
    Spec *spec;
    Result *result;
    RunView view;
    char *text; /* NULL until it is told */
} ToldStep;

typedef struct {
    const Lesson *lesson;
    ToldStep *steps;         /* as many as the lesson has */
    char *takeaway;          /* or NULL */
    size_t right_choice;     /* of its guess */
    GPtrArray *false_claims; /* a message for each */
} Telling;

/* Runs each step. `options` may be NULL. The texts are left out, as they are true only of the lesson as it is
 * written. */
Telling *telling_run(const Lesson *lesson, const InputOptions *options, GError **error);

/* Runs the lesson as it is written, fills in its texts and tests its claims. */
Telling *telling_new(const Lesson *lesson, GError **error);
void telling_free(Telling *telling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Telling, telling_free)

/* The paragraphs of a text, which may be NULL, each on one line. */
GStrv telling_paragraphs(const char *text);

/* What a step changes, in one line, or NULL; and the command for a suggestion. For the caller to free. */
char *telling_changes(const LessonStep *step);
char *telling_command(const Lesson *lesson, const LessonTry *suggestion);
