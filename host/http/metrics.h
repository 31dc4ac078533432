/* Prometheus' text format. */
#pragma once

#include <stdio.h>

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* One whose name ends in _total is a counter, and any other a gauge. */
void metric_write(FILE *out, const char *name, const char *help, double value);

/* The same with a label: a heading, and then a sample for each of its values. */
void metric_heading(FILE *out, const char *name, const char *help);
void metric_sample(FILE *out, const char *name, const char *label, const char *label_value,
                   double value);

/* The process_* metrics that Prometheus' own libraries have, but for the time of the start. */
void metrics_of_process(FILE *out);
