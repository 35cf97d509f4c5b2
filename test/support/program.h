/* The built program, run as a user runs it, in a scratch folder. */
#pragma once

#include "sim/input/document/json.h"
#include "test/support/scratch.h"

typedef struct {
    int status;
    char *out, *err;
} Ran;

void ran_clear(Ran *ran);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ran, ran_clear)

typedef struct {
    const char *input; /* a file for standard input; else it is empty */
    int output_fd;     /* for standard output, and closed; 0: it is captured */
    const char *path;  /* in place of PATH */
} Surroundings;

/* `arguments` are split as a shell would. The test fails unless the program exits with `status`. */
Ran program_run(Scratch *scratch, int status, const char *arguments);
Ran program_run_in(Scratch *scratch, Surroundings surroundings, int status, const char *arguments);

/* Its standard output with --json. */
json_t *program_json(Scratch *scratch, int status, const char *arguments);

/* What lies at a path such as "workloads.web.cost" or "candidates.0.name"; the test fails if nothing does. */
json_t *json_at(json_t *json, const char *path);
double json_number_at(json_t *json, const char *path);

/* A file of the scratch folder, for the caller to free. */
char *program_file(Scratch *scratch, const char *name);

/* Writes a Deployment, each of whose pods requests and is limited to one core, and its HPA at 50%. */
void program_write_app(Scratch *scratch, const char *file, const char *name, int min_replicas,
                       int max_replicas);

/* A new folder with such an app, named web. */
Scratch *scratch_with_app(const char *file, int min_replicas, int max_replicas);

#define assert_says(text, words) cr_assert(strstr(text, words), "expected \"%s\" in:\n%s", words, text)
