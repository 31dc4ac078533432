#cloud-config
# Joins a new VM to a pool as a node. Fill in the package's address, its checksum and the
# invitation, none of which is secret. docs/deploy.md says how to accept the VM's reply.

package_update: true
packages: [curl]

write_files:
  - path: /etc/colloc/invitation
    content: |
      What `colloc invite --node NAME` prints goes here.

  - path: /usr/local/sbin/colloc-first-boot
    permissions: "0755"
    content: |
      #!/bin/sh
      set -eu
      url=https://packages.example/colloc.deb
      sha256=WHAT_SHA256SUM_PRINTS

      curl --fail --silent --show-error --location --retry 5 --output /var/cache/colloc.deb "$url"
      echo "$sha256  /var/cache/colloc.deb" | sha256sum --check
      DEBIAN_FRONTEND=noninteractive apt-get install --yes /var/cache/colloc.deb

      # The VM's first address. Put a name here if the other members can resolve it.
      address=$(hostname --all-ip-addresses | cut -d ' ' -f 1)
      case $address in
      *:*) bind='[::]' address="[$address]" ;;
      *) bind=0.0.0.0 ;;
      esac
      colloc join /etc/colloc/invitation --dir /var/lib/colloc/node --driver exec \
          --listen "$bind:7460" --advertise "$address:7460" --reserve cpu=250m,memory=512Mi
      systemctl enable --now colloc-node

runcmd:
  - [/usr/local/sbin/colloc-first-boot]
