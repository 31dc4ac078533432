---
# ansible-playbook -i INVENTORY drain.yml --limit HOST
- name: Move every task off a node
  hosts: colloc_nodes
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Refuse to take every node
      ansible.builtin.assert:
        that: ansible_play_hosts_all | length < groups.colloc_nodes | length
        fail_msg: Say which nodes, with --limit HOST.
        quiet: true

    - name: Drain the node
      ansible.builtin.import_role:
        name: colloc
        tasks_from: drain
