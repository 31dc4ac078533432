---
- name: Check the pool beforehand
  ansible.builtin.import_tasks: health.yml

# The package restarts the daemons that run. They adopt their workloads.
- name: Install the package
  ansible.builtin.import_tasks: package.yml

- name: Wait until this host's agents answer
  ansible.builtin.command:
    argv: [colloc, status, "--config={{ colloc_agent_member.folder }}/agent.ini"]
  loop: "{{ colloc_tenants if 'colloc_agents' in group_names else [] }}"
  loop_control:
    loop_var: colloc_tenant
  register: colloc_agent_status
  changed_when: false
  until: colloc_agent_status.rc == 0
  retries: "{{ colloc_health_seconds | int // 5 }}"
  delay: 3

- name: Check the pool afterwards
  ansible.builtin.import_tasks: health.yml
