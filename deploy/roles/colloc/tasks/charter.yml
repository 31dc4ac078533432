---
- name: Ask the administrator who is in the pool
  ansible.builtin.command:
    argv: [colloc, charter, --json, "{{ colloc_as_administrator }}"]
  delegate_to: "{{ colloc_administrator_host }}"
  run_once: true  # noqa: run-once[task]
  register: colloc_charter
  changed_when: false
  check_mode: false
