---
- name: Read the charter
  ansible.builtin.import_tasks: charter.yml

# One that is both draining and silent was stopped by a run that was cut short.
- name: Drain the node
  ansible.builtin.import_tasks: drain.yml
  when: colloc_entries != [] and not (colloc_entries[0].draining and colloc_entries[0].silent)

- name: Stop the node
  ansible.builtin.systemd:
    name: colloc-node
    enabled: false
    state: stopped

# A machine that was fenced while it was away starts its old tasks when it comes back.
- name: Stop whatever it still runs
  ansible.builtin.command:
    argv: [colloc, node, --stop-workloads, "--config={{ colloc_member.folder }}/node.ini"]
    removes: "{{ colloc_member.folder }}/node.ini"

- name: Fence the node
  ansible.builtin.command:
    argv: [colloc, fence, "{{ colloc_name }}", "{{ colloc_as_administrator }}"]
  delegate_to: "{{ colloc_administrator_host }}"
  changed_when: true
  when: colloc_entries != []

# Its key must never run again, but its ledger and logs may be wanted.
- name: Put its folder aside
  ansible.builtin.command:
    argv: [mv, --backup=numbered, --no-target-directory, "{{ colloc_member.folder }}", "{{ colloc_member.folder }}.removed"]
    removes: "{{ colloc_member.folder }}"
