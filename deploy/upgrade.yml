---
# Installs a newer package, one host at a time, and stops at the first sign of trouble.
- name: Upgrade a pool
  hosts: colloc_nodes:colloc_coordinator:colloc_agents:colloc_administrator
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Upgrade this host
      ansible.builtin.import_role:
        name: colloc
        tasks_from: upgrade
