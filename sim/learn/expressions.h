/* The placeholders and claims of a lesson: Lua expressions over its runs, in a sandbox of their own.
 *
 * A value that does not exist is nil, and a mistyped name is an error. Errors name the lesson's line. */
#pragma once

#include "sim/input/document/value.h"
#include "sim/output/common/panels.h"

typedef struct Expressions Expressions;

Expressions *expressions_new(Origin lesson, GError **error);
void expressions_free(Expressions *expressions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expressions, expressions_free)

/* Lets expressions reach a run as `run`, and also by `name` unless that is NULL. The run must stay alive,
 * and have its findings, events, timelines and episodes. */
bool expressions_bind(Expressions *expressions, const char *name, const RunView *run, Origin origin,
                      GError **error);

/* The string `text` with its placeholders filled in, for the caller to free. */
char *expressions_fill(Expressions *expressions, const Value *text, GError **error);

bool expressions_test(Expressions *expressions, const Value *claim, bool *holds, GError **error);
