/* Headless Chromium, driven over a pipe by the DevTools protocol. Each of these fails the test if
 * it cannot do its job. A launch is slow, so a test should make one and visit many pages. */
#pragma once

#include <jansson.h>

/* Skips the test, aloud, if PATH has no Chromium. It keeps its files in the current folder. */
struct browser *browser_open(void);
/* Asserts that no complaint is left. */
void browser_close(struct browser **closing);

/* A file's path, or an address with a scheme. Returns once the page has loaded. */
void browser_visit(struct browser *browser, const char *place);

/* What these return lasts until the browser is closed. */

/* Any command of the protocol, for the page. It takes over the parameters, which may be NULL. */
json_t *browser_call(struct browser *browser, const char *method, json_t *parameters);

/* The value of JavaScript in the page, awaited if it is a promise. NULL for undefined. */
__attribute__((format(printf, 2, 3))) json_t *browser_evaluate(struct browser *browser,
                                                               const char *format, ...);

/* The text of every element that a selector matches, joined with `|`. */
const char *browser_text(struct browser *browser, const char *selector);

/* What has gone wrong since this was last asked, a line for each: exceptions, errors and
 * warnings on the console, and requests for anything but the page itself, or for what is under
 * it if its address ends in a slash. */
const char *browser_complaints(struct browser *browser);
