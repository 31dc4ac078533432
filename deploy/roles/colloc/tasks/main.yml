---
- name: Check the inventory
  ansible.builtin.assert:
    that:
      - groups.colloc_administrator | default([]) | length == 1
      - groups.colloc_coordinator | default([]) | length <= 1
      - groups.colloc_nodes | default([]) | length >= 1
      - tenants | unique | length == tenants | length
      - tenants | reject('match', '[A-Za-z0-9][A-Za-z0-9_.-]*$') | list == []
    fail_msg: >-
      A pool takes one host in colloc_administrator, at most one in colloc_coordinator, and some in
      colloc_nodes. A tenant has one agent, and a name of letters, digits, _, . and -.
    quiet: true
  vars:
    tenants: >-
      {{ groups.colloc_agents | default([]) | map('extract', hostvars) | selectattr('colloc_tenants', 'defined')
         | map(attribute='colloc_tenants') | flatten | map(attribute='name') | map('string') | list }}

- name: Look for the program
  ansible.builtin.stat:
    path: /usr/bin/colloc
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: colloc_program

# Never a newer one, which would restart every daemon at once: that is for upgrade.yml.
- name: Install the package
  ansible.builtin.include_tasks: package.yml
  when: not colloc_program.stat.exists

- name: Found the pool
  ansible.builtin.command:
    argv: "{{ words + colloc_init_options }}"
    creates: "{{ colloc_home }}/admin/admin.ini"
  vars:
    words:
      - colloc
      - init
      - "{{ colloc_pool }}"
      - --dir={{ colloc_home }}/admin
      - --resources={{ colloc_resources.items() | map('join', '=') | join(',') }}
  when: inventory_hostname == colloc_administrator_host

- name: Read the charter
  ansible.builtin.import_tasks: charter.yml

# Nodes go first, since other members find the pool through them.
- name: Run the node
  ansible.builtin.include_tasks: member.yml
  vars:
    colloc_member: "{{ colloc_node_member }}"
  when: "'colloc_nodes' in group_names"

- name: Run the coordinator
  ansible.builtin.include_tasks: member.yml
  vars:
    colloc_member: "{{ colloc_coordinator_member }}"
  when: "'colloc_coordinator' in group_names"

- name: Run the tenants' agents
  ansible.builtin.include_tasks: member.yml
  vars:
    colloc_member: "{{ colloc_agent_member }}"
  loop: "{{ colloc_tenants if 'colloc_agents' in group_names else [] }}"
  loop_control:
    loop_var: colloc_tenant

- name: Check the pool
  ansible.builtin.import_tasks: health.yml
