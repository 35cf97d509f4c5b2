/* The files that the inputs were read from, so that no result is written over one. */
#pragma once

#include "sim/input/inputs.h"

/* A set of interned paths, as they were opened: the scenario, each file that gave an object, and each trace,
 * those of policies and events too. It may also hold names that are no files, such as "--set". `options` are
 * those that `inputs` were loaded with. */
GHashTable *opened_files_new(const Inputs *inputs, const InputOptions *options);

/* Adds the files behind another value, such as the values of --vary. */
void opened_files_add(GHashTable *files, const Value *value);
