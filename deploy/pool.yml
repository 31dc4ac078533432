---
# Takes the inventory's hosts to a running pool. Run it again to add hosts, or to change settings.
- name: Make a pool
  hosts: colloc_administrator:colloc_nodes:colloc_agents:colloc_coordinator
  become: true
  gather_facts: false
  roles:
    - colloc
