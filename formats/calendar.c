#include "formats/calendar.h"

struct time_text time_text(time_t time)
{
    struct time_text text = {""};
    strftime(text.text, sizeof text.text, "%FT%TZ", gmtime_r(&time, &(struct tm){0}));
    return text;
}
