---
# ansible-playbook -i INVENTORY drain.yml -e node=HOST
- name: Move every task off a node
  hosts: "{{ node }}"  # noqa: syntax-check[specific]
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Drain the node
      ansible.builtin.import_role:
        name: colloc
        tasks_from: drain
