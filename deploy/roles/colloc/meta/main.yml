---
galaxy_info:
  role_name: colloc
  namespace: colloc
  author: The colloc project
  description: Takes an inventory of hosts to a running pool
  license: GPL-3.0-or-later
  min_ansible_version: "2.14"
  platforms:
    - name: Debian
      versions: [all]
