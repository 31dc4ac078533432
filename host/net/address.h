/* Sockets that listen. They are made here and then given to ZeroMQ, which cannot bind to a host
 * name, and so that a launcher can hold a port while its daemon restarts. */
#pragma once

#include "base/error.h"
#include "proto/wire.h"

enum { NO_SOCKET = -1, FIRST_INHERITED_FD = 3 };

/* `.text` lasts to the end of the full expression. */
struct local_address {
    char text[32];
};

/* For freeaddrinfo. If it is NULL, `failure` says why. */
struct addrinfo *address_resolve(const char *address, const char **failure);
/* Whoever dials a name tries its IPv4 address first. */
const struct addrinfo *address_preferred(const struct addrinfo *found);
bool address_is_ipv6_only(const char *address);

/* These three return NO_SOCKET on failure. */
int address_listen(const char *address, struct error *error);
int address_listen_on_loopback(struct local_address *chosen, struct error *error);
/* Keeps a port of 127.0.0.1 for a daemon to listen on. With zero, the system picks it. */
int address_reserve_on_loopback(uint16_t port, struct local_address *chosen, struct error *error);

/* The socket that this process was given through LISTEN_FDS and LISTEN_PID, as systemd does it,
 * or else NO_SOCKET. False if what was given is not one listening socket. */
bool address_inherit(int *fd, struct error *error);

/* Where a tenant's commands reach its agent: a Unix socket with a name, but no file. */
struct local_address address_of_agent(member_id tenant);
