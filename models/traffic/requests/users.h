/* A closed loop: users who each send a request, wait until it has ended either way, think, and send the next.
 */
#pragma once

#include "models/traffic/requests/heap.h"
#include "models/traffic/requests/source.h"

typedef struct {
    int64_t count, wanted;
    Heap thinking; /* by when each will send */
    UnitDist think;
    double think_s; /* the mean */
    Random random;
} Users;

void users_configure(Users *users, const ServerModel *model);

/* New users begin in the middle of thinking. Those that are too many leave when they would send next. */
void users_set_count(Users *users, int64_t count, double now_s);

/* The requests of so many users have ended. */
void users_think(Users *users, int64_t count, double now_s);

static inline double users_next_s(const Users *users)
{
    return heap_first_due(&users->thinking);
}

/* The first user has finished thinking. False if it leaves and does not send. */
bool users_take_next(Users *users);
