---
# ansible-playbook -i INVENTORY remove.yml -e node=HOST
- name: Take a node out of the pool for good
  hosts: "{{ node }}"  # noqa: syntax-check[specific]
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Drain, stop and fence the node
      ansible.builtin.import_role:
        name: colloc
        tasks_from: remove
      vars:
        colloc_member: "{{ colloc_node_member }}"
