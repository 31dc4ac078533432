---
- name: Move the node's tasks to others
  ansible.builtin.command:
    argv: [colloc, drain, "{{ colloc_name }}", "--wait={{ colloc_drain_seconds }}", "{{ colloc_as_administrator }}"]
  delegate_to: "{{ colloc_administrator_host }}"
  changed_when: true
