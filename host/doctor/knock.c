#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include "host/doctor/findings.h"
#include "host/net/address.h"

enum { KNOCK_MS = 1000 };

/* Zero if it connects, and else errno. */
static int knock(const struct addrinfo *address)
{
    const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return errno;
    int cause = connect(fd, address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
    if (cause == EINPROGRESS) {
        cause = ETIMEDOUT;
        if (poll(&(struct pollfd){fd, POLLOUT}, 1, KNOCK_MS) > 0)
            getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause});
    }
    close(fd);
    return cause;
}

struct diagnosis {
    const char *cause, *advice;
};

static struct diagnosis diagnose(struct findings *findings, const wire_member *member,
                                 const char *address)
{
    const char *failure;
    struct addrinfo *found = address_resolve(address, &failure);
    if (!found)
        return (struct diagnosis){SAY(findings, ": its name does not resolve (%s)", failure),
                                  "Mend DNS or /etc/hosts here, or correct `advertise` in its "
                                  "config and restart it."};
    const int cause = knock(address_preferred(found));
    freeaddrinfo(found);
    if (cause == 0)
        return (struct diagnosis){
            ", though the port is open",
            "It may be stuck, or its charter may not have this member: see its log and /healthz, "
            "and run `colloc charter --publish`. Or another program has the port."};
    if (cause == ECONNREFUSED)
        return (struct diagnosis){
            ": nothing listens there",
            SAY(findings, "Start `colloc %s` on that machine, or correct `listen` in its config.",
                config_section(member->role))};
    return (struct diagnosis){SAY(findings, ": %s", strerror(cause)),
                              "See that the machine is on, and that no firewall blocks the port."};
}

void report_silence(struct findings *findings, const wire_member *member, const char *address,
                    bool may_knock)
{
    struct diagnosis diagnosis = {"", "Mend those above first, or run `colloc doctor` on it."};
    if (member->draining)
        diagnosis = (struct diagnosis){", and is drained", "If it is off for good, fence it."};
    else if (may_knock && address_is_valid(address))
        diagnosis = diagnose(findings, member, address);
    finding_add(findings, "reach", member->draining ? FINDING_WARNING : FINDING_PROBLEM,
                SAY(findings, "%s %s does not answer at %s%s", member_role_name(member->role),
                    member->name, address, diagnosis.cause),
                diagnosis.advice);
}
