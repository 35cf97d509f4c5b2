#include "models/traffic/requests/books.h"

void books_fail(Books *books, Request request, FailureKind kind, double now_s)
{
    if (request.caller != CALLER_WAITS) {
        books->inherited -= request.caller == CALLER_BEFORE_RUN;
    } else if (request.failures < books->service.retries) {
        request.failures++;
        request.entered_s = now_s;
        fifo_push(&books->again, &request);
    } else {
        books->totals.failed++;
        books->totals.failed_by[kind]++;
    }
}

void books_time_out(Books *books, Fifo *line, double now_s)
{
    books_fail(books, fifo_pop(line, &books->spare), FAILURE_TIMED_OUT, now_s);
    line->abandoned += books->service.serves_abandoned;
}
