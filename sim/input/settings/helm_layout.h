/* Where the fields of a workload and its HPA stand among the values of a chart that `helm create` began. */
#pragma once

#include "sim/input/manifests/manifest.h"

/* A new map of the leaves of an object's `spec`, by JSON pointer. Containers and resource metrics go by their
 * names in it, and any other list is one leaf. */
Value *helm_layout_fields(const Manifest *manifest);

/* The JSON pointer into the values for one of those fields, for the caller to free; or NULL. `usual` is
 * cleared for a key that many charts add, but `helm create` does not. */
char *helm_layout_key(const Manifest *manifest, const char *field, bool *usual);

/* Borrows `value`. NULL puts a null, with which Helm removes a key. */
void helm_layout_put(Value *values, const char *key, const Value *value);

/* A JSON pointer as keys joined by dots, for the caller to free. */
char *helm_layout_words(const char *pointer);
