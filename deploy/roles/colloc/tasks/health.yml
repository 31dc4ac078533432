---
- name: Wait until every node and the coordinator answer
  ansible.builtin.command:
    argv: [colloc, charter, --json, "{{ colloc_as_administrator }}"]
  delegate_to: "{{ colloc_administrator_host }}"
  run_once: true  # noqa: run-once[task]
  register: colloc_health
  changed_when: false
  check_mode: false
  until: >-
    colloc_health.rc == 0 and
    (colloc_health.stdout | from_json).members | selectattr('silent', 'defined') | selectattr('silent') | list == []
  retries: "{{ colloc_health_seconds | int // 5 }}"
  delay: 3
