#!/usr/bin/env bash
# Tries the last commit as a newcomer would, in minimal Debian 12 roots that hold nothing else.
# It needs root, mmdebstrap, this machine's Debian mirror, and 3 GB under TMPDIR.
#
#   tests/fresh_root.sh [--quick]
#
# With --quick the second user starts from the first one's build, and both run few of the tests.
set -euo pipefail

case ${1-} in
'') is_quick=false test_options= ;;
--quick) is_quick=true test_options='-R base' ;;
*) echo "Usage: tests/fresh_root.sh [--quick]" >&2 && exit 2 ;;
esac
if ((EUID != 0)) || ! command -v mmdebstrap >/dev/null; then
    echo "Run this as root, after: ./run setup mmdebstrap" >&2
    exit 3
fi

source=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT
root=$scratch/root

stage() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

# Runs the script on standard input as that user. Its mounts and processes end with it.
as() {
    cat >"$root/script"
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount --pid --fork --kill-child bash -ec '
        mount --rbind /dev "$1/dev"
        mount -t proc proc "$1/proc"
        mount -t sysfs -o ro sysfs "$1/sys"
        env -i "$(command -v chroot)" "$1" /sbin/runuser --login "$2" --command "bash -euxo pipefail /script"
        exit' - "$root" "$1" </dev/null
}

make_minimal_root() {
    local mirror
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    apt-config dump | grep -Ei '^Acquire::(https?::Proxy|Check-)' >"$scratch/apt.conf" || true
    mmdebstrap --quiet --variant=minbase --aptopt="$scratch/apt.conf" \
        bookworm "$scratch/minimal" ${mirror:+"$mirror"}
    cp /etc/hosts "$scratch/minimal/etc"
}

# With a user `newcomer`, and the packages that are named.
fresh_root() {
    rm -rf --one-file-system "$root"
    cp -a "$scratch/minimal" "$root"
    as root <<END
useradd --create-home newcomer
if [[ "$*" ]]; then
    apt-get -qq update
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends $* >/dev/null
    rm -r /var/lib/apt/lists/*
fi
END
}

offer_repository_to() {
    git init --quiet --bare --initial-branch=main "$root/srv/colloc.git"
    git -C "$source" push --quiet "$root/srv/colloc.git" HEAD:refs/heads/main
    as root <<<"install -d -o $1 /src && chown -R $1 /srv/colloc.git"
}

follow_readme() {
    as "$1" <<END
[[ -d /src/colloc ]] || git clone --quiet file:///srv/colloc.git /src/colloc
cd /src/colloc
[[ ! -e ../shared ]]
./run demo
./run test $test_options
END
}

use_installed() {
    as newcomer <<END
[[ ! -e /src/colloc && \$(command -v colloc) == $1/bin/colloc ]]
inventory=(--nodes $1/share/doc/colloc/examples/company/nodes.csv
    --tasks $1/share/doc/colloc/examples/company/tasks.csv)
colloc swarm "\${inventory[@]}" --out swarm
grep '"equilibrium": "exact"' swarm/result.json
colloc plan "\${inventory[@]}" --out plan
colloc report plan
grep -qF "\$(sed -n 2p plan/moves.csv | cut -d , -f 4)" plan/report.html
END
}

stage "A minimal Debian 12"
make_minimal_root

stage "The README's commands, as root"
fresh_root git
offer_repository_to root
follow_readme root
as root <<<'/src/colloc/run package'
cp "$root"/src/colloc/build/colloc_*.deb "$scratch/colloc.deb"
mv "$root/src/colloc" "$scratch/built"

stage "The README's commands, as a user with sudo"
fresh_root git sudo
echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/newcomer"
offer_repository_to newcomer
if $is_quick; then
    mv "$scratch/built" "$root/src/colloc"
    as root <<<'chown -R newcomer: /src/colloc'
fi
follow_readme newcomer

stage "An install from that clone, which is then deleted"
as newcomer <<<'cd /src/colloc && ./run build && sudo cmake --install build >/dev/null && rm -rf /src/colloc'
use_installed /usr/local

stage "The package alone"
fresh_root
cp "$scratch/colloc.deb" "$root"
as root <<'END'
apt-get -qq update
DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends /colloc.deb >/dev/null
END
use_installed /usr

stage "Purging it keeps keys and databases"
as root <<'END'
colloc init lab --dir /var/lib/colloc/admin --resources cpu=8
colloc invite --node n1 | colloc join - --dir /var/lib/colloc/node --listen 127.0.0.1:7460 >/dev/null
sha256sum /var/lib/colloc/*/*.{key,db,ini} >sums
dpkg --purge colloc | tee said
grep -q 'are kept' said
[[ ! -e /usr/bin/colloc ]]
sha256sum --check --quiet sums
END
stage "Passed"
